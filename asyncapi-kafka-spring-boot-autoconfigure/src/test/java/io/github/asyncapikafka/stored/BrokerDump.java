package io.github.asyncapikafka.stored;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import tools.jackson.dataformat.yaml.YAMLMapper;

import org.springframework.core.io.ClassPathResource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What an earlier release left on a broker. Two things cannot be restored as they were: a
 * topic's id, which the broker chooses, and the time, which is moved so that every retry
 * has fallen due and no retention has run out, whatever today's date is.
 */
record BrokerDump(List<Offset> offsets, List<Topic> topics) {

	private static final Duration AGE = Duration.ofHours(2);

	static BrokerDump read(String resource) throws IOException {
		try (InputStream content = new ClassPathResource(resource).getInputStream()) {
			return new YAMLMapper().readValue(content, BrokerDump.class);
		}
	}

	void restoreTo(TestBroker broker) throws Exception {
		long shift = System.currentTimeMillis() - AGE.toMillis() - this.topics.get(0).records().get(0).timestamp();
		for (Topic topic : this.topics) {
			broker.createTopic(topic.name(), topic.partitions());
			for (Entry entry : topic.records()) {
				assertThat(broker.producer().send(entry.toRecord(topic.name(), shift)).get().offset())
					.isEqualTo(entry.offset());
			}
		}
		for (Offset offset : this.offsets) {
			String metadata = offset.metadata();
			for (Topic topic : this.topics) {
				metadata = metadata.replace(topic.id(), broker.describe(topic.name()).topicId().toString());
			}
			broker.admin()
				.alterConsumerGroupOffsets(offset.group(),
						Map.of(new TopicPartition(offset.topic(), offset.partition()),
								new OffsetAndMetadata(offset.offset(), metadata)))
				.all()
				.get();
		}
	}

	private static byte[] bytes(String text) {
		return text.startsWith("0x") ? HexFormat.of().parseHex(text.substring(2))
				: text.getBytes(StandardCharsets.UTF_8);
	}

	record Offset(String group, String topic, int partition, long offset, String metadata) {
	}

	record Topic(String name, String id, int partitions, List<Entry> records) {
	}

	record Entry(int partition, long offset, long timestamp, String key, String value, Map<String, String> headers) {

		ProducerRecord<byte[], byte[]> toRecord(String topic, long shift) {
			List<Header> headers = new ArrayList<>();
			this.headers
				.forEach((name, text) -> headers.add(new RecordHeader(name, name.equals("retry_topic-backoff-timestamp")
						? new BigInteger(bytes(text)).add(BigInteger.valueOf(shift)).toByteArray() : bytes(text))));
			return new ProducerRecord<>(topic, this.partition, this.timestamp + shift, bytes(this.key),
					bytes(this.value), headers);
		}

	}

}
