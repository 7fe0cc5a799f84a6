package io.github.asyncapikafka.internal.position;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;

import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Turns one partition's positions into commits. A small position is within its commit. A
 * larger one goes to the journal about once a second, and the commit then points to it.
 * Only the consumer's thread uses it.
 */
public final class PositionWriter {

	private static final long WRITE_INTERVAL_MILLIS = 1000;

	/** A write that takes longer than this counts as failing. */
	private static final long PATIENCE_MILLIS = 2000;

	/** A crash may leave this many chunks beyond those that its last commit counts. */
	private static final int UNCOMMITTED_CHUNKS = 2;

	private static final int MOST_OBSOLETE = 16;

	/**
	 * The number of chunks of each series to delete once a commit no longer points to it.
	 */
	private final Map<String, Integer> obsolete = new HashMap<>();

	private final PositionJournal journal;

	private @Nullable Series series;

	private @Nullable CompletableFuture<OffsetAndMetadata> writing;

	/** Whether that write's position is still the newest that was given. */
	private boolean newest;

	private long writtenAt = Long.MIN_VALUE / 2;

	private boolean journalWorks;

	private @Nullable Throwable failure;

	private @Nullable OffsetAndMetadata commit;

	public PositionWriter(PositionJournal journal) {
		this.journal = journal;
	}

	/**
	 * Take on deleting the chunks of the partition's earlier owner.
	 * @param pointer where its last commit points
	 * @param now the time
	 */
	public void inherit(JournalPointer pointer, long now) {
		this.obsolete.put(pointer.series(), pointer.chunks() + UNCOMMITTED_CHUNKS);
		// So that new records need not wait until the whole position is written again
		this.journalWorks = true;
		this.writtenAt = now;
	}

	/**
	 * Take note of the journal's answer, if there is one.
	 */
	public void collect() {
		if (this.writing != null && this.writing.isDone()) {
			try {
				OffsetAndMetadata pointing = this.writing.join();
				this.commit = this.newest ? pointing : this.commit;
				this.failure = null;
			}
			catch (CompletionException ex) {
				this.failure = ex;
			}
			this.journalWorks = this.failure == null && this.series != null;
			this.writing = null;
		}
	}

	/**
	 * Return when {@link #update} may be called next.
	 * @return the time, or {@link Long#MAX_VALUE} while the journal has yet to answer
	 */
	public long readyAt() {
		return (this.writing != null) ? Long.MAX_VALUE
				: (this.series != null || this.journalWorks) ? this.writtenAt + WRITE_INTERVAL_MILLIS : 0;
	}

	/**
	 * Begin to store a position, without waiting.
	 * @param position the position
	 * @param metadata writes its commit
	 * @param now the time
	 */
	public void update(Position position, CommitMetadata metadata, long now) {
		OffsetAndMetadata inline = metadata.inline(position);
		// A position at the threshold must not go to and fro
		int room = CommitMetadata.room(metadata.limit()) / (this.journalWorks ? 2 : 1);
		if (inline != null
				&& (inline.metadata().isEmpty() || PositionCodec.changes(Position.NONE, position).length <= room)) {
			endSeries();
			this.journalWorks = false;
			this.failure = null;
			this.commit = inline;
			return;
		}
		this.commit = (inline != null && !this.journalWorks) ? inline : this.commit;
		this.writing = write(position, metadata, now);
		this.newest = true;
		this.writtenAt = now;
	}

	/**
	 * Store a position that must be committed now, or not at all.
	 * @param position the position
	 * @param metadata writes its commit
	 * @param now the time
	 * @return the commit, which {@link #commit()} will never return
	 */
	public CompletableFuture<OffsetAndMetadata> store(Position position, CommitMetadata metadata, long now) {
		supersede(null);
		OffsetAndMetadata inline = metadata.inline(position);
		return (inline != null) ? CompletableFuture.completedFuture(inline) : write(position, metadata, now);
	}

	/**
	 * Forget the positions that were given so far, since a later commit has been made.
	 * @param commit what {@link #commit()} is to return until the next update
	 */
	public void supersede(@Nullable OffsetAndMetadata commit) {
		this.newest = false;
		this.commit = commit;
	}

	private CompletableFuture<OffsetAndMetadata> write(Position position, CommitMetadata metadata, long now) {
		Series series = this.series;
		if (series == null || series.isSpent(position, now)) {
			endSeries();
			series = new Series(Uuid.randomUuid().toString(), now);
			this.series = series;
		}
		return series.write(position, this.journal).thenApply((pointer) -> metadata.pointing(position, pointer));
	}

	private void endSeries() {
		// While the journal fails, each further series is unlikely to have left anything
		if (this.series != null && this.obsolete.size() < MOST_OBSOLETE) {
			this.obsolete.put(this.series.id, this.series.chunks);
		}
		this.series = null;
	}

	/**
	 * Return the commit of the newest position that is stored.
	 * @return the commit, or {@code null} if there is none
	 */
	public @Nullable OffsetAndMetadata commit() {
		return this.commit;
	}

	/**
	 * Delete the chunks that nothing points to any more.
	 * @param metadata that of the latest commit, which the broker has acknowledged
	 */
	public void deleteObsolete(String metadata) {
		this.obsolete.entrySet().removeIf((each) -> {
			boolean unused = !metadata.contains(each.getKey());
			IntStream.range(0, unused ? each.getValue() : 0)
				.forEach((chunk) -> this.journal.append(JournalPointer.key(each.getKey(), chunk), null));
			return unused;
		});
	}

	/**
	 * Return whether a position of any size can be stored at the moment.
	 * @param now the time
	 * @return whether the journal is known to work
	 */
	public boolean isUnbounded(long now) {
		return this.journalWorks && !isOverdue(now);
	}

	public boolean isOverdue(long now) {
		return this.writing != null && now - this.writtenAt > PATIENCE_MILLIS;
	}

	public @Nullable Throwable failure() {
		return this.failure;
	}

}
