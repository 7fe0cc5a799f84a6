package io.github.asyncapikafka.internal.steering;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;

import io.github.asyncapikafka.cluster.StartupCheck;
import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.deadletter.SteeringState;
import io.github.asyncapikafka.internal.index.OperationQueue;
import io.github.asyncapikafka.internal.index.Queues;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;

/**
 * Ties steering to the application's lifecycle. It starts before the listeners, whose
 * records wait until their journal has been read, and stops after them.
 */
public final class SteeringRuntime implements SmartLifecycle {

	private final Map<String, WaitingIndex> indexes = new ConcurrentHashMap<>();

	private final Supplier<Queues> queues;

	private final List<Operation> operations;

	private final ApplicationEventPublisher events;

	private volatile @Nullable JournalFollower follower;

	/**
	 * Create an instance.
	 * @param queues opens the operations' queues, at each start
	 * @param topology has the operations
	 * @param events is given each {@link SteeringAction} that this instance is asked for
	 */
	public SteeringRuntime(Supplier<Queues> queues, Topology topology, ApplicationEventPublisher events) {
		this.queues = queues;
		this.operations = topology.operations().stream().filter((operation) -> operation.chain() != null).toList();
		this.events = events;
	}

	/** Open the operations' queues, with clients of their own. */
	public Queues openQueues() {
		return this.queues.get();
	}

	/** Serve a request about one operation. */
	public <T> T with(String operation, Function<SteeringRequests, T> work) {
		JournalFollower follower = this.follower;
		if (follower == null) {
			throw new DeadLetterException(DeadLetterException.Reason.UNAVAILABLE,
					"An operation can be steered only while the application is running.");
		}
		OperationQueue queue = follower.queues.get(operation);
		try {
			return work.apply(new SteeringRequests(follower, queue,
					this.indexes.computeIfAbsent(operation, (id) -> new WaitingIndex()), this.events));
		}
		catch (KafkaException ex) {
			throw SteeringRequests.unavailable("Operation '" + operation + "' cannot be steered now", ex);
		}
	}

	/** Return each operation's state by its id, without blocking. */
	public Map<String, SteeringState> states() {
		JournalFollower follower = this.follower;
		Map<String, SteeringState> states = new TreeMap<>();
		if (follower != null) {
			follower.operations().forEach((id, operation) -> states.put(id, operation.state()));
		}
		return states;
	}

	/** Return one operation's state, without blocking. */
	public SteeringState state(String operation) {
		JournalFollower follower = this.follower;
		SteeredOperation steered = (follower != null) ? follower.operations().get(operation) : null;
		return (steered != null) ? steered.state() : new SteeringState(null, null, null);
	}

	@Override
	public void start() {
		JournalFollower follower = new JournalFollower(openQueues(), this.operations);
		this.follower = follower;
		follower.start(() -> this.indexes.values().removeIf(WaitingIndex::isIdle));
	}

	@Override
	public void stop() {
		JournalFollower follower = this.follower;
		this.follower = null;
		if (follower != null) {
			follower.stop();
		}
		this.indexes.clear();
	}

	@Override
	public boolean isRunning() {
		return this.follower != null;
	}

	@Override
	public int getPhase() {
		return StartupCheck.PHASE + 1;
	}

}
