package io.github.asyncapikafka.internal.position;

import java.util.List;
import java.util.Optional;

import org.jspecify.annotations.Nullable;

/**
 * How far one partition has got. Every record before {@code end} is finished unless an
 * entry names it.
 *
 * @param offset the offset to commit, before which all is finished
 * @param epoch the leader epoch there, if it is known
 * @param end the offset from which nothing is finished
 * @param entries the unfinished records between the two, in their order
 */
public record Position(long offset, Optional<Integer> epoch, long end, List<Entry> entries) {

	public static final Position NONE = at(0);

	/**
	 * Return the position from which every record has yet to run.
	 * @param offset its offset
	 * @return the position
	 */
	public static Position at(long offset) {
		return new Position(offset, Optional.empty(), offset, List.of());
	}

	public boolean isEmpty() {
		return this.end <= this.offset;
	}

	/**
	 * Return how many offsets beyond the commit are finished, or wait for a retry or
	 * behind one.
	 */
	long passed() {
		return this.end - this.offset - this.entries.stream().filter(Entry::isRun).mapToLong(Entry::count).sum();
	}

	/**
	 * Unfinished records: a run of offsets that are simply read again, or one record of a
	 * blocked key or that waits for a dependency, with all that its next owner needs to
	 * let it wait without reading it.
	 *
	 * @param offset the first offset
	 * @param count how many offsets there are
	 * @param attempt the record's next attempt, or 0 for a run
	 * @param keyHash the hash of its key, or 0 if its key does not wait for it
	 * @param bytes about its size
	 * @param due when that attempt is due by the wall clock, or 0 for a first attempt
	 * @param ownDelay whether that is later than the attempt's delay would make it
	 * @param firstFailure when it spent its first attempt, or 0 if that is not needed
	 * @param waiting its wait for something unavailable, if it has one
	 */
	public record Entry(long offset, long count, int attempt, int keyHash, int bytes, long due, boolean ownDelay,
			long firstFailure, @Nullable Wait waiting) {

		/** Sizes are stored in these units. */
		static final int SIZE_UNIT = 256;

		public static Entry run(long offset, long count) {
			return new Entry(offset, count, 0, 0, 0, 0, false, 0, null);
		}

		public static Entry blocked(long offset, int attempt, int keyHash, int bytes, long due) {
			return new Entry(offset, 1, attempt, keyHash, (bytes + SIZE_UNIT - 1) / SIZE_UNIT * SIZE_UNIT,
					(attempt > 1) ? due : 0, false, 0, null);
		}

		public Entry with(boolean ownDelay, long firstFailure, @Nullable Wait waiting) {
			return new Entry(this.offset, this.count, this.attempt, this.keyHash, this.bytes, this.due, ownDelay,
					firstFailure, waiting);
		}

		public boolean isRun() {
			return this.attempt == 0;
		}

		public long end() {
			return this.offset + this.count;
		}

	}

	/**
	 * A record's wait for something unavailable, by the wall clock.
	 *
	 * @param since when it first failed so
	 * @param failures how often it has
	 * @param notBefore the time before which it must not run
	 * @param due when its back-off ends
	 * @param cause the class of its exception's root cause
	 */
	public record Wait(long since, int failures, long notBefore, long due, String cause) {

		private static final int LONGEST_CAUSE = 40;

		public Wait {
			cause = cause.substring(0, Math.min(cause.length(), LONGEST_CAUSE));
		}

	}

}
