package io.github.asyncapikafka.faults;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

import org.springframework.kafka.annotation.KafkaListener;

/**
 * A way to write and configure the application's listener.
 */
enum Mode {

	RECORD(RecordListener.class, Promise.AT_LEAST_ONCE, Speed.USUAL, 700),

	BATCH(BatchListener.class, Promise.AT_LEAST_ONCE, Speed.USUAL, 700, Fault.OUTAGE, Fault.REBALANCE),

	PARALLEL(RecordListener.class, Promise.AT_LEAST_ONCE, Speed.PARALLEL, 700, Fault.OUTAGE, Fault.REBALANCE,
			Fault.KILL_WHILE_SENDS_ARE_REJECTED),

	KEY_ORDER(RecordListener.class, Promise.KEY_ORDER, Speed.PARALLEL, 2000, Fault.REBALANCE,
			Fault.KILL_WITH_MANY_BLOCKED_KEYS, Fault.COMPACTION, Fault.DELETED_RECORDS),

	BATCH_KEY_ORDER(BatchListener.class, Promise.KEY_ORDER, Speed.USUAL, 700, Fault.OUTAGE, Fault.REBALANCE,
			Fault.KILL_WHILE_SENDS_ARE_REJECTED),

	TRANSACTIONS(RecordListener.class, Promise.EXACTLY_ONCE, Speed.USUAL, 100, Fault.REBALANCE, Fault.FROZEN_INSTANCE),

	BATCH_TRANSACTIONS(BatchListener.class, Promise.EXACTLY_ONCE, Speed.USUAL, 200, Fault.REBALANCE, Fault.KILL),

	ORDERED_TRANSACTIONS(RecordListener.class, Promise.EXACTLY_ONCE_IN_ORDER, Speed.USUAL, 150, Fault.OUTAGE,
			Fault.LOST_ANSWERS, Fault.REFUSED_OUTPUTS, Fault.KILL_WHILE_SENDS_ARE_REJECTED),

	ORDERED_BATCH_TRANSACTIONS(BatchListener.class, Promise.EXACTLY_ONCE_IN_ORDER, Speed.USUAL, 200, Fault.OUTAGE,
			Fault.LOST_ANSWERS, Fault.REFUSED_OUTPUTS, Fault.KILL_WHILE_SENDS_ARE_REJECTED),

	SHARED_TRANSACTIONS(RecordListener.class, Promise.EXACTLY_ONCE, Speed.PARALLEL_IN_SHARED_TRANSACTIONS, 700,
			Fault.OUTAGE, Fault.LOST_ANSWERS, Fault.REFUSED_OUTPUTS, Fault.REBALANCE,
			Fault.KILL_WHILE_SENDS_ARE_REJECTED),

	ORDERED_SHARED_TRANSACTIONS(RecordListener.class, Promise.EXACTLY_ONCE_IN_ORDER,
			Speed.PARALLEL_IN_SHARED_TRANSACTIONS, 500, Fault.OUTAGE_WITH_REBALANCE, Fault.LOST_ANSWERS,
			Fault.REJECTED_SENDS),

	ORDERED_SHARED_BATCH_TRANSACTIONS(BatchListener.class, Promise.EXACTLY_ONCE_IN_ORDER, Speed.SHARED_TRANSACTIONS,
			300, Fault.OUTAGE_WITH_REBALANCE, Fault.LOST_ANSWERS, Fault.REFUSED_OUTPUTS,
			Fault.KILL_WHILE_SENDS_ARE_REJECTED);

	/** The modes that the build has time for. */
	static final List<Mode> OF_SHORT_RUN = List.of(RECORD, BATCH, KEY_ORDER, TRANSACTIONS, BATCH_TRANSACTIONS,
			ORDERED_SHARED_TRANSACTIONS);

	final Class<?> listener;

	final Promise promise;

	/** The orders of each fault, unless a run asks for more. */
	final int share;

	private final Speed speed;

	private final List<Fault> mostTelling;

	Mode(Class<?> listener, Promise promise, Speed speed, int share, Fault... mostTelling) {
		this.listener = listener;
		this.promise = promise;
		this.speed = speed;
		this.share = share;
		this.mostTelling = List.of(mostTelling);
	}

	/** The properties that ask the starter for this mode. */
	List<String> properties() {
		List<String> properties = new ArrayList<>(this.speed.properties);
		if (this.promise.keepsOrder()) {
			properties.add("asyncapi.kafka.defaults.ordering=key");
		}
		if (this.promise.isExactlyOnce()) {
			properties.addAll(List.of("spring.kafka.producer.transaction-id-prefix=${topic}-${instance}-",
					"spring.kafka.producer.key-serializer=" + ByteArraySerializer.class.getName(),
					"spring.kafka.producer.value-serializer=" + ByteArraySerializer.class.getName(),
					// A dead instance's transaction holds its partitions for this long
					"spring.kafka.producer.properties.transaction.timeout.ms=4000",
					"spring.kafka.producer.properties.linger.ms=0",
					"spring.kafka.producer.properties.retry.backoff.ms=5",
					// It would log each aborted send
					"logging.level.org.springframework.kafka.support.LoggingProducerListener=off"));
		}
		return properties;
	}

	List<Fault> faults() {
		return Stream.of(Fault.values()).filter((fault) -> fault.concerns(this.promise)).toList();
	}

	/** The faults of a run that asks for no others. */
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

	/** What the audit demands. */
	enum Promise {

		AT_LEAST_ONCE, EXACTLY_ONCE, KEY_ORDER, EXACTLY_ONCE_IN_ORDER;

		boolean isExactlyOnce() {
			return this == EXACTLY_ONCE || this == EXACTLY_ONCE_IN_ORDER;
		}

		boolean keepsOrder() {
			return this == KEY_ORDER || this == EXACTLY_ONCE_IN_ORDER;
		}

	}

	/** Settings that make a listener faster, and must change none of its results. */
	private enum Speed {

		USUAL,

		PARALLEL("asyncapi.kafka.defaults.parallelism=8"),

		SHARED_TRANSACTIONS("asyncapi.kafka.defaults.transaction.commit-interval=100ms"),

		PARALLEL_IN_SHARED_TRANSACTIONS("asyncapi.kafka.defaults.parallelism=8",
				"asyncapi.kafka.defaults.transaction.commit-interval=100ms");

		final List<String> properties;

		Speed(String... properties) {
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
