package io.github.asyncapikafka.internal.settle;

/**
 * Key order: a record that fails keeps its key through its retries, and runs again from
 * its own partition.
 */
final class KeyOrder extends KeyQueues {

	KeyOrder(Ledger ledger, Ledgers all) {
		super(ledger, all);
	}

	@Override
	public State afterFailure(Delivery delivery, Verdict verdict) {
		KeyQueue queue = delivery.queue;
		if (queue != null && queue.blockedSince > 0 && delivery.joined > 0 && delivery.attempt.number() == 1) {
			// The time that it has waited behind a retry counts against its own delays
			delivery.credit = Math.max(0, delivery.since - Math.max(delivery.joined, queue.blockedSince));
		}
		return (verdict.retryable() && !delivery.attempt.isLastAttempt() && delivery.keyHash() != 0) ? State.PARKING
				: State.FORWARDING;
	}

	@Override
	boolean holdsKeyUntilForwarded() {
		return true;
	}

}
