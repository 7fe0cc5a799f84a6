package io.github.asyncapikafka.internal.settle;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.position.CommitMetadata;
import io.github.asyncapikafka.internal.position.Position;
import io.github.asyncapikafka.internal.position.PositionWriter;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What may be committed for one consumer's partitions: the offset of the first unfinished
 * record, and the position beyond it. One thread at a time uses it.
 */
public final class Checkpoints {

	private static final long JOURNAL_LOOK_MILLIS = 5;

	/**
	 * A journal that is merely slow holds a partition up this long before that is a
	 * problem.
	 */
	private static final long SLOW_MILLIS = 8000;

	private final Object lock;

	private final Ledgers ledgers;

	private int metadataLimit;

	private long nextLook = Long.MAX_VALUE;

	/**
	 * Create an instance.
	 * @param settlement the consumer's records
	 * @param topicIds gives a topic's id, or nothing if it has none. It is stored with
	 * each position, and operators' directives are compared with it.
	 * @param metadataLimit the characters that a commit has for its position
	 */
	public Checkpoints(Settlement settlement, UnaryOperator<String> topicIds, int metadataLimit) {
		this.lock = settlement;
		this.ledgers = settlement.ledgers;
		synchronized (this.lock) {
			this.ledgers.topicIds = topicIds;
		}
		setMetadataLimit(metadataLimit);
	}

	public int metadataLimit() {
		return this.metadataLimit;
	}

	public void setMetadataLimit(int metadataLimit) {
		this.metadataLimit = metadataLimit;
		synchronized (this.lock) {
			this.ledgers.positionRoom = CommitMetadata.room(metadataLimit);
			this.ledgers.all().forEach(Checkpoints::reconsider);
		}
	}

	/**
	 * Return whether a partition waits for the journal, or has its answer, so that
	 * {@link #uncommitted} should be called whatever the acknowledgment mode says.
	 * @return whether one does
	 */
	public boolean awaitsJournal() {
		return all().stream()
			.anyMatch((ledger) -> ledger.checkpoint.crowded || ledger.checkpoint.writer.readyAt() == Long.MAX_VALUE);
	}

	/**
	 * Return what may be committed and has not been, and begin to store the positions
	 * that need the journal.
	 * @param withPositions whether to include the partitions whose offset has not moved
	 * @param now the time
	 * @return the commits
	 */
	public Map<TopicPartition, OffsetAndMetadata> uncommitted(boolean withPositions, long now) {
		Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
		this.nextLook = Long.MAX_VALUE;
		for (Ledger ledger : all()) {
			PositionWriter writer = ledger.checkpoint.writer;
			writer.collect();
			Position position = (now >= writer.readyAt()) ? changedPosition(ledger, withPositions) : null;
			if (position != null) {
				writer.update(position, metadata(ledger), now);
			}
			synchronized (this.lock) {
				ledger.checkpoint.reviewRoom(now, position != null);
				if (writer.readyAt() == Long.MAX_VALUE) {
					this.nextLook = Math.min(this.nextLook,
							now + (writer.isOverdue(now) ? 20 : 1) * JOURNAL_LOOK_MILLIS);
				}
				else if (ledger.checkpoint.changed || ledger.checkpoint.crowded) {
					this.nextLook = Math.min(this.nextLook, writer.readyAt());
				}
			}
			add(commits, ledger, writer.commit());
		}
		return commits;
	}

	private @Nullable Position changedPosition(Ledger ledger, boolean withPositions) {
		synchronized (this.lock) {
			boolean moved = ledger.checkpoint.committed == null
					|| ledger.checkpoint.committed.offset() != ledger.firstUnfinished();
			if (!(ledger.checkpoint.changed && (moved || withPositions)) && !ledger.checkpoint.crowded
					&& ledger.checkpoint.writer.failure() == null) {
				return null;
			}
			ledger.checkpoint.changed = false;
			return ledger.checkpoint.position(List.of());
		}
	}

	/**
	 * Return from when {@link #uncommitted} will have more to do, as far as its last call
	 * could tell.
	 * @return the time, or {@link Long#MAX_VALUE}
	 */
	public long nextLook() {
		return this.nextLook;
	}

	/**
	 * Store every partition's position as it is now, for a handover.
	 * @param now the time
	 * @return each commit, once it may be made
	 */
	public Map<TopicPartition, CompletableFuture<OffsetAndMetadata>> storeAll(long now) {
		return store(all().stream().collect(Collectors.toMap((ledger) -> ledger, (ledger) -> List.of())), now);
	}

	/**
	 * Store the positions that a transaction has to commit if it finishes some records.
	 * @param finishing the records
	 * @param now the time
	 * @return the commit of each of their partitions, once it may be made
	 */
	public Map<TopicPartition, CompletableFuture<OffsetAndMetadata>> storeIncluding(List<Delivery> finishing,
			long now) {
		return store(finishing.stream().collect(Collectors.groupingBy((delivery) -> delivery.ledger)), now);
	}

	private Map<TopicPartition, CompletableFuture<OffsetAndMetadata>> store(Map<Ledger, List<Delivery>> finishing,
			long now) {
		Map<TopicPartition, CompletableFuture<OffsetAndMetadata>> commits = new HashMap<>();
		finishing.forEach((ledger, records) -> {
			Position position;
			synchronized (this.lock) {
				position = (this.ledgers.find(ledger.partition) == ledger) ? ledger.checkpoint.position(records) : null;
				ledger.checkpoint.changed = true;
			}
			if (position != null) {
				commits.put(ledger.partition, ledger.checkpoint.writer.store(position, metadata(ledger), now)
					.thenApply(ledger.checkpoint::withUncertainty));
			}
		});
		return commits;
	}

	/**
	 * Return whether a commit is the last that was sent for its partition.
	 * @param partition the partition
	 * @param commit the commit
	 * @return whether it need not be sent
	 */
	public boolean isSent(TopicPartition partition, OffsetAndMetadata commit) {
		synchronized (this.lock) {
			Ledger ledger = this.ledgers.find(partition);
			OffsetAndMetadata sent = (ledger != null) ? ledger.checkpoint.committed : null;
			return sent != null && sent.offset() == commit.offset() && sent.metadata().equals(commit.metadata());
		}
	}

	private void add(Map<TopicPartition, OffsetAndMetadata> commits, Ledger ledger,
			@Nullable OffsetAndMetadata commit) {
		if (commit != null && !isSent(ledger.partition, ledger.checkpoint.withUncertainty(commit))) {
			commits.put(ledger.partition, ledger.checkpoint.withUncertainty(commit));
		}
	}

	/**
	 * Note that commits are on their way to the broker.
	 * @param commits the commits
	 */
	public void sent(Map<TopicPartition, OffsetAndMetadata> commits) {
		forEach(commits, (ledger, commit) -> ledger.checkpoint.committed = commit);
	}

	/**
	 * Note that the broker has commits.
	 * @param commits the commits
	 */
	public void stored(Map<TopicPartition, OffsetAndMetadata> commits) {
		forEach(commits, (ledger, commit) -> {
			if (commit.equals(ledger.checkpoint.committed)) {
				ledger.checkpoint.writer.deleteObsolete(commit.metadata());
			}
		});
	}

	/**
	 * Note that commits may not have reached the broker.
	 * @param commits the commits
	 */
	public void failed(Map<TopicPartition, OffsetAndMetadata> commits) {
		forEach(commits, (ledger, commit) -> ledger.checkpoint.invalidate());
	}

	/**
	 * Note the commits of a transaction. A partition that has been given up since the
	 * transaction began is left alone, even if it has come back.
	 * @param finishing the records that the transaction finishes
	 * @param commits the commits
	 */
	public void storedWith(List<Delivery> finishing, Map<TopicPartition, OffsetAndMetadata> commits) {
		List<Ledger> ledgers = finishing.stream().map((delivery) -> delivery.ledger).distinct().toList();
		synchronized (this.lock) {
			Map<TopicPartition, OffsetAndMetadata> own = new HashMap<>(commits);
			own.keySet()
				.removeIf(
						(partition) -> ledgers.stream().noneMatch((ledger) -> ledger == this.ledgers.find(partition)));
			storedElsewhere(own);
		}
	}

	/**
	 * Note commits that the application has made.
	 * @param commits the commits
	 */
	public void storedElsewhere(Map<TopicPartition, OffsetAndMetadata> commits) {
		forEach(commits, (ledger, commit) -> reconsider(ledger));
		sent(commits);
		stored(commits);
	}

	/**
	 * Have every partition committed again, though nothing may have changed.
	 */
	public void repeatAll() {
		synchronized (this.lock) {
			for (Ledger ledger : this.ledgers.all()) {
				if (ledger.checkpoint.writer.commit() == null && ledger.checkpoint.committed != Checkpoint.UNKNOWN) {
					ledger.checkpoint.writer.supersede(ledger.checkpoint.committed);
				}
				ledger.checkpoint.invalidate();
			}
		}
	}

	private static void reconsider(Ledger ledger) {
		ledger.checkpoint.writer.supersede(null);
		ledger.checkpoint.changed = true;
	}

	/**
	 * Return why partitions take no further records.
	 * @param now the time
	 * @return the journal's failure for each that waits for it, or nothing where it does
	 * not answer
	 */
	public Map<TopicPartition, Optional<Throwable>> journalFailures(long now) {
		return all().stream()
			.filter((ledger) -> ledger.checkpoint.writer.failure() != null
					|| ledger.checkpoint.writer.isOverdue(now - SLOW_MILLIS))
			.collect(Collectors.toMap((ledger) -> ledger.partition,
					(ledger) -> Optional.ofNullable(ledger.checkpoint.writer.failure())));
	}

	private CommitMetadata metadata(Ledger ledger) {
		return new CommitMetadata(this.ledgers.topicIds.apply(ledger.partition.topic()), this.metadataLimit);
	}

	private List<Ledger> all() {
		synchronized (this.lock) {
			return List.copyOf(this.ledgers.all());
		}
	}

	private void forEach(Map<TopicPartition, OffsetAndMetadata> commits, BiConsumer<Ledger, OffsetAndMetadata> action) {
		synchronized (this.lock) {
			commits.forEach((partition, commit) -> Optional.ofNullable(this.ledgers.find(partition))
				.ifPresent((ledger) -> action.accept(ledger, commit)));
		}
	}

}
