package io.github.asyncapikafka.topology;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

/**
 * The topics that an operation's failed records pass through.
 *
 * @param retries the retry topics, in order
 * @param dlq the topic that every chain ends in
 * @param journal the topic that records what was done with the dead letters
 * @param ordering whether later records wait behind one that has failed
 * @param maxAttempts how often a record is tried. Those attempts that have no retry topic
 * of their own use the last again
 * @param retryJitter the share, from 0 to 1, by which each delay is lengthened at the
 * most
 * @param retryTimeout how long after its first spent attempt a record that fails goes to
 * the DLQ, or {@code null} for no limit
 * @param maxHold how long a record waits in its own topic for something that is
 * unavailable, or zero if it does not
 * @since 0.1.0
 */
public record Chain(List<Retry> retries, String dlq, String journal, Ordering ordering, int maxAttempts,
		double retryJitter, @Nullable Duration retryTimeout, Duration maxHold) {

	public Chain {
		retries = List.copyOf(retries);
	}

	/**
	 * Create a chain with one attempt for each topic, exact delays and no other wait.
	 * @param retries the retry topics, in order
	 * @param dlq the topic that every chain ends in
	 * @param journal the journal
	 * @param ordering whether later records wait behind one that has failed
	 */
	public Chain(List<Retry> retries, String dlq, String journal, Ordering ordering) {
		this(retries, dlq, journal, ordering, retries.size() + 1, 0, null, Duration.ZERO);
	}

	/**
	 * Return the hop that an attempt is read from.
	 * @param attempt the attempt's number, from 2
	 * @return the hop
	 * @since 0.3.0
	 */
	public Retry retry(int attempt) {
		return this.retries.get(Math.min(attempt - 2, this.retries.size() - 1));
	}

	/**
	 * Return whether {@code x-retryGroups} names the retry topics' groups, which
	 * instances with {@code @RetryableTopic} may share.
	 * @return whether it does
	 * @since 0.3.0
	 */
	public boolean hasRetryGroups() {
		return this.retries.stream().anyMatch((retry) -> retry.group() != null);
	}

	/**
	 * Return the names of the retry topics, in order, and then the DLQ's.
	 * @return the names
	 */
	public List<String> topics() {
		return Stream.concat(this.retries.stream().map(Retry::topic), Stream.of(this.dlq)).toList();
	}

	/**
	 * Return how long a record that fails every attempt waits for its retries, at the
	 * most.
	 * @return the sum of all attempts' delays with their jitter, as far as the time-out
	 * lets them happen
	 */
	public Duration totalDelay() {
		List<Duration> delays = IntStream.rangeClosed(2, this.maxAttempts)
			.mapToObj((attempt) -> longestDelay(retry(attempt)))
			.toList();
		Duration sum = delays.stream().reduce(Duration.ZERO, Duration::plus);
		// A record that fails just before its time-out still has one delay ahead
		return (this.retryTimeout == null || delays.isEmpty()) ? sum
				: Collections.min(List.of(sum, this.retryTimeout.plus(Collections.max(delays))));
	}

	/**
	 * Return a hop's delay with all of its jitter.
	 * @param retry the hop
	 * @return the delay
	 * @since 0.3.0
	 */
	public Duration longestDelay(Retry retry) {
		return retry.delay().plusMillis(Math.round(retry.delay().toMillis() * this.retryJitter));
	}

	/**
	 * One hop of a chain.
	 *
	 * @param topic the retry topic
	 * @param delay how long after its failure a record is tried again
	 * @param group the group that {@code x-retryGroups} names for the topic, or
	 * {@code null}
	 */
	public record Retry(String topic, Duration delay, @Nullable String group) {

		/**
		 * Create a hop that is read in the starter's own retry group.
		 * @param topic the retry topic
		 * @param delay how long after its failure a record is tried again
		 */
		public Retry(String topic, Duration delay) {
			this(topic, delay, null);
		}

		/**
		 * Return the group that reads the topic.
		 * @param groupId the group that reads the main topic
		 * @return the named group, or else the starter's own
		 * @since 0.3.0
		 */
		public String readBy(String groupId) {
			return (this.group != null) ? this.group : Operation.retryGroup(groupId);
		}

	}

}
