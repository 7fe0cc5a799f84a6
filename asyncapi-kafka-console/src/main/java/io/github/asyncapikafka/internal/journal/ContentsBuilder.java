package io.github.asyncapikafka.internal.journal;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import io.github.asyncapikafka.deadletter.Progress;
import org.apache.kafka.common.Uuid;

/**
 * Builds a journal's {@link Contents} from its records. The result is the same before and
 * after compaction.
 */
final class ContentsBuilder {

	private final Map<String, Entry> entries = new LinkedHashMap<>();

	private final Map<String, Floor> floors = new HashMap<>();

	private final Map<String, Origin> origins = new LinkedHashMap<>();

	private final Map<String, Bookmark> bookmarks = new HashMap<>();

	/**
	 * The ids of entries that were copied since the last publish, and so may be changed.
	 */
	private final Set<String> fresh = new HashSet<>();

	private final Uuid topicId;

	ContentsBuilder(Uuid topicId) {
		this.topicId = topicId;
	}

	void apply(Note note, long offset, long time) {
		boolean deleted = note.value() == null;
		String[] subject = note.subject().split("/", 2);
		if (note.type() == Note.Type.FLOOR) {
			this.floors.compute(note.subject(), (key, old) -> deleted ? null : note.floor());
		}
		else if (note.type() == Note.Type.BOOKMARK) {
			this.bookmarks.compute(note.subject(), (key, old) -> deleted ? null : note.bookmark());
		}
		else if (note.type() == Note.Type.ORIGIN) {
			Origin origin = deleted ? null : note.origin();
			// It moves to the end, as it does in a compacted log
			this.origins.remove(note.subject());
			this.origins.compute(note.subject(), (key, old) -> origin);
		}
		else if (note.type() == Note.Type.ACTION) {
			// A producer that retries may write an intent twice, and the first counts
			this.entries.compute(note.subject(),
					(id, old) -> deleted ? null : (old != null) ? old : new Entry(note.intent(), offset, time));
		}
		else if (this.entries.containsKey(subject[0])) {
			Entry entry = Objects.requireNonNull(
					this.entries.computeIfPresent(subject[0], (id, old) -> this.fresh.add(id) ? old.copy() : old));
			if (note.type() == Note.Type.MARKS) {
				entry.blocks.compute(subject[1], (name, old) -> deleted ? null : note.block());
			}
			else if (!deleted) {
				change(entry, note, time);
			}
		}
	}

	private static void change(Entry entry, Note note, long time) {
		if (note.type() == Note.Type.STOP) {
			entry.stoppedBy = note.text("principal");
		}
		else if (note.type() == Note.Type.CLOSED) {
			entry.abandoned |= !entry.ended;
			entry.ended = true;
		}
		else if (note.type() == Note.Type.END || entry.status == null
				|| entry.status.state() == Progress.State.RUNNING) {
			entry.status = note.status();
			entry.heardAt = time;
			entry.readAt = System.nanoTime();
			entry.ended |= note.type() == Note.Type.END;
		}
	}

	Contents publish() {
		this.fresh.clear();
		return new Contents(true, this.topicId, List.copyOf(this.entries.values()), List.copyOf(this.floors.values()),
				List.copyOf(this.origins.values()), List.copyOf(this.bookmarks.values()));
	}

}
