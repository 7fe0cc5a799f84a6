package io.github.asyncapikafka.deadletter;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

import io.github.asyncapikafka.binding.ListenerBindings;
import io.github.asyncapikafka.binding.ReplayContainer;
import io.github.asyncapikafka.consumer.ReplayControl;
import io.github.asyncapikafka.inspection.Deadline;
import io.github.asyncapikafka.topology.Binding;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.support.TopicPartitionOffset;

/**
 * Runs a container over ranges of a DLQ, and moves the cursor behind it.
 */
final class Replay {

	private static final Duration SAVE_INTERVAL = Duration.ofMillis(50);

	private static final Duration LOG_INTERVAL = Duration.ofSeconds(10);

	private static final Duration PATIENCE = Duration.ofMinutes(5);

	private final ListenerBindings bindings;

	private final OperationQueue queue;

	private final DeadLetterAction action;

	private final Consumer<Map<TopicPartition, Long>> cursor;

	private Map<TopicPartition, Long> saved = Map.of();

	private Deadline patience = Deadline.in(PATIENCE);

	Replay(ListenerBindings bindings, OperationQueue queue, DeadLetterAction action,
			Consumer<Map<TopicPartition, Long>> cursor) {
		this.bindings = bindings;
		this.queue = queue;
		this.action = action;
		this.cursor = cursor;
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
	 * Replay, and return whether the end of every range was reached.
	 */
	boolean run(Map<TopicPartition, Range> ranges) {
		AtomicReference<@Nullable ReplayConsumer> created = new AtomicReference<>();
		ReplayContainer container = this.bindings.createReplayContainer(Objects.requireNonNull(this.queue.binding()),
				ranges.entrySet()
					.stream()
					.map((entry) -> new TopicPartitionOffset(this.queue.dlq(), entry.getKey().partition(),
							entry.getValue().from()))
					.toList(),
				new ReplayControl() {

					@Override
					public org.apache.kafka.clients.consumer.Consumer<ByteBuffer, ByteBuffer> decorate(
							org.apache.kafka.clients.consumer.Consumer<ByteBuffer, ByteBuffer> kafka) {
						ReplayConsumer consumer = new ReplayConsumer(kafka, Replay.this.queue, ranges,
								Replay.this.action.done()::add);
						created.set(consumer);
						return consumer;
					}

				});
		// If the cursor cannot be written, the listener had better see no record
		save(positions(ranges, Range::from));
		container.start();
		ReplayConsumer consumer = Objects.requireNonNull(created.get());
		Map<TopicPartition, Long> ends = positions(ranges, Range::to);
		try {
			follow(container, consumer, ends);
		}
		finally {

			container.close();
			// The listener's current record, and the forwards in flight, may yet become
			// safe
			consumer.awaitClose(PATIENCE);
		}
		save(consumer.safePositions());
		if (this.saved.equals(ends)) {
			return true;
		}
		checkAskedToStop(consumer);
		return false;
	}

	private void follow(ReplayContainer container, ReplayConsumer consumer, Map<TopicPartition, Long> ends) {
		Deadline nextLog = Deadline.in(LOG_INTERVAL);
		while (!this.saved.equals(ends) && !this.action.isStopping() && container.isRunning()
				&& consumer.failure() == null && !this.patience.hasPassed()) {
			LockSupport.parkNanos(SAVE_INTERVAL.toNanos());
			save(consumer.safePositions());
			String obstacle = obstacle(this.bindings, this.queue);
			if (obstacle != null) {
				this.action.stop(obstacle);
			}
			if (nextLog.hasPassed()) {
				this.action.log(this.action.progress());
				nextLog = Deadline.in(LOG_INTERVAL);
			}
		}
	}

	private void checkAskedToStop(ReplayConsumer consumer) {
		String obstacle = obstacle(this.bindings, this.queue);
		if (obstacle != null) {
			this.action.stop(obstacle);
		}
		RuntimeException failure = consumer.failure();
		if (failure != null) {
			throw DeadLetterException.unavailable(this.queue, failure);
		}
		if (this.action.isStopping()) {
			return;
		}
		throw new DeadLetterException(DeadLetterException.Reason.UNAVAILABLE, this.patience.hasPassed()
				? "No record became safe for " + PATIENCE.toMinutes()
						+ " minutes. Check that the listener acknowledges every record and that health is UP, and replay again."
				: "The replay's container stopped abnormally. The log has the cause; once it is mended, replay again.");
	}

	private void save(Map<TopicPartition, Long> positions) {
		if (!positions.equals(this.saved)) {
			this.cursor.accept(positions);
			this.saved = positions;
			this.patience = Deadline.in(PATIENCE);
		}
	}

	private static Map<TopicPartition, Long> positions(Map<TopicPartition, Range> ranges, Function<Range, Long> side) {
		return ranges.entrySet()
			.stream()
			.collect(Collectors.toMap(Map.Entry::getKey, (entry) -> side.apply(entry.getValue())));
	}

}
