package io.github.asyncapikafka.internal.settle;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.internal.settle.SimulatedTopic.Order;

/**
 * Checks that the records of a key never run at once, and never out of order. They may
 * repeat, as in 1, 2, 3, 2, 3.
 */
final class KeyWatch {

	private final Map<List<Object>, Order> last = new HashMap<>();

	private final Map<List<Object>, Delivery> running = new HashMap<>();

	void runs(Delivery delivery, Order order, List<Order> log, boolean ordered) {
		if (order.key == 0) {
			return;
		}
		List<Object> key = List.of(order.partition, order.key);
		Delivery other = this.running.put(key, delivery);
		Simulation.check(other == null || other == delivery || !other.state().isInCall(),
				() -> order + " ran beside another of its key");
		Order previous = this.last.put(key, order);
		for (Order earlier : log.subList(0, (int) order.offset)) {
			boolean skipped = previous != null && earlier.offset > previous.offset
					&& earlier.kind == SimulatedTopic.Kind.HEALTHY;
			Simulation.check(
					!ordered || earlier.key != order.key || earlier.removed
							|| (!skipped && (earlier.finished || earlier.succeeded)),
					() -> order + " overtook " + earlier);
		}
	}

}
