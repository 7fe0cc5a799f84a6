package io.github.asyncapikafka.internal.journal;

import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * What a journal holds at one moment.
 *
 * @param exists whether there is such a topic
 * @param topicId its topic id
 * @param entries its actions, oldest first
 * @param floors its floors
 * @param origins its origins, oldest first
 * @param bookmarks its bookmarks
 */
public record Contents(boolean exists, Uuid topicId, List<Entry> entries, List<Floor> floors, List<Origin> origins,
		List<Bookmark> bookmarks) {

	static final Contents ABSENT = new Contents(false, Uuid.ZERO_UUID, List.of(), List.of(), List.of(), List.of());

	/** Return the part that is about some letters. */
	public Contents about(Predicate<Scope> scope) {
		return new Contents(this.exists, this.topicId,
				this.entries.stream().filter((entry) -> scope.test(entry.intent().scope())).toList(),
				this.floors.stream().filter((floor) -> scope.test(floor.scope())).toList(),
				this.origins.stream().filter((origin) -> scope.test(origin.scope())).toList(),
				this.bookmarks.stream().filter((bookmark) -> scope.test(bookmark.scope())).toList());
	}

	/** Return the actions that got the lease, newest first. */
	public List<Entry> history() {
		return this.entries.stream()
			.filter(Entry::hasBegun)
			.sorted(Comparator.comparingLong(Entry::number).reversed())
			.toList();
	}

	public @Nullable Entry find(String id) {
		return this.entries.stream().filter((entry) -> entry.intent().id().equals(id)).findFirst().orElse(null);
	}

	/** Return the newest origin. A renamed group has left older ones. */
	public @Nullable Origin origin() {
		return this.origins.isEmpty() ? null : this.origins.get(this.origins.size() - 1);
	}

	/** Return whether the records were written to another topic, and copied to this. */
	public boolean isCopy() {
		Origin origin = origin();
		return origin != null && Origin.differ(origin.journalId(), this.topicId);
	}

	/**
	 * Return whether it has marks for an earlier DLQ of the same name, which pruning has
	 * yet to drop.
	 */
	public boolean hasMarksOfAnother(Uuid dlqId) {
		return this.entries.stream()
			.flatMap((entry) -> entry.blocks.values().stream())
			.anyMatch((block) -> Origin.differ(block.dlqId(), dlqId));
	}

	/** Return a number that tells the actions that have ended from all later ones. */
	public long version() {
		return this.entries.stream().filter(Entry::hasEnded).mapToLong(Entry::number).max().orElse(-1);
	}

	/**
	 * Return when an action that began after some time last dealt with letters, or 0 if
	 * none has.
	 */
	public long actedAfter(long time) {
		return this.entries.stream()
			.filter((entry) -> entry.hasChosenLetters() && entry.intent().startedAt().toEpochMilli() > time)
			.mapToLong((entry) -> Math.max(entry.heardAt, entry.intent().startedAt().toEpochMilli()))
			.max()
			.orElse(0);
	}

}
