package io.github.asyncapikafka.internal.journal;

import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/**
 * What a journal holds at one moment.
 *
 * @param exists whether there is such a topic
 * @param entries its actions, oldest first
 * @param floors its floors
 */
public record Contents(boolean exists, List<Entry> entries, List<Floor> floors) {

	static final Contents ABSENT = new Contents(false, List.of(), List.of());

	/** Return the part that is about some letters. */
	public Contents about(Predicate<Scope> scope) {
		return new Contents(this.exists,
				this.entries.stream().filter((entry) -> scope.test(entry.intent().scope())).toList(),
				this.floors.stream().filter((floor) -> scope.test(floor.scope())).toList());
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

}
