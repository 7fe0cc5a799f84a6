package io.github.asyncapikafka.internal.settle;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.internal.settle.SimulatedTopic.Order;

/**
 * Checks that the records of a key never run in two calls at once, and never out of
 * order. They may repeat, as in 1, 2, 3, 2, 3.
 */
final class KeyWatch {

	private final Map<List<Object>, Order> last = new HashMap<>();

	private final Map<List<Object>, Delivery> running = new HashMap<>();

	void runs(Delivery delivery, List<Delivery> call, SimulatedTopic topic, boolean ordered) {
		Order order = topic.order(delivery);
		if (order.key == 0) {
			return;
		}
		List<Object> key = List.of(order.partition, order.key);
		Delivery other = this.running.put(key, delivery);
		Simulation.check(other == null || call.contains(other) || !other.state().isInCall(),
				() -> order + " ran beside another of its key");
		if (!ordered) {
			return;
		}
		// A batch may have several records of a key, but none behind one that has failed
		List<Order> company = call.subList(0, call.indexOf(delivery))
			.stream()
			.filter((each) -> each.hold == null && !each.hasTrace())
			.map(topic::order)
			.toList();
		Order previous = this.last.put(key, order);
		for (Order earlier : topic.log(order.partition).subList(0, (int) order.offset)) {
			boolean skipped = previous != null && earlier.offset > previous.offset
					&& earlier.kind == SimulatedTopic.Kind.HEALTHY && !earlier.givenUp;
			Simulation.check(
					earlier.key != order.key || earlier.removed
							|| (!skipped && (earlier.finished || earlier.succeeded || company.contains(earlier))),
					() -> order + " overtook " + earlier);
		}
	}

}
