package io.github.asyncapikafka.faults;

import java.util.List;

import org.apache.kafka.clients.consumer.ConsumerRecord;

import org.springframework.kafka.annotation.KafkaListener;

/**
 * A way to write and configure the application's listener. The suite runs once for each.
 */
enum Mode {

	RECORD(RecordListener.class);

	final Class<?> listener;

	final List<String> properties;

	Mode(Class<?> listener, String... properties) {
		this.listener = listener;
		this.properties = List.of(properties);
	}

	record RecordListener(Billing billing) {

		@KafkaListener(topics = "${topic}", concurrency = "2")
		void bill(ConsumerRecord<byte[], byte[]> record) {
			this.billing.charge(record);
		}

	}

}
