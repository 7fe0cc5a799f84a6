package io.github.asyncapikafka.internal.call;

import java.util.function.BiConsumer;

import io.github.asyncapikafka.internal.forward.Forward;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.Settlement;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Sends the copies of one consumer's failed records.
 */
class Outbox {

	private final Settlement settlement;

	private final Forwarder.Sender sender;

	private final DeadLetterHandling handling;

	private final BiConsumer<Forward, @Nullable RecordMetadata> onAcknowledged;

	Outbox(Settlement settlement, Forwarder.Sender sender, DeadLetterHandling handling,
			BiConsumer<Forward, @Nullable RecordMetadata> onAcknowledged) {
		this.settlement = settlement;
		this.sender = sender;
		this.handling = handling;
		this.onAcknowledged = onAcknowledged;
	}

	/**
	 * Take on what has failed since the last call, without waiting for the broker.
	 */
	final void collect() {
		for (Delivery failed = this.settlement.takeFailed(); failed != null; failed = this.settlement.takeFailed()) {
			Forward forward = this.sender.prepare(failed, this.onAcknowledged);
			this.handling.mark(forward);
			send(forward);
		}
	}

	void send(Forward forward) {
		this.sender.send(forward);
	}

	/**
	 * Do what is left to the consumer's thread.
	 * @param urgent whether nothing is to wait for further copies
	 * @return when there is more to do
	 */
	long flush(boolean urgent) {
		collect();
		return Long.MAX_VALUE;
	}

	@Nullable String problem() {
		return null;
	}

	void close() {
	}

}
