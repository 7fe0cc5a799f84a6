package io.github.asyncapikafka.faults;

import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;

import io.github.asyncapikafka.faults.Journal.Result;
import org.apache.kafka.clients.consumer.ConsumerRecord;

import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.support.KafkaHeaders;

/**
 * What the listener of every {@link Mode} does with an order.
 */
final class Billing {

	private final Journal journal;

	/** Sends an order's invoice with a timestamp. */
	private final BiConsumer<ConsumerRecord<byte[], byte[]>, Long> invoices;

	private final boolean ordered;

	Billing(Journal journal, boolean ordered, BiConsumer<ConsumerRecord<byte[], byte[]>, Long> invoices) {
		this.journal = journal;
		this.ordered = ordered;
		this.invoices = invoices;
	}

	void charge(ConsumerRecord<byte[], byte[]> record) {
		begin(List.of(record));
		if (!invoice(record)) {
			throw decline(record);
		}
		end(record, Result.SUCCEEDED);
	}

	/**
	 * Charges all or none, as a bulk insert does. Only every other failure names its
	 * order.
	 */
	void charge(List<ConsumerRecord<byte[], byte[]>> records) {
		begin(records);
		for (int i = 0; i < records.size(); i++) {
			if (!invoice(records.get(i))) {
				throw decline(records, i);
			}
		}
		records.forEach((record) -> end(record, Result.SUCCEEDED));
	}

	private RuntimeException decline(List<ConsumerRecord<byte[], byte[]>> records, int index) {
		ConsumerRecord<byte[], byte[]> declined = records.get(index);
		boolean named = Orders.number(declined.value()) % 2 == 0;
		// In key order, it must not spend an attempt before the earlier ones of its key
		boolean follows = this.ordered && declined.key() != null
				&& records.stream().limit(index).anyMatch((record) -> Arrays.equals(record.key(), declined.key()));
		boolean spendsAttempt = records.size() == 1 || (named && !follows);
		RuntimeException failure = new IllegalStateException("Some order was declined");
		for (ConsumerRecord<byte[], byte[]> record : records) {
			if (record == declined && spendsAttempt) {
				failure = decline(record);
			}
			else if (this.ordered) {
				end(record, Result.UNDONE);
			}
		}
		return named ? new BatchListenerFailedException("An order was declined", failure, declined) : failure;
	}

	private void begin(List<ConsumerRecord<byte[], byte[]>> records) {
		this.journal.begin();
		try {
			Condition.apply(this.journal.directory());
		}
		catch (UncheckedIOException ex) {
			end(records.get(0), Result.UNREACHABLE);
			throw ex;
		}
	}

	/**
	 * Sends the invoice even if the payment fails, so that an abort has work to undo.
	 * @return whether the call is to go on
	 */
	private boolean invoice(ConsumerRecord<byte[], byte[]> record) {
		boolean paid = attempt(record) > Orders.fate(record.value()).ordinal();
		boolean misdated = !paid && Orders.number(record.value()) % 16 == 0
				&& Condition.MISDATING.isOn(this.journal.directory());
		this.invoices.accept(record, Instant.now().plus(Duration.ofDays(misdated ? 1 : 0)).toEpochMilli());
		return paid || misdated;
	}

	private RuntimeException decline(ConsumerRecord<byte[], byte[]> record) {
		end(record, Result.FAILED);
		// The copy must not be made from what the listener was given
		Arrays.fill(record.value(), (byte) 0);
		return new IllegalStateException("The payment was declined");
	}

	private void end(ConsumerRecord<byte[], byte[]> record, Result result) {
		this.journal.end(Orders.number(record.value()), attempt(record), result,
				Orders.digest(record.key(), record.value(), record.headers()));
	}

	private static int attempt(ConsumerRecord<byte[], byte[]> record) {
		return ByteBuffer.wrap(record.headers().lastHeader(KafkaHeaders.DELIVERY_ATTEMPT).value()).getInt();
	}

}
