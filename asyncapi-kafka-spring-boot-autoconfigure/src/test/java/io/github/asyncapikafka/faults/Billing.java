package io.github.asyncapikafka.faults;

import java.nio.ByteBuffer;
import java.util.Arrays;

import org.apache.kafka.clients.consumer.ConsumerRecord;

import org.springframework.kafka.support.KafkaHeaders;

/**
 * What the listener of every {@link Mode} does with an order.
 */
final class Billing {

	private final Journal journal;

	Billing(Journal journal) {
		this.journal = journal;
	}

	void charge(ConsumerRecord<byte[], byte[]> record) {
		Condition.apply(this.journal.directory());
		byte[] order = record.value();
		int attempt = ByteBuffer.wrap(record.headers().lastHeader(KafkaHeaders.DELIVERY_ATTEMPT).value()).getInt();
		boolean succeeds = attempt > Orders.fate(order).ordinal();
		this.journal.append(new Journal.Call(Orders.number(order), attempt, succeeds,
				Orders.digest(record.key(), order, record.headers())));
		if (!succeeds) {
			// The copy must not be made from what the listener was given
			Arrays.fill(order, (byte) 0);
			throw new IllegalStateException("The payment was declined");
		}
	}

}
