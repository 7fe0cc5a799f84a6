package io.github.asyncapikafka.internal.index;

import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.journal.LetterStates;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Notices that a DLQ has deleted letters of one operation that were still pending.
 */
public final class Expiry {

	private static final Log logger = LogFactory.getLog(Expiry.class);

	private final AtomicLong total = new AtomicLong();

	/**
	 * The previous view. Its index still has the letters that the DLQ has deleted since.
	 */
	private @Nullable QueueView previous;

	public long total() {
		return this.total.get();
	}

	synchronized void account(QueueView view) {
		QueueView before = this.previous;
		if (before != null && view.observedAt() - before.observedAt() < 0) {
			return;
		}
		this.previous = view;
		boolean same = before != null && before.dlq().topicId().equals(view.dlq().topicId());
		// Without an earlier view, only a journal's floor can say what was counted before
		if (!same && (!view.journal().exists() || hasLostFloor(view))) {
			return;
		}
		long count = 0;
		for (int partition : view.dlq().starts().keySet()) {
			count += count(view, same ? before : null, partition);
		}
		if (count > 0) {
			this.total.addAndGet(count);
			logger.warn(("Topic '%s' has deleted %d pending dead letters of operation '%s', which are lost. Raise its "
					+ "retention, or replay or discard letters sooner")
				.formatted(view.queue().dlq(), count, Text.printable(view.queue().id())));
		}
	}

	private static long count(QueueView view, @Nullable QueueView before, int partition) {
		long from = Math.max(view.states().floor().getOrDefault(partition, 0L),
				(before != null) ? before.dlq().start(partition) : 0);
		long to = view.dlq().start(partition);
		LetterStates.InPartition states = view.states().in(partition);
		long count = 0;
		if (before != null) {
			Rows rows = before.index().rows(partition);
			for (int row = rows.indexOf(from); row < rows.size() && rows.offset(row) < to; row++) {
				if (before.own().get(rows.signature(row)) && isOpen(states.of(rows.offset(row), rows.time(row)))) {
					count++;
				}
			}
			from = Math.max(from, rows.readTo);
		}
		// Records that were deleted unread count only if no other operation uses the DLQ
		return count + (view.queue().exclusive()
				? LongStream.range(from, to).filter((offset) -> isOpen(states.of(offset, 0))).count() : 0);
	}

	private static boolean hasLostFloor(QueueView view) {
		return view.states().hasLostMarks() && view.states().floor().isEmpty();
	}

	private static boolean isOpen(DeadLetter.State state) {
		return state == DeadLetter.State.PENDING || state == DeadLetter.State.UNCERTAIN;
	}

}
