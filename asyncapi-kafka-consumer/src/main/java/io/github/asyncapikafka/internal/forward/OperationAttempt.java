package io.github.asyncapikafka.internal.forward;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

import io.github.asyncapikafka.internal.settle.Attempt;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.FailedCall;
import io.github.asyncapikafka.internal.settle.Outage;
import io.github.asyncapikafka.internal.settle.RateLimit;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.retry.Verdict;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Ordering;
import org.apache.kafka.clients.consumer.ConsumerRecord;

import org.springframework.kafka.retrytopic.RetryTopicHeaders;

/**
 * One attempt of an operation's chain.
 *
 * @param operation the operation
 * @param groupId the group that reads its main topic
 * @param number the attempt's number, from 1
 * @param chain the operation's chain, as its retry configuration has it
 * @param policy what the operation's exceptions mean
 * @param outage the operation's outage
 * @param rateLimit the operation's rate limit
 */
public record OperationAttempt(Operation operation, String groupId, int number, Chain chain, FailurePolicy policy,
		Outage outage, RateLimit rateLimit) implements Attempt {

	private static final long CLOCK_SKEW_MILLIS = 60_000;

	public static OperationAttempt of(Delivery delivery) {
		return (OperationAttempt) delivery.attempt();
	}

	/**
	 * Return the first attempt that each retry topic holds.
	 * @return the attempts
	 */
	public List<OperationAttempt> retries() {
		return IntStream.range(0, this.chain.retries().size()).mapToObj((index) -> forAttempt(index + 2)).toList();
	}

	@Override
	public OperationAttempt forAttempt(int number) {
		return new OperationAttempt(this.operation, this.groupId, Math.min(number, this.chain.maxAttempts()),
				this.chain, this.policy, this.outage, this.rateLimit);
	}

	@Override
	public Attempt of(ConsumerRecord<?, ?> record) {
		int number = (this.number == 1) ? 1 : number(record, this.chain, this.number - 2);
		return (number != this.number) ? forAttempt(number) : this;
	}

	/**
	 * Return which attempt a record of a retry topic is. Its header counts in two cases:
	 * the last topic may hold further attempts, and the first may hold first attempts
	 * that wait for a dependency.
	 * @param record the record
	 * @param chain its operation's chain
	 * @param retry which of the chain's retry topics it is in, from 0
	 * @return the attempt's number
	 */
	public static int number(ConsumerRecord<?, ?> record, Chain chain, int retry) {
		int usual = retry + 2;
		int lowest = (retry == 0) ? 1 : usual;
		int highest = (retry == chain.retries().size() - 1) ? chain.maxAttempts() : usual;
		Long stated = HeaderValues.number(record.headers(), RetryTopicHeaders.DEFAULT_HEADER_ATTEMPTS);
		return (stated != null && stated >= lowest) ? (int) Math.min(stated, highest) : usual;
	}

	@Override
	public long delay() {
		return (this.number > 1) ? this.chain.retry(this.number).delay().toMillis() : 0;
	}

	@Override
	public boolean isMain(String topic) {
		return topic.equals(this.operation.topic());
	}

	@Override
	public boolean isOrdered() {
		return this.chain.ordering() == Ordering.KEY;
	}

	@Override
	public boolean sharesGroups() {
		return this.chain.hasRetryGroups();
	}

	/**
	 * Return the retry topic that an attempt after the first is read from.
	 * @return the topic, with its delay and group
	 */
	public Chain.Retry retry() {
		return this.chain.retry(this.number);
	}

	@Override
	public boolean isTrace(ConsumerRecord<?, ?> record) {
		return has(record, FailureHeaders.TRACE);
	}

	@Override
	public boolean hasWaitedOut(ConsumerRecord<?, ?> record) {
		return has(record, FailureHeaders.WAITED_OUT);
	}

	private boolean has(ConsumerRecord<?, ?> record, String header) {
		return this.number > 1 && record.headers().lastHeader(header) != null;
	}

	public String topic() {
		return (this.number > 1) ? this.chain.retry(this.number).topic() : this.operation.topic();
	}

	@Override
	public long firstFailure(ConsumerRecord<?, ?> record, long failedAt) {
		if (this.chain.retryTimeout() == null) {
			return 0;
		}
		// A copy from before the time-out was set has only its own time
		return (this.number == 1 || isMain(record.topic())) ? failedAt : Objects.requireNonNullElse(
				HeaderValues.number(record.headers(), FailureHeaders.FIRST_FAILURE), record.timestamp());
	}

	@Override
	public long nextDelay(Verdict verdict, long elapsed) {
		Duration timeout = this.chain.retryTimeout();
		if (verdict.kind() == Verdict.Kind.DEAD_LETTER || this.number >= this.chain.maxAttempts()
				|| (timeout != null && elapsed > timeout.toMillis())) {
			return -1;
		}
		long delay = forAttempt(this.number + 1).delay();
		Duration named = verdict.delay();
		if (named != null) {
			delay = (verdict.kind() == Verdict.Kind.RETRY) ? named.toMillis()
					: Math.max(delay, Math.min(named.toMillis(), this.policy.settings().maxHold().toMillis()));
		}
		return delay + (long) (delay * this.chain.retryJitter() * ThreadLocalRandom.current().nextDouble());
	}

	@Override
	public long dueTime(ConsumerRecord<?, ?> record) {
		return (this.number == 1) ? 0 : dueTime(record, delay());
	}

	/**
	 * Return when a record of a retry topic may be tried.
	 * @param record the record
	 * @param delay its topic's delay in milliseconds
	 * @return the wall-clock time in milliseconds
	 */
	public static long dueTime(ConsumerRecord<?, ?> record, long delay) {
		// The header may be missing, or the document's delay may have been shortened
		// since
		long byDelay = record.timestamp()
				+ Objects.requireNonNullElse(HeaderValues.number(record.headers(), FailureHeaders.DELAY), delay);
		Long byHeader = HeaderValues.number(record.headers(), RetryTopicHeaders.DEFAULT_HEADER_BACKOFF_TIMESTAMP);
		// Spring Kafka passes on the own delay of an earlier attempt, which may be
		// shorter
		long latest = Math.max(byDelay, record.timestamp() + delay);
		return (byHeader == null) ? byDelay : (byHeader <= latest + CLOCK_SKEW_MILLIS) ? byHeader : latest;
	}

	/**
	 * Judge a failure of this attempt.
	 * @param record the record as the listener had it
	 * @param exception what its call has thrown
	 * @param scope runs something in that call's observation
	 * @return the failure with its verdict
	 */
	public FailedCall judge(ConsumerRecord<?, ?> record, Throwable exception,
			java.util.function.Consumer<Runnable> scope) {
		Failure failure = Failure.of(exception);
		Unavailability unavailability = Unavailability.of(failure);
		return new FailedCall(exception, this.policy.verdict(this, record, failure, unavailability),
				unavailability.isCostly(), scope);
	}

}
