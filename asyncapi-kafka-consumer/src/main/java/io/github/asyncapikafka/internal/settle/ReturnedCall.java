package io.github.asyncapikafka.internal.settle;

import java.util.List;

/**
 * A call that has succeeded, and waits for the transaction that it shares with others.
 *
 * @param records the records that it finishes
 * @param outputs what it has sent
 * @param at when it returned
 */
public record ReturnedCall(List<Delivery> records, Outputs outputs, long at) {

	/**
	 * Return whether the consumer still has all of its records.
	 */
	boolean isWhole() {
		return count(State.UNCOMMITTED) == this.records.size();
	}

	int count(State state) {
		int count = 0;
		for (Delivery delivery : this.records) {
			count += (delivery.state == state) ? 1 : 0;
		}
		return count;
	}

	/**
	 * What a call has sent, of which settling needs only the size.
	 */
	public interface Outputs {

		long bytes();

	}

}
