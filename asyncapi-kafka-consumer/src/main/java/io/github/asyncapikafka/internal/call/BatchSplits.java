package io.github.asyncapikafka.internal.call;

import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;

/**
 * Kafka's producer splits a batch that is too large for its topic. But it keeps a tiny
 * record together with one that is too large on its own, and then splits that batch until
 * the transaction times out. Only its count of splits shows this.
 */
final class BatchSplits {

	/** After this many splits with no record stored, splitting is taken not to help. */
	static final int FUTILE = 20;

	private BatchSplits() {
	}

	static double count(Producer<?, ?> producer) {
		return producer.metrics()
			.entrySet()
			.stream()
			.filter((metric) -> metric.getKey().name().equals("batch-split-total"))
			.mapToDouble((metric) -> (Double) metric.getValue().metricValue())
			.sum();
	}

	/**
	 * Return the refusal that the producer should have reported.
	 */
	static RecordBatchTooLargeException refusal() {
		return new RecordBatchTooLargeException("An output is larger than its topic's max.message.bytes");
	}

}
