package io.github.asyncapikafka.internal.action;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

import io.github.asyncapikafka.deadletter.ActionRequest;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.consumer.ReplayControl;
import io.github.asyncapikafka.internal.container.ConsumerLoop;
import io.github.asyncapikafka.internal.index.OperationQueue;
import io.github.asyncapikafka.internal.index.Queues;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.journal.Lease;
import io.github.asyncapikafka.internal.journal.OffsetSet;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.State;
import io.github.asyncapikafka.internal.wire.WireRecords;
import io.github.asyncapikafka.topology.Binding;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.support.TopicPartitionOffset;

/**
 * Runs a consumer over the chosen letters, and marks each as it is finished.
 */
final class Replay implements ReplayControl {

	private static final Log logger = LogFactory.getLog(DeadLetterAction.class);

	private static final Duration CHECK_INTERVAL = Duration.ofMillis(10);

	private static final Duration RETRY_INTERVAL = Duration.ofMillis(500);

	private static final Duration LOG_INTERVAL = Duration.ofSeconds(10);

	private final AtomicInteger failuresInARow = new AtomicInteger();

	private final Queues queues;

	private final LocalAction action;

	private final ActionRequest request;

	private final UnfinishedLetters unfinished;

	private final RateLimiter rate;

	private volatile @Nullable ReplayConsumer consumer;

	Replay(Queues queues, LocalAction action, ActionRequest request, OffsetSet chosen, LongAdder replayed) {
		this.queues = queues;
		this.action = action;
		this.request = request;
		this.unfinished = new UnfinishedLetters(chosen, action, queues.clients(action.queue), replayed);
		this.rate = new RateLimiter(request.rate());
	}

	/**
	 * Return why an operation's listener cannot take dead letters now.
	 */
	static @Nullable String obstacle(ListenerBindings bindings, OperationQueue queue) {
		Binding binding = queue.binding();
		if (binding == null) {
			return "No listener of this application serves operation '%s'. Replay on an instance that has one."
				.formatted(queue.id());
		}
		return bindings.isConsuming(binding) ? null
				: "Listener %s of operation '%s' is paused or stopped. Resume or start it, and replay then."
					.formatted(binding.listener(), queue.id());
	}

	/**
	 * Replay, and return whether every letter was finished.
	 */
	boolean run() {
		OperationQueue queue = this.action.queue;
		ConsumerLoop running = this.queues.bindings.startReplay(Objects.requireNonNull(queue.binding()), this.unfinished
			.partitions()
			.stream()
			.map((partition) -> new TopicPartitionOffset(queue.dlq(), partition, this.unfinished.next(partition, 0)))
			.toList(), this);
		try {
			follow(running);
		}
		finally {
			running.stop();
		}
		// The action ends only when the listener has returned and the last copies are
		// safe,
		// even if the lease is lost: a letter that finished after its end would run again
		ReplayConsumer consumer = Objects.requireNonNull(this.consumer);
		Deadline lastSave = Deadline.in(Lease.LAST_SAVE);
		while (!consumer.isClosed() && !(this.action.lease.isLost() && lastSave.hasPassed())) {
			LockSupport.parkNanos(CHECK_INTERVAL.toNanos());
		}
		Deadline.in(Lease.LAST_SAVE).retrying(RETRY_INTERVAL, () -> {
			this.unfinished.resolve();
			return true;
		});
		RuntimeException failure = consumer.failure();
		if (this.unfinished.isEmpty() || (failure == null && isStopping())) {
			return this.unfinished.isEmpty();
		}
		throw (failure != null) ? queue.unavailable(failure) : new DeadLetterException(
				DeadLetterException.Reason.UNAVAILABLE,
				"The replay's consumer stopped abnormally. The log has the cause; once it is mended, replay again.");
	}

	private void follow(ConsumerLoop running) {
		ReplayConsumer consumer = Objects.requireNonNull(this.consumer);
		Deadline nextLog = Deadline.in(LOG_INTERVAL);
		while (!this.unfinished.isEmpty() && !isStopping() && !running.isStopping() && consumer.failure() == null) {
			LockSupport.parkNanos(CHECK_INTERVAL.toNanos());
			if (nextLog.hasPassed()) {
				logger.info(this.action.describe(this.action.progress()));
				nextLog = Deadline.in(LOG_INTERVAL);
			}
		}
	}

	private boolean isStopping() {
		String obstacle = obstacle(this.queues.bindings, this.action.queue);
		if (obstacle != null) {
			this.action.stopBecause(obstacle);
		}
		return this.action.isStopping();
	}

	@Override
	public Consumer<ByteBuffer, ByteBuffer> decorate(Consumer<ByteBuffer, ByteBuffer> kafka) {
		ReplayConsumer consumer = new ReplayConsumer(kafka, this.action.queue.dlq(), this.unfinished, this::edit);
		this.consumer = consumer;
		return consumer.asConsumer();
	}

	@Override
	public ConsumerRecord<ByteBuffer, ByteBuffer> edit(ConsumerRecord<ByteBuffer, ByteBuffer> letter) {
		byte[] value = this.request.value();
		return (value != null) ? WireRecords.withValue(letter, value) : letter;
	}

	@Override
	public int permit(int wanted) {
		if (!this.action.lease.isHeld() || this.action.isStopping()) {
			return 0;
		}
		return this.rate.take(Math.min(wanted, this.unfinished.room()));
	}

	@Override
	public void failed(Delivery delivery) {
		int limit = this.request.stopAfterFailures();
		if (this.failuresInARow.incrementAndGet() == limit) {
			this.action.stopBecause(("It stopped after %d failures in a row. Mend their cause, or replay more slowly "
					+ "or with a higher limit of failures.")
				.formatted(limit));
		}
	}

	@Override
	public void finished(Delivery delivery) {
		boolean handled = delivery.state() == State.HANDLED;
		if (handled) {
			this.failuresInARow.set(0);
		}
		this.unfinished.finish(UnfinishedLetters.Letter.of(delivery), handled);
	}

	@Override
	public Map<TopicPartition, OffsetAndMetadata> inTransaction(List<Delivery> finishing,
			Map<TopicPartition, OffsetAndMetadata> checkpoint) {
		return this.unfinished.receipt(finishing);
	}

	@Override
	public void succeeded() {
		this.failuresInARow.set(0);
	}

	@Override
	public int transactionRoom() {
		return this.unfinished.room();
	}

	@Override
	public boolean wasCommitted(Delivery letter) {
		this.unfinished.resolve();
		return this.unfinished.next(letter.partition().partition(), letter.offset()) != letter.offset();
	}

}
