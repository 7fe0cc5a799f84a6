package io.github.asyncapikafka.stored;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import org.apache.kafka.clients.consumer.ConsumerRecord;

import org.springframework.kafka.support.KafkaHeaders;

/** The listeners of a dump. They note each call, and fail on records that are doomed. */
abstract class StoredListeners {

	private final List<ConsumerRecord<String, String>> records = new CopyOnWriteArrayList<>();

	void handle(ConsumerRecord<String, String> record) {
		this.records.add(record);
		if (record.value().startsWith("doomed")) {
			throw new IllegalStateException("Declined");
		}
	}

	/** Return the value and the attempt of each call for a topic. */
	List<String> calls(String topic) {
		return this.records.stream()
			.filter((record) -> record.topic().equals(topic))
			.map((record) -> record.value() + " #"
					+ ByteBuffer.wrap(record.headers().lastHeader(KafkaHeaders.DELIVERY_ATTEMPT).value()).getInt())
			.toList();
	}

}
