package io.github.asyncapikafka.internal.settle;

import java.util.HashMap;
import java.util.Map;

/**
 * Key order: a record that fails keeps its key through its retries, and runs again from
 * its own partition.
 */
class KeyOrder extends KeyQueues {

	/** After this many dead letters in a row, a key is taken for hopeless. */
	private static final int HOPELESS = 3;

	/** For each key, its latest record that is uncommitted. */
	private final Map<Integer, Delivery> uncommitted = new HashMap<>();

	KeyOrder(Ledger ledger, Ledgers all) {
		super(ledger, all, all.mode.isParallel() || all.mode.isBatch() || all.mode.sharing() != null);
	}

	@Override
	public void moved(Delivery delivery) {
		if (delivery.state == State.UNCOMMITTED && delivery.keyHash() != 0) {
			this.uncommitted.put(delivery.keyHash(), delivery);
		}
		else if (!this.uncommitted.isEmpty()) {
			this.uncommitted.remove(delivery.keyHash(), delivery);
		}
		if (delivery.outOfTurn && !delivery.state.isInCall()) {
			delivery.outOfTurn = false;
			KeyQueue queue = delivery.queue;
			if (queue != null && --queue.outOfTurn == 0) {
				resumeFirst(queue);
			}
		}
		super.moved(delivery);
	}

	@Override
	public boolean followsUncommitted(Delivery delivery) {
		return this.uncommitted.containsKey(delivery.keyHash());
	}

	@Override
	public void rejoin(Delivery delivery) {
		if (delivery.keyHash() == 0) {
			return;
		}
		joinBatch();
		KeyQueue queue = this.queues.computeIfAbsent(delivery.keyHash(), (hash) -> new KeyQueue());
		queue.members.stream().takeWhile((member) -> member.state.isInCall()).forEach((member) -> {
			member.outOfTurn = true;
			queue.outOfTurn++;
		});
		queue.members.addFirst(delivery);
		queue.blocked |= delivery.hasTrace();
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
