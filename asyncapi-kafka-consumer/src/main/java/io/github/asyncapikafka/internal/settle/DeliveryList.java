package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * A queue that is linked through its records, so that any of them leaves it in constant
 * time. A record is in at most one.
 */
final class DeliveryList {

	private @Nullable Delivery first;

	private @Nullable Delivery last;

	private int size;

	void add(Delivery delivery, boolean atFront) {
		Delivery after = atFront ? this.first : null;
		link(atFront ? null : this.last, delivery);
		link(delivery, after);
		this.size++;
	}

	void remove(Delivery delivery) {
		link(delivery.previous, delivery.next);
		delivery.previous = null;
		delivery.next = null;
		this.size--;
	}

	private void link(@Nullable Delivery earlier, @Nullable Delivery later) {
		if (earlier != null) {
			earlier.next = later;
		}
		else {
			this.first = later;
		}
		if (later != null) {
			later.previous = earlier;
		}
		else {
			this.last = earlier;
		}
	}

	void moveToFront(Delivery delivery) {
		remove(delivery);
		add(delivery, true);
	}

	@Nullable Delivery first() {
		return this.first;
	}

	@Nullable Delivery last() {
		return this.last;
	}

	int size() {
		return this.size;
	}

	/**
	 * Return a copy of the records, the last first.
	 */
	List<Delivery> reversed() {
		List<Delivery> reversed = new ArrayList<>(this.size);
		for (Delivery each = this.last; each != null; each = each.previous) {
			reversed.add(each);
		}
		return reversed;
	}

}
