package io.github.asyncapikafka.internal.journal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import org.apache.kafka.common.Uuid;

/**
 * Brings one operation's part of a journal in line with its DLQ. It touches only actions
 * that have ended, so it needs no lease.
 */
public final class Pruning {

	/** How many actions stay in the history once the DLQ has none of their letters. */
	private static final int HISTORY = 100;

	private Pruning() {
	}

	/**
	 * Store the floor, and drop what the DLQ no longer holds.
	 * @param journal the journal
	 * @param scope the operation
	 * @param contents its part of the journal
	 * @param states what follows from that
	 * @param dlq the DLQ, as seen after the journal was read
	 */
	public static void run(Journal journal, Scope scope, Contents contents, LetterStates states, TopicOffsets dlq) {
		Map<Integer, Long> offsets = new HashMap<>(states.floor());
		dlq.starts().forEach((partition, start) -> offsets.merge(partition, start, Math::max));
		offsets.values().removeIf((offset) -> offset == 0);
		Floor floor = new Floor(scope, dlq.topicId(), offsets);
		boolean hasFloor = contents.floors().stream().anyMatch((stored) -> stored.scope().equals(scope));
		if (!contents.floors().contains(floor) && (hasFloor || !offsets.isEmpty())) {
			// The floor is written first, since it takes the place of the marks that are
			// deleted
			journal.append(List.of(Note.of(floor)));
		}
		List<Note> notes = new ArrayList<>();
		List<Entry> entries = contents.entries();
		for (int i = 0; i < entries.size(); i++) {
			Entry entry = entries.get(i);
			if (entry.ended) {
				entry.blocks.values().forEach((block) -> prune(entry, block, dlq, notes));
				if (entry.blocks.isEmpty() && (i < entries.size() - HISTORY || !entry.hasBegun())) {
					Stream.of(Note.Type.ACTION, Note.Type.PROGRESS, Note.Type.STOP, Note.Type.END, Note.Type.CLOSED)
						.forEach((kind) -> notes.add(new Note(kind, entry.intent().id(), null)));
				}
			}
		}
		if (!notes.isEmpty()) {
			journal.append(notes);
		}
	}

	private static void prune(Entry entry, Block block, TopicOffsets dlq, List<Note> notes) {
		String id = entry.intent().id();
		if (!entry.hasEffect() || block.end() <= dlq.start(block.partition())
				|| !dlq.continues(block.dlqId(), block.partition(), block.end())) {
			notes.add(Note.of(id, block).deleted());
		}
		else if (block.dlqId().equals(Uuid.ZERO_UUID) && !dlq.topicId().equals(Uuid.ZERO_UUID)) {
			// The brokers were upgraded and now give topic ids, so the block gets one
			notes.add(Note.of(id, new Block(dlq.topicId(), block.partition(), block.start(), block.bitmap())));
		}
	}

}
