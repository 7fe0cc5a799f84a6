package io.github.asyncapikafka.internal.forward;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

import io.github.asyncapikafka.internal.settle.Attempt;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.Outage;
import io.github.asyncapikafka.internal.settle.Verdict;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Ordering;
import org.apache.kafka.clients.consumer.ConsumerRecord;

import org.springframework.kafka.retrytopic.DestinationTopic;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicHeaders;

/**
 * One attempt of an operation's chain.
 *
 * @param operation the operation
 * @param groupId the group that reads its main topic
 * @param number the attempt's number, from 1
 * @param destinations the main topic, the retry topics and the DLQ
 * @param policy what the operation's exceptions mean
 * @param outage the operation's outage
 */
public record OperationAttempt(Operation operation, String groupId, int number, List<DestinationTopic> destinations,
		FailurePolicy policy, Outage outage) implements Attempt {

	private static final long CLOCK_SKEW_MILLIS = 60_000;

	public static OperationAttempt first(Operation operation, String groupId, RetryTopicConfiguration configuration,
			FailurePolicy policy, Outage outage) {
		List<String> names = new ArrayList<>(Objects.requireNonNull(operation.chain()).topics());
		names.add(0, operation.topic());
		List<DestinationTopic.Properties> properties = configuration.getDestinationTopicProperties();
		return new OperationAttempt(operation, groupId, 1,
				IntStream.range(0, names.size())
					.mapToObj((i) -> new DestinationTopic(names.get(i), properties.get(i)))
					.toList(),
				policy, outage);
	}

	public static OperationAttempt of(Delivery delivery) {
		return (OperationAttempt) delivery.attempt();
	}

	public List<OperationAttempt> retries() {
		return IntStream.range(2, this.destinations.size()).mapToObj(this::forAttempt).toList();
	}

	@Override
	public OperationAttempt forAttempt(int number) {
		return new OperationAttempt(this.operation, this.groupId, Math.min(number, this.destinations.size() - 1),
				this.destinations, this.policy, this.outage);
	}

	@Override
	public long delay() {
		return destination().getDestinationDelay();
	}

	@Override
	public boolean isMain(String topic) {
		return topic.equals(this.operation.topic());
	}

	@Override
	public boolean isOrdered() {
		return Objects.requireNonNull(this.operation.chain()).ordering() == Ordering.KEY;
	}

	@Override
	public boolean isTrace(ConsumerRecord<?, ?> record) {
		return this.number > 1 && record.headers().lastHeader(FailureHeaders.TRACE) != null;
	}

	public String topic() {
		return Objects.requireNonNull(destination().getDestinationName());
	}

	public Verdict verdict(Throwable exception) {
		return this.policy.verdict(Failure.of(exception), this.destinations.get(0));
	}

	/**
	 * Choose the next topic. Only the topic that a record came from counts, never its
	 * attempts header, which anybody may have copied onto it.
	 */
	DestinationTopic next(Verdict verdict) {
		return this.destinations.get(verdict.retryable() ? this.number : this.destinations.size() - 1);
	}

	@Override
	public boolean isLastAttempt() {
		return this.number == this.destinations.size() - 1;
	}

	@Override
	public long dueTime(ConsumerRecord<?, ?> record) {
		if (this.number == 1) {
			return 0;
		}
		// A header that is missing, or that was written for a much longer delay, must not
		// hold up the records behind it
		long byDelay = record.timestamp() + delay();
		Long byHeader = HeaderValues.number(record.headers(), RetryTopicHeaders.DEFAULT_HEADER_BACKOFF_TIMESTAMP);
		return (byHeader != null && byHeader <= byDelay + CLOCK_SKEW_MILLIS) ? byHeader : byDelay;
	}

	/**
	 * Return when a copy in a topic is due. It is rounded up, so that a retry is never
	 * early.
	 */
	static long dueTime(long failedAt, DestinationTopic topic) {
		return failedAt + 1 + topic.getDestinationDelay();
	}

	@Override
	public long previousFailure(long dueTime) {
		return (this.number == 1) ? Long.MAX_VALUE : dueTime - dueTime(0, destination());
	}

	private DestinationTopic destination() {
		return this.destinations.get(this.number - 1);
	}

}
