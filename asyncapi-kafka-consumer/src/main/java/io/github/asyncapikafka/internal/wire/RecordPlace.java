package io.github.asyncapikafka.internal.wire;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Where a record says that it is. Interceptors may replace a record, but not its place.
 *
 * @param topic its topic
 * @param partition its partition
 * @param offset its offset
 */
public record RecordPlace(String topic, int partition, long offset) {

	public static RecordPlace of(ConsumerRecord<?, ?> record) {
		return new RecordPlace(record.topic(), record.partition(), record.offset());
	}

}
