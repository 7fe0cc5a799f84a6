package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * The dead letters of a selection, grouped by exception and place.
 *
 * @param backlog the count of all that are pending
 * @param causes the groups, largest first
 * @param arrivalsFrom when the first interval of every group's arrivals begins
 * @param interval how long each is
 * @since 0.2.0
 */
public record CauseReport(Backlog backlog, List<Cause> causes, Instant arrivalsFrom, Duration interval) {

	/**
	 * The letters that failed in the same way.
	 *
	 * @param exception the class of the root cause
	 * @param listenerException the class of what the listener threw
	 * @param place the first frame of the root cause that is no common library's
	 * @param count how many there are
	 * @param first when the first reached the DLQ
	 * @param last when the last did
	 * @param sampleMessage the oldest one's message
	 * @param arrivals how many arrived in each interval
	 * @param selection what takes exactly these
	 * @param distinctMessages how many different messages they have
	 * @param messages the most frequent of those, for the largest groups
	 */
	public record Cause(@Nullable String exception, @Nullable String listenerException, @Nullable String place,
			long count, Instant first, Instant last, @Nullable String sampleMessage, List<Long> arrivals,
			Selection selection, long distinctMessages, List<Message> messages) {

		private static final Duration RECENT = Duration.ofMinutes(1);

		/** Create a group whose messages were not counted. */
		public Cause(@Nullable String exception, @Nullable String listenerException, @Nullable String place, long count,
				Instant first, Instant last, @Nullable String sampleMessage, List<Long> arrivals, Selection selection) {
			this(exception, listenerException, place, count, first, last, sampleMessage, arrivals, selection, 0,
					List.of());
		}

		/**
		 * Return whether such letters still arrive.
		 * @return whether the last one came within a minute
		 * @since 0.3.0
		 */
		public boolean isArriving() {
			return this.last.isAfter(Instant.now().minus(RECENT));
		}

	}

	/**
	 * A message that letters of one group share.
	 *
	 * @param text the message
	 * @param count how many have it
	 * @since 0.3.0
	 */
	public record Message(String text, long count) {
	}

}
