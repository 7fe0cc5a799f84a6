package io.github.asyncapikafka.container;

import io.github.asyncapikafka.forward.Forwarder;
import io.github.asyncapikafka.settle.Delivery;
import io.github.asyncapikafka.settle.Settlement;

/**
 * Sends the copies of one consumer's failed records, from that consumer's thread.
 */
final class Outbox {

	private final Settlement settlement;

	private final Forwarder.Sender sender;

	private final DeadLetterHandling handling;

	Outbox(Settlement settlement, Forwarder.Sender sender, DeadLetterHandling handling) {
		this.settlement = settlement;
		this.sender = sender;
		this.handling = handling;
	}

	/**
	 * Send what has failed since the last call, without waiting for the broker.
	 */
	void flush() {
		for (Delivery failed = this.settlement.takeFailed(); failed != null; failed = this.settlement.takeFailed()) {
			this.sender.send(this.sender.prepare(failed, this.handling::acknowledged));
		}
	}

}
