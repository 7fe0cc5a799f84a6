package io.github.asyncapikafka.internal.journal;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;

/**
 * The state of one operation's letters, as its journal gives it.
 */
public final class LetterStates {

	private final OffsetSet replayed = new OffsetSet();

	private final OffsetSet discarded = new OffsetSet();

	/** The letters that were restored since marks were last lost. */
	private final OffsetSet restored = new OffsetSet();

	private final Map<Integer, Long> floor = new HashMap<>();

	private final Map<Entry, OffsetSet> taken = new LinkedHashMap<>();

	private final Origin origin;

	/**
	 * Work the state out.
	 * @param contents the operation's part of the journal
	 * @param origin says which letters may have lost their marks
	 * @param cursor how far a cursor of format 1 has got
	 * @param dlq the DLQ, as seen after the journal was read
	 */
	public LetterStates(Contents contents, Origin origin, Map<Integer, Long> cursor, TopicOffsets dlq) {
		this.origin = origin;
		this.floor.putAll(cursor);
		for (Floor stored : contents.floors()) {
			stored.offsets().forEach((partition, offset) -> {
				if (dlq.continues(stored.dlqId(), partition, offset)) {
					this.floor.merge(partition, offset, Math::max);
				}
			});
		}
		for (Entry entry : contents.entries()) {
			OffsetSet letters = entry.letters((block) -> dlq.continues(block.dlqId(), block.partition(), block.end()));
			this.taken.put(entry, letters);
			switch (entry.intent().kind()) {
				case REPLAY -> this.replayed.addAll(letters);
				case DISCARD -> this.discarded.addAll(letters);
				case RESTORE -> this.discarded.removeAll(letters);
			}
			if (entry.intent().kind() == DeadLetterAction.Kind.RESTORE && entry.number() > origin.version()) {
				this.restored.addAll(letters);
			}
		}
	}

	/**
	 * Return the states in one partition. A cursor does not say which of the letters
	 * before it were discarded, so all count as replayed: a restore must not bring back
	 * one that has run.
	 */
	public InPartition in(int partition) {
		long floor = this.floor.getOrDefault(partition, 0L);
		long until = this.origin.uncertainUntil();
		LongPredicate replayed = this.replayed.in(partition);
		LongPredicate discarded = this.discarded.in(partition);
		LongPredicate restored = this.restored.in(partition);
		return (offset, time) -> {
			if (offset < floor || replayed.test(offset)) {
				return DeadLetter.State.REPLAYED;
			}
			if (discarded.test(offset)) {
				return DeadLetter.State.DISCARDED;
			}
			return (until > 0 && time <= until && !restored.test(offset)) ? DeadLetter.State.UNCERTAIN
					: DeadLetter.State.PENDING;
		};
	}

	/**
	 * Return the letters that are marked as replayed or as discarded. One may be both.
	 */
	public OffsetSet markedAs(DeadLetter.State state) {
		return ((state == DeadLetter.State.REPLAYED) ? this.replayed : this.discarded).copy();
	}

	/** Return the letters that any restore has taken. */
	public OffsetSet everRestored() {
		OffsetSet letters = new OffsetSet();
		this.taken.forEach((entry, own) -> {
			if (entry.intent().kind() == DeadLetterAction.Kind.RESTORE) {
				letters.addAll(own);
			}
		});
		return letters;
	}

	public Origin origin() {
		return this.origin;
	}

	public boolean hasLostMarks() {
		return this.origin.uncertainUntil() > 0;
	}

	public Map<Integer, Long> floor() {
		return Collections.unmodifiableMap(this.floor);
	}

	public OffsetSet takenSince(long version) {
		OffsetSet letters = new OffsetSet();
		this.taken.forEach((entry, own) -> {
			if (entry.number() > version) {
				letters.addAll(own);
			}
		});
		return letters;
	}

	/** Return the actions that took a letter, oldest first. */
	public List<Entry> actionsOn(int partition, long offset) {
		return this.taken.entrySet()
			.stream()
			.filter((action) -> action.getValue().next(partition, offset) == offset)
			.map(Map.Entry::getKey)
			.toList();
	}

	/** Return the letters that an action was the last to take. */
	public OffsetSet lastTakenBy(String id) {
		OffsetSet letters = new OffsetSet();
		this.taken.forEach((entry, own) -> {
			if (entry.intent().id().equals(id)) {
				letters.addAll(own);
			}
			else if (!letters.isEmpty()) {
				letters.removeAll(own);
			}
		});
		return letters;
	}

	/**
	 * The states of one partition's letters.
	 */
	public interface InPartition {

		/**
		 * Return a letter's state.
		 * @param offset its offset
		 * @param time when it reached the DLQ
		 * @return the state
		 */
		DeadLetter.State of(long offset, long time);

	}

}
