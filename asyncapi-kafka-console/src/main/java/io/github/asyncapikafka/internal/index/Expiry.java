package io.github.asyncapikafka.internal.index;

import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;

import io.github.asyncapikafka.deadletter.Backlog;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.journal.LetterStates;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Notices that pending letters of one operation are gone, with their DLQ or from it.
 */
public final class Expiry {

	private static final Log logger = LogFactory.getLog(Expiry.class);

	private static final Duration SHOWN_FOR = Duration.ofDays(1);

	private final AtomicLong total = new AtomicLong();

	private final Map<Way, Backlog.Loss> losses = new EnumMap<>(Way.class);

	/** The cluster of the previous view. */
	private String servers = "";

	/**
	 * The previous view. Its index still has the letters that the DLQ has deleted since.
	 */
	private @Nullable QueueView previous;

	public long total() {
		return this.total.get();
	}

	/** Return what was lost within the last day. */
	synchronized List<Backlog.Loss> losses() {
		this.losses.values().removeIf((loss) -> loss.noticedAt().plus(SHOWN_FOR).isBefore(Instant.now()));
		return List.copyOf(this.losses.values());
	}

	synchronized void account(QueueView view) {
		QueueView before = this.previous;
		if (before != null && view.observedAt() - before.observedAt() < 0) {
			return;
		}
		this.previous = view;
		// Another cluster has other topics, and the letters are still on the first
		String servers = this.servers;
		this.servers = view.clients().cluster().bootstrapServers();
		boolean same = before != null && before.dlq().topicId().equals(view.dlq().topicId());
		if (before != null && !same && servers.equals(this.servers) && !view.journal().isCopy()) {
			report(view, Way.WITH_THE_TOPIC,
					before.dlq()
						.ends()
						.keySet()
						.stream()
						.mapToLong((partition) -> count(before, before, partition, before.dlq().end(partition)))
						.sum());
		}
		if (before == null && !view.journal().isCopy() && view.journal().hasMarksOfAnother(view.dlq().topicId())) {
			this.losses.put(Way.WITH_THE_TOPIC,
					new Backlog.Loss(null, Instant.now(),
							("Topic '%s' was deleted and created again while this instance was not running. "
									+ "Any dead letters of operation '%s' that were pending then are lost.")
								.formatted(view.queue().dlq(), Text.printable(view.queue().id()))));
		}
		// Without an earlier view, only a journal's floor can say what was counted before
		if (same || (view.journal().exists() && !hasLostFloor(view))) {
			report(view, Way.BY_RETENTION, view.dlq()
				.starts()
				.keySet()
				.stream()
				.mapToLong((partition) -> count(view, same ? before : null, partition, view.dlq().start(partition)))
				.sum());
		}
	}

	private void report(QueueView view, Way way, long letters) {
		if (letters > 0) {
			this.total.addAndGet(letters);
			logger.warn(way.describe(view.queue(), letters));
			losses();
			Backlog.Loss earlier = this.losses.get(way);
			long all = letters + ((earlier != null) ? Objects.requireNonNullElse(earlier.letters(), 0L) : 0);
			this.losses.put(way, new Backlog.Loss(all, Instant.now(), way.describe(view.queue(), all)));
		}
	}

	/**
	 * Count the letters before an offset that were open, and that no earlier view has
	 * missed.
	 */
	private static long count(QueueView view, @Nullable QueueView before, int partition, long to) {
		long from = Math.max(view.states().floor().getOrDefault(partition, 0L),
				(before != null) ? before.dlq().start(partition) : 0);

		LetterStates.InPartition states = view.states().in(partition);
		long count = 0;
		Stretches unread = new Stretches();
		unread.add(partition, from, to);
		if (before != null) {
			Rows rows = before.index().rows(partition);
			for (int row = rows.indexOf(from); row < rows.size() && rows.offset(row) < to; row++) {
				if (before.own().get(rows.signature(row))
						&& OpenLetters.isOpen(states.of(rows.offset(row), rows.time(row)))) {
					count++;
				}
			}
			unread = unread.minus(Stretches.of(before.dlq()).minus(before.unread()));
		}
		// Records that were deleted unread count only if no other operation uses the DLQ
		return count + (view.queue().exclusive()
				? unread.offsets(partition).filter((offset) -> OpenLetters.isOpen(states.of(offset, 0))).count() : 0);
	}

	private static boolean hasLostFloor(QueueView view) {
		return view.states().hasLostMarks() && view.states().floor().isEmpty();
	}

	private enum Way {

		WITH_THE_TOPIC(
				"Topic '%s' was deleted and created again, and so has lost %d pending dead letter%s of operation '%s'."),

		BY_RETENTION(
				"Topic '%s' has deleted %d pending dead letter%s of operation '%s'. Raise its retention, or replay or discard letters sooner.");

		private final String sentence;

		Way(String sentence) {
			this.sentence = sentence;
		}

		String describe(OperationQueue queue, long letters) {
			return this.sentence.formatted(queue.dlq(), letters, (letters == 1) ? "" : "s", Text.printable(queue.id()));
		}

	}

}
