package io.github.asyncapikafka.benchmark;

/**
 * A way to handle failed records.
 */
enum Contender {

	/** This starter with default settings. */
	STARTER,

	/** {@code @RetryableTopic}, given only the attempts, delays and topics. */
	DEFAULTS,

	/** The same without seeks after an error, lingering or partition checks. */
	TUNED,

	/**
	 * Spring Kafka's error handler, or after-rollback processor, with a dead-letter
	 * recoverer.
	 */
	RECOVERER,

	/** Its error handler, which tries a record again in place every second. */
	BLOCKING,

	/** Confluent's parallel consumer, in key order. */
	PARALLEL_CONSUMER,

	/** Kafka Streams with {@code exactly_once_v2}. */
	STREAMS,

	/** This starter with a transaction for each call. */
	EACH_CALL,

	/** A listener with no error topics. */
	PLAIN,

	/** A consumer that copies every record to a producer and calls no listener. */
	COPY;

	boolean usesTheStarter() {
		return this == STARTER || this == EACH_CALL;
	}

	boolean isStock() {
		return this == DEFAULTS || this == TUNED;
	}

}
