package io.github.asyncapikafka.internal.journal;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;

/**
 * The state of one operation's letters, as its journal gives it.
 */
public final class LetterStates {

	private final OffsetSet replayed = new OffsetSet();

	private final OffsetSet discarded = new OffsetSet();

	private final Map<Integer, Long> floor = new HashMap<>();

	private final Map<Entry, OffsetSet> taken = new LinkedHashMap<>();

	/**
	 * Work the state out.
	 * @param contents the operation's part of the journal
	 * @param cursor how far a cursor of format 1 has got
	 * @param dlq the DLQ, as seen after the journal was read
	 */
	public LetterStates(Contents contents, Map<Integer, Long> cursor, TopicOffsets dlq) {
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
		}
	}

	/**
	 * Return the states in one partition. A cursor does not say which of the letters
	 * before it were discarded, so all count as replayed: a restore must not bring back
	 * one that has run.
	 */
	public LongFunction<DeadLetter.State> in(int partition) {
		long floor = this.floor.getOrDefault(partition, 0L);
		LongPredicate replayed = this.replayed.in(partition);
		LongPredicate discarded = this.discarded.in(partition);
		return (offset) -> (offset < floor || replayed.test(offset)) ? DeadLetter.State.REPLAYED
				: discarded.test(offset) ? DeadLetter.State.DISCARDED : DeadLetter.State.PENDING;
	}

	public Map<Integer, Long> floor() {
		return Collections.unmodifiableMap(this.floor);
	}

	/** Return a number that tells the actions that have ended from all later ones. */
	public long version() {
		return this.taken.keySet().stream().filter((entry) -> entry.ended).mapToLong(Entry::number).max().orElse(-1);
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

}
