package io.github.asyncapikafka.deadletter;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;

import io.github.asyncapikafka.binding.ListenerBindings;
import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Topology;
import org.apache.kafka.common.KafkaException;

/**
 * The queues of a running application, and the means to work on them.
 */
final class Queues {

	final BacklogCounter counter;

	final CursorStore cursors = new CursorStore();

	final ListenerBindings bindings;

	private final List<Binding> bound;

	private final Map<String, OperationQueue> byOperation;

	private final Supplier<Map<String, Object>> defaultConnection;

	Queues(Topology topology, ListenerBindings bindings, ClusterAdmin admin,
			Supplier<Map<String, Object>> defaultConnection) {
		this.bound = bindings.all();
		this.byOperation = OperationQueue.byOperation(topology, this.bound);
		this.counter = new BacklogCounter(all(), admin);
		this.bindings = bindings;
		this.defaultConnection = defaultConnection;
	}

	/**
	 * Return whether listeners have come or gone since.
	 */
	boolean isOutdated() {
		return !this.bound.equals(this.bindings.all());
	}

	Collection<OperationQueue> all() {
		return this.byOperation.values();
	}

	OperationQueue get(String operation) {
		OperationQueue queue = this.byOperation.get(operation);
		if (queue == null) {
			throw new DeadLetterException(DeadLetterException.Reason.UNKNOWN_OPERATION,
					"No operation '%s' has a DLQ and a consumer group. Those that do are %s.".formatted(operation,
							this.byOperation.keySet()));
		}
		return queue;
	}

	Readers readers() {
		return new Readers((queue) -> (queue.binding() != null) ? this.bindings.consumerProperties(queue.binding())
				: this.defaultConnection.get());
	}

	<T> T read(OperationQueue queue, BiFunction<BacklogCounter.Pending, Readers, T> work) {
		try (Readers readers = readers()) {
			return work.apply(this.counter.count(queue, readers), readers);
		}
		catch (KafkaException ex) {
			throw DeadLetterException.unavailable(queue, ex);
		}
	}

}
