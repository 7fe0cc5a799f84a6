package io.github.asyncapikafka.internal.container;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.consumer.DelegatingConsumer;
import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.consumer.RepeatingError;
import io.github.asyncapikafka.internal.consumer.SettlingConsumer;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.Settlement;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * The consumer that a bound container polls. It lets the records run that have come out
 * of the application's post-processors, and knows when it is stalled.
 */
final class BoundConsumer extends DelegatingConsumer<Object, Object, Consumer<Object, Object>> {

	/**
	 * A container calls its listener, and is not idle, only if a poll returns something.
	 */
	private static final TopicPartition NOWHERE = new TopicPartition("", 0);

	private final String name;

	private final SettlingConsumer settling;

	private final PollLoop loop;

	private final Dispatcher dispatcher;

	private final java.util.function.Consumer<BoundConsumer> onClose;

	private final RepeatingError error;

	private boolean failedSincePoll;

	BoundConsumer(String name, Consumer<Object, Object> processed, SettlingConsumer settling, Dispatcher dispatcher,
			java.util.function.Consumer<BoundConsumer> onClose) {
		super(processed);
		this.name = name;
		this.settling = settling;
		this.loop = settling.loop();
		this.dispatcher = dispatcher;
		this.onClose = onClose;
		this.error = new RepeatingError("The consumer of " + name + " fails");
	}

	@Override
	public ConsumerRecords<Object, Object> poll(Duration timeout) {
		if (!this.failedSincePoll) {
			this.error.succeeded();
		}
		this.failedSincePoll = false;
		ConsumerRecords<Object, Object> records = null;
		try {
			records = this.delegate.poll(timeout);
		}
		catch (AuthenticationException | AuthorizationException ex) {
			// A container that is told to keep trying passes these to no handler
			failed(ex);
			throw ex;
		}
		finally {
			this.settling.admit(records);
		}
		if (records.isEmpty() && (!this.loop.isIdle() || this.loop.hasCalls(System.currentTimeMillis()))) {
			return new ConsumerRecords<>(Map.of(NOWHERE, List.of(new ConsumerRecord<>("", 0, 0, null, null))),
					Map.of());
		}
		return records;
	}

	Settlement settlement() {
		return this.loop.settlement();
	}

	void dispatch() {
		this.dispatcher.dispatch();
	}

	void failed(Exception exception) {
		this.failedSincePoll = true;
		this.error.failed(exception);
		LockSupport.parkNanos(TimeUnit.MILLISECONDS
			.toNanos(Math.min(this.error.retryAt() - System.currentTimeMillis(), this.loop.limits().patienceMillis())));
	}

	Stream<String> forwardingProblems() {
		return Stream.ofNullable(this.dispatcher.forwardingProblem());
	}

	Stream<String> stalls() {
		return Stream
			.concat(Stream.<@Nullable String>of(stall(), this.error.problem(), this.loop.offsetProblem()),
					this.dispatcher.stalls())
			.filter(Objects::nonNull);
	}

	private @Nullable String stall() {
		long limit = this.loop.limits().intervalMillis();
		long before = System.currentTimeMillis() - limit;
		Delivery stalled = this.loop.settlement().stalled(before);
		if (stalled == null && this.loop.lastPoll() >= before) {
			return null;
		}
		String cause = (stalled == null) ? "its consumer has not polled" : switch (stalled.state()) {
			case RUNNING -> "its call for " + stalled + " has not returned";
			case PENDING -> "the result, reply or acknowledgment for " + stalled + " has been outstanding";
			case UNACKNOWLEDGED -> "it has not acknowledged " + stalled;
			case PARKED -> "so many records wait behind " + stalled + " and other retries that no more have been read";
			default -> "no record has been settled while " + stalled + " has waited";
		};
		return "Listener %s is stalled: %s for more than %d ms, which is its max.poll.interval.ms. A thread dump shows where it waits."
			.formatted(this.name, cause, limit);
	}

	@Override
	public void close(CloseOptions options) {
		try {
			this.delegate.close(options);
		}
		finally {
			this.onClose.accept(this);
			this.dispatcher.close();
		}
	}

}
