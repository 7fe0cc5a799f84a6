package io.github.asyncapikafka.internal.journal;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Builds a journal's {@link Contents} from its records. The result is the same before and
 * after compaction.
 */
final class Fold {

	private final Map<String, Entry> entries = new LinkedHashMap<>();

	private final Map<String, Floor> floors = new HashMap<>();

	/** The entries that no published contents share. */
	private final Set<String> fresh = new HashSet<>();

	void apply(Note note, long offset, long time) {
		boolean deleted = note.value() == null;
		String[] subject = note.subject().split("/", 2);
		if (note.kind() == Note.Kind.FLOOR) {
			this.floors.compute(note.subject(), (key, old) -> deleted ? null : note.floor());
		}
		else if (note.kind() == Note.Kind.ACTION) {
			// A producer that tries again may write it twice
			this.entries.compute(note.subject(),
					(id, old) -> deleted ? null : (old != null) ? old : new Entry(note.intent(), offset, time));
		}
		else if (this.entries.containsKey(subject[0])) {
			Entry entry = Objects.requireNonNull(
					this.entries.computeIfPresent(subject[0], (id, old) -> this.fresh.add(id) ? old.copy() : old));
			if (note.kind() == Note.Kind.MARKS) {
				entry.blocks.compute(subject[1], (name, old) -> deleted ? null : note.block());
			}
			else if (!deleted) {
				change(entry, note, time);
			}
		}
	}

	private static void change(Entry entry, Note note, long time) {
		if (note.kind() == Note.Kind.STOP) {
			entry.stoppedBy = note.text("principal");
		}
		else if (note.kind() == Note.Kind.CLOSED) {
			entry.abandoned |= !entry.ended;
			entry.ended = true;
		}
		else if (note.kind() == Note.Kind.END || entry.status == null || entry.status.state() == Status.State.RUNNING) {
			entry.status = note.status();
			entry.heardAt = time;
			entry.ended |= note.kind() == Note.Kind.END;
		}
	}

	Contents publish() {
		this.fresh.clear();
		return new Contents(true, List.copyOf(this.entries.values()), List.copyOf(this.floors.values()));
	}

}
