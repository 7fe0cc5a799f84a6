package io.github.asyncapikafka.internal.container;

import java.util.Objects;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.call.Dispatcher;
import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.consumer.RepeatingError;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.Settlement;
import org.jspecify.annotations.Nullable;

/**
 * How one consumer is doing. Any thread may ask, and no method blocks.
 *
 * @param name the listener and the consumer's group
 * @param loop its records and offsets
 * @param dispatcher its calls
 * @param error what its polls keep failing with
 */
public record ConsumerStatus(String name, PollLoop loop, Dispatcher dispatcher, RepeatingError error) {

	public Settlement settlement() {
		return this.loop.settlement();
	}

	/**
	 * Say what keeps it from sending copies, which it does itself in transactions.
	 * @return a sentence, if something does
	 */
	public Stream<String> forwardingProblems() {
		return Stream.ofNullable(this.dispatcher.forwardingProblem());
	}

	public Stream<String> stalls() {
		return Stream
			.concat(Stream.<@Nullable String>of(stall(), this.error.problem()),
					Stream.concat(this.loop.problems(), this.dispatcher.stalls()))
			.filter(Objects::nonNull);
	}

	private @Nullable String stall() {
		long limit = this.loop.limits().intervalMillis();
		long before = this.loop.now() - limit;
		Delivery stalled = settlement().stalled(before);
		if (stalled == null && this.loop.lastPoll() >= before) {
			return null;
		}
		String cause = (stalled == null) ? "its consumer has not polled" : switch (stalled.state()) {
			case RUNNING, OVERDUE -> "its call for " + stalled + " has not returned";
			case PENDING -> "the result, reply or acknowledgment for " + stalled + " has been outstanding";
			case UNCOMMITTED -> "the transaction of " + stalled + " has not been committed";
			case UNACKNOWLEDGED -> "it has not acknowledged " + stalled;
			case PARKED -> "so many records wait behind " + stalled + " and other retries that no more have been read";
			default -> "no record has been settled while " + stalled + " has waited";
		};
		return "Listener %s is stalled: %s for more than %d ms, which is its max.poll.interval.ms. A thread dump shows where it waits."
			.formatted(this.name, cause, limit);
	}

}
