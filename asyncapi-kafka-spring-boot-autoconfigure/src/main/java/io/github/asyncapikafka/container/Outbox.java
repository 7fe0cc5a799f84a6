package io.github.asyncapikafka.container;

import io.github.asyncapikafka.consumer.PollLoop;
import io.github.asyncapikafka.forward.Forward;
import io.github.asyncapikafka.forward.Forwarder;
import io.github.asyncapikafka.settle.Delivery;
import io.github.asyncapikafka.settle.Settlement;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Sends the copies of one consumer's failed records, from that consumer's thread.
 */
final class Outbox {

	private final PollLoop loop;

	private final Forwarder.Sender sender;

	Outbox(PollLoop loop, Forwarder.Sender sender) {
		this.loop = loop;
		this.sender = sender;
	}

	/**
	 * Send what has failed since the last call, without waiting for the broker.
	 * @return when this needs to be called again
	 */
	long flush() {
		Settlement settlement = this.loop.settlement();
		for (Delivery failed = settlement.takeFailed(); failed != null; failed = settlement.takeFailed()) {
			this.sender.send(this.sender.prepare(failed, this::acknowledged));
		}
		return Long.MAX_VALUE;
	}

	private void acknowledged(Forward forward, @Nullable RecordMetadata metadata) {
		this.loop.settlement().forwarded(forward.delivery());
		this.loop.signal();
	}

}
