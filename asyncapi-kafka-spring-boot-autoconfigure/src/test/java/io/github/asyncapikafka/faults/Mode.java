package io.github.asyncapikafka.faults;

import java.util.List;
import java.util.stream.Stream;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

import org.springframework.kafka.annotation.KafkaListener;

/**
 * A way to write and configure the application's listener. The suite runs once for each.
 */
enum Mode {

	RECORD(RecordListener.class, Promise.AT_LEAST_ONCE, 700),

	BATCH(BatchListener.class, Promise.AT_LEAST_ONCE, 700, Fault.OUTAGE, Fault.REBALANCE),

	TRANSACTIONS(RecordListener.class, Promise.EXACTLY_ONCE, 100, Fault.REBALANCE, Fault.FROZEN_INSTANCE),

	BATCH_TRANSACTIONS(BatchListener.class, Promise.EXACTLY_ONCE, 200, Fault.REBALANCE, Fault.KILL),

	KEY_ORDER(RecordListener.class, Promise.KEY_ORDER, 2000, Fault.REBALANCE, Fault.KILL_WITH_MANY_BLOCKED_KEYS,
			Fault.COMPACTION, Fault.DELETED_RECORDS);

	final Class<?> listener;

	final Promise promise;

	/** The orders of each fault, unless a run asks for more. */
	final int share;

	private final List<Fault> mostTelling;

	Mode(Class<?> listener, Promise promise, int share, Fault... mostTelling) {
		this.listener = listener;
		this.promise = promise;
		this.share = share;
		this.mostTelling = List.of(mostTelling);
	}

	List<Fault> faults() {
		return Stream.of(Fault.values()).filter((fault) -> fault.concerns(this.promise)).toList();
	}

	/** The faults that the build has time for. */
	List<Fault> faultsOfShortRun() {
		if (!this.mostTelling.isEmpty()) {
			return this.mostTelling;
		}
		// Other faults, of this mode or another, include what these do
		List<Fault> covered = List.of(Fault.OUTAGE, Fault.SECOND_INSTANCE, Fault.KILL, Fault.REJECTED_SENDS,
				Fault.GRACEFUL_STOP, Fault.REBALANCE, Fault.REBALANCE_WHILE_SENDS_ARE_REJECTED, Fault.FROZEN_INSTANCE,
				Fault.RETENTION, Fault.DELETED_RECORDS);
		return faults().stream().filter((fault) -> !covered.contains(fault)).toList();
	}

	/** What the audit demands, and the properties that ask the starter for it. */
	enum Promise {

		AT_LEAST_ONCE,

		EXACTLY_ONCE("spring.kafka.producer.transaction-id-prefix=${topic}-${instance}-",
				"spring.kafka.producer.key-serializer=" + ByteArraySerializer.class.getName(),
				"spring.kafka.producer.value-serializer=" + ByteArraySerializer.class.getName(),
				// A dead instance's transaction holds its partitions for this long
				"spring.kafka.producer.properties.transaction.timeout.ms=4000",
				"spring.kafka.producer.properties.linger.ms=0", "spring.kafka.producer.properties.retry.backoff.ms=5",
				// It would log each aborted send
				"logging.level.org.springframework.kafka.support.LoggingProducerListener=off"),

		KEY_ORDER("asyncapi.kafka.defaults.ordering=key", "asyncapi.kafka.defaults.parallelism=8");

		final List<String> properties;

		Promise(String... properties) {
			this.properties = List.of(properties);
		}

	}

	record RecordListener(Billing billing) {

		@KafkaListener(topics = "${topic}", concurrency = "2")
		void bill(ConsumerRecord<byte[], byte[]> record) {
			this.billing.charge(record);
		}

	}

	record BatchListener(Billing billing) {

		@KafkaListener(topics = "${topic}", concurrency = "2", batch = "true")
		void bill(List<ConsumerRecord<byte[], byte[]>> records) {
			this.billing.charge(records);
		}

	}

}
