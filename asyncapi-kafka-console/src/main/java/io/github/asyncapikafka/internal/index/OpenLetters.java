package io.github.asyncapikafka.internal.index;

import java.util.HashMap;
import java.util.Optional;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.journal.Bookmark;
import io.github.asyncapikafka.internal.journal.Contents;
import io.github.asyncapikafka.internal.journal.Journal;
import io.github.asyncapikafka.internal.journal.LetterStates;
import io.github.asyncapikafka.internal.journal.OffsetSet;
import io.github.asyncapikafka.internal.journal.Scope;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Knows where in its DLQ an operation may have pending or uncertain letters, so that the
 * rest need not be read. The journal's marks rule letters out, and a {@link Bookmark}
 * what lies between them.
 */
public final class OpenLetters {

	/** A bookmark is stored when it spares a start so many more offsets than the last. */
	private static final int WORTH_STORING = 10_000;

	/** A bookmark lists so many open letters at most, and ends at the next. */
	private static final int MOST_LISTED = 2000;

	private volatile @Nullable Remembered remembered;

	public Stretches find(QueueView view) {
		return find(view.queue(), view.journal(), view.states(), view.dlq());
	}

	/** Return the offsets that have all of the operation's open letters. */
	Stretches find(OperationQueue queue, Contents journal, LetterStates states, TopicOffsets dlq) {
		Stretches open = find(stored(queue, journal).filter((each) -> each.fits(dlq)).orElse(null), states, dlq);
		Remembered own = this.remembered;
		boolean holds = own != null && own.basis.equals(Basis.of(queue, journal, states, dlq))
		// Offsets that were asked for earlier may be behind it without any truncation
				&& (own.bookmark.fits(dlq) || dlq.observedAt() - own.observedAt < 0);
		// Either may know more, since this instance's ends where it has read no further
		return (own != null && holds) ? open.within(find(own.bookmark, states, dlq)) : open;
	}

	static Stretches find(@Nullable Bookmark bookmark, LetterStates states, TopicOffsets dlq) {
		OffsetSet settled = states.markedAs(DeadLetter.State.REPLAYED);
		settled.addAll(states.markedAs(DeadLetter.State.DISCARDED));
		Stretches open = new Stretches();
		if (bookmark != null) {
			OffsetSet listed = states.everRestored();
			listed.addAll(bookmark.open());
			listed.removeAll(settled);
			open.addAround(listed);
		}
		dlq.ends().forEach((partition, end) -> {
			long from = Math.max(dlq.start(partition), states.floor().getOrDefault(partition, 0L));
			long offset = settled.nextAbsent(partition,
					Math.max(from, (bookmark != null) ? bookmark.end(partition) : 0));
			while (offset < end) {
				long next = settled.next(partition, offset);
				offset = settled.nextAbsent(partition, open.addAround(partition, offset, (next >= 0) ? next : end));
			}
		});
		return open.within(Stretches.of(dlq)).minus(Stretches.before(states.floor()));
	}

	private static Optional<Bookmark> stored(OperationQueue queue, Contents journal) {
		return journal.bookmarks()
			.stream()
			.filter((each) -> each.scope().equals(queue.scope()) && each.exclusive() == queue.exclusive())
			.findAny();
	}

	/**
	 * Move the bookmark as far as the DLQ has been read, and store it if that is worth a
	 * write.
	 */
	public void advance(QueueView view, Journal journal) {
		Bookmark bookmark = bookmark(view);
		this.remembered = new Remembered(bookmark, Basis.of(view.queue(), view.journal(), view.states(), view.dlq()),
				view.dlq().observedAt());
		if (view.journal().exists()) {
			Bookmark stored = stored(view.queue(), view.journal()).orElse(null);
			// One that has ceased to fit must not fit again when the DLQ has grown
			if ((stored != null && !stored.fits(view.dlq())) || find(stored, view.states(), view.dlq()).size()
					- find(bookmark, view.states(), view.dlq()).size() >= WORTH_STORING) {
				journal.store(bookmark);
			}
		}
	}

	private static Bookmark bookmark(QueueView view) {
		OperationQueue queue = view.queue();
		Bookmark bookmark = new Bookmark(queue.scope(), queue.exclusive(), view.dlq().topicId(), new HashMap<>(),
				new OffsetSet());
		int most = Math.max(1, MOST_LISTED / Math.max(1, view.dlq().ends().size()));
		view.dlq().ends().forEach((partition, last) -> {
			long unread = view.unread().next(partition, 0);
			long end = (unread >= 0) ? unread : last;
			Rows rows = view.index().rows(partition);
			LetterStates.InPartition states = view.states().in(partition);
			int listed = 0;
			for (int row = rows.indexOf(view.dlq().start(partition)); row < rows.size()
					&& rows.offset(row) < end; row++) {
				// In a dedicated DLQ, another group's letters become the operation's once
				// that group has gone
				if ((queue.exclusive() || view.own().get(rows.signature(row)))
						&& isOpen(states.of(rows.offset(row), rows.time(row)))) {
					if (listed++ < most) {
						bookmark.open().add(partition, rows.offset(row));
					}
					else {
						end = rows.offset(row);
					}
				}
			}
			bookmark.ends().put(partition, end);
		});
		return bookmark;
	}

	static boolean isOpen(DeadLetter.State state) {
		return state == DeadLetter.State.PENDING || state == DeadLetter.State.UNCERTAIN;
	}

	/** What must stay the same for a bookmark to hold that the journal does not have. */
	private record Basis(Scope scope, boolean exclusive, Uuid dlqId, Uuid journalId, long uncertainUntil) {

		static Basis of(OperationQueue queue, Contents journal, LetterStates states, TopicOffsets dlq) {
			return new Basis(queue.scope(), queue.exclusive(), dlq.topicId(), journal.topicId(),
					states.origin().uncertainUntil());
		}

	}

	private record Remembered(Bookmark bookmark, Basis basis, long observedAt) {
	}

}
