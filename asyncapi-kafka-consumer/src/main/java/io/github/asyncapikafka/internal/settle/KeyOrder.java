package io.github.asyncapikafka.internal.settle;

/**
 * Key order: a record that fails keeps its key through its retries, and runs again from
 * its own partition.
 */
final class KeyOrder extends KeyQueues {

	/** After this many dead letters in a row, a key is taken for hopeless. */
	private static final int HOPELESS = 3;

	KeyOrder(Ledger ledger, Ledgers all) {
		super(ledger, all, all.mode.isParallel() || all.mode.isBatch());
	}

	@Override
	public State afterFailure(Delivery delivery) {
		KeyQueue queue = delivery.queue;
		if (queue != null && queue.deadLetters >= HOPELESS && delivery.joined > 0 && delivery.attempt.number() == 1) {
			// Its waiting counts against its delays, or the key would fall ever further
			// behind
			delivery.credit = Math.max(0, delivery.since - delivery.joined);
		}
		return (delivery.delay >= 0 && delivery.keyHash() != 0) ? State.PARKING : State.FORWARDING;
	}

	@Override
	boolean keepsKeyOrder() {
		return true;
	}

}
