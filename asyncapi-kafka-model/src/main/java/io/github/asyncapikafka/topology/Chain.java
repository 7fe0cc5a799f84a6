package io.github.asyncapikafka.topology;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * The topics that an operation's failed records pass through.
 *
 * @param retries the retry topics, in order
 * @param dlq the topic that every chain ends in
 * @param journal the topic that records what was done with the dead letters
 * @param ordering whether later records wait behind one that has failed
 * @since 0.1.0
 */
public record Chain(List<Retry> retries, String dlq, String journal, Ordering ordering) {

	public Chain {
		retries = List.copyOf(retries);
	}

	/**
	 * Return the names of the retry topics, in order, and then the DLQ's.
	 * @return the names
	 */
	public List<String> topics() {
		return Stream.concat(this.retries.stream().map(Retry::topic), Stream.of(this.dlq)).toList();
	}

	/**
	 * Return how long a record that fails every attempt waits in all.
	 * @return the sum of the delays
	 */
	public Duration totalDelay() {
		return this.retries.stream().map(Retry::delay).reduce(Duration.ZERO, Duration::plus);
	}

	/**
	 * One hop of a chain.
	 *
	 * @param topic the retry topic
	 * @param delay how long after its failure a record is tried again
	 */
	public record Retry(String topic, Duration delay) {
	}

}
