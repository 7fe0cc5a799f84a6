package io.github.asyncapikafka.retry;

import java.nio.ByteBuffer;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * One record on its way through a listener.
 *
 * @param wire the record as it was fetched
 * @param hop where in its chain it is
 * @param previousEnd the offset after the record that was delivered before it
 * @param ledger its partition's ledger
 * @param sender sends its next copy
 */
record Delivery(ConsumerRecord<ByteBuffer, ByteBuffer> wire, Hop hop, long previousEnd, PartitionLedger ledger,
		Forwarder.Sender sender) {

	/**
	 * Send the record to its next topic, and hold commits until it is there.
	 */
	void forward(Exception exception) {
		if (!this.ledger.isReleased()) {
			this.ledger.add(this.previousEnd, this.wire.offset(), this.sender.send(this.wire, this.hop, exception));
		}
	}

}
