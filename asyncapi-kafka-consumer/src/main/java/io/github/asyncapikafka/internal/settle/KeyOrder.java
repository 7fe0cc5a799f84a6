package io.github.asyncapikafka.internal.settle;

import java.util.HashMap;
import java.util.Map;

/**
 * Key order: a record that fails keeps its key through its retries, and runs again from
 * its own partition.
 */
final class KeyOrder extends KeyQueues {

	/** After this many dead letters in a row, a key is taken for hopeless. */
	private static final int HOPELESS = 3;

	/**
	 * For each key, its latest record that is uncommitted, or is in a call out of turn.
	 */
	private final Map<Integer, Delivery> undecided = new HashMap<>();

	KeyOrder(Ledger ledger, Ledgers all) {
		super(ledger, all, all.mode.isParallel() || all.mode.isBatch() || all.mode.sharing() != null);
	}

	@Override
	public void moved(Delivery delivery) {
		if (delivery.state == State.UNCOMMITTED && delivery.keyHash() != 0) {
			this.undecided.put(delivery.keyHash(), delivery);
		}
		else if (!this.undecided.isEmpty() && !(delivery.outOfTurn && delivery.state.isInCall())) {
			this.undecided.remove(delivery.keyHash(), delivery);
		}
		super.moved(delivery);
	}

	@Override
	public boolean hasUndecidedCall(Delivery delivery) {
		return this.undecided.containsKey(delivery.keyHash());
	}

	@Override
	public void rejoin(Delivery delivery) {
		if (delivery.keyHash() == 0) {
			return;
		}
		KeyQueue queue = this.queues.computeIfAbsent(delivery.keyHash(), (hash) -> new KeyQueue());
		queue.members.stream().takeWhile((member) -> member.state.isInCall()).forEach((member) -> {
			member.outOfTurn = true;
			this.undecided.put(member.keyHash(), member);
		});
		queue.members.addFirst(delivery);
		delivery.queue = queue;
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
	public boolean keepsKeyOrder() {
		return true;
	}

}
