package io.github.asyncapikafka.benchmark;

import java.nio.charset.StandardCharsets;
import java.util.List;

import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * How a backlog of 1 KB records is spread. Ids go round the partitions, and round the
 * keys.
 *
 * @param records how many there are
 * @param partitions the topic's partitions
 * @param keys how many keys there are, which is a multiple of the partitions, or 0 for
 * none
 */
record Keys(int records, int partitions, int keys) {

	static final Keys USUAL = new Keys(600_000, Brokers.PARTITIONS, 10_002);

	String write(Brokers brokers) throws Exception {
		String topic = TestBroker.uniqueName("orders");
		brokers.create(List.of(topic), this.partitions);
		try (Producer<byte[], byte[]> producer = brokers.producer()) {
			for (int id = 0; id < this.records; id++) {
				producer.send(record(topic, id % this.partitions,
						(this.keys > 0) ? String.valueOf(id % this.keys) : null, id));
			}
		}
		return topic;
	}

	static ProducerRecord<byte[], byte[]> record(String topic, int partition, @Nullable String key, int id) {
		return new ProducerRecord<>(topic, partition, (key != null) ? key.getBytes(StandardCharsets.UTF_8) : null,
				Payloads.value(id, 1024));
	}

}
