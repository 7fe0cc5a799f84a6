package io.github.asyncapikafka.stored;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import tools.jackson.dataformat.yaml.YAMLMapper;

import org.springframework.core.io.ClassPathResource;

import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What an earlier release left on a broker. Two things cannot be restored as they were: a
 * topic's id, which the broker chooses, and the time, which is moved so that every retry
 * has fallen due and no retention has run out, whatever today's date is. Positions of
 * format 3 have times within their bytes, so a dump with those keeps its time.
 */
record BrokerDump(List<Offset> offsets, List<Topic> topics) {

	private static final Duration AGE = Duration.ofHours(2);

	static BrokerDump read(String resource) throws IOException {
		try (InputStream content = new ClassPathResource(resource).getInputStream()) {
			return new YAMLMapper().readValue(content, BrokerDump.class);
		}
	}

	/**
	 * Start a broker that takes records of any date, and compacts at once, which
	 * restoring a gap relies on.
	 */
	static TestBroker startBroker() {
		return TestBroker.builder()
			.property("log.cleaner.backoff.ms", "50")
			.property("log.retention.ms", "-1")
			.property("log.message.timestamp.after.max.ms", String.valueOf(Long.MAX_VALUE))
			.start();
	}

	void restoreTo(TestBroker broker) throws Exception {
		broker.createTopics(this.topics.stream()
			.map((topic) -> new NewTopic(topic.name(), topic.partitions(), (short) 1))
			.toArray(NewTopic[]::new));
		Map<String, String> ids = new HashMap<>();
		this.topics.forEach((topic) -> ids.put(topic.id(), broker.describe(topic.name()).topicId().toString()));
		boolean keepsTime = this.offsets.stream().anyMatch((offset) -> offset.metadata().contains(" v3="));
		Move move = new Move(ids, keepsTime ? 0
				: System.currentTimeMillis() - AGE.toMillis() - this.topics.get(0).records().get(0).timestamp());
		for (Topic topic : this.topics) {
			topic.restoreTo(broker, move);
		}
		for (Offset offset : this.offsets) {
			broker.admin()
				.alterConsumerGroupOffsets(offset.group(),
						Map.of(new TopicPartition(offset.topic(), offset.partition()),
								new OffsetAndMetadata(offset.offset(), move.metadata(offset.metadata()))))
				.all()
				.get();
		}
	}

	record Offset(String group, String topic, int partition, long offset, String metadata) {
	}

	record Topic(String name, String id, int partitions, Map<String, String> config, List<Entry> records) {

		Topic {
			config = Objects.requireNonNullElse(config, Map.of());
		}

		void restoreTo(TestBroker broker, Move move) throws Exception {
			boolean hasGaps = !this.records.isEmpty()
					&& this.records.get(this.records.size() - 1).offset() >= this.records.size();
			if (hasGaps) {
				broker.configure(this.name, "segment.ms", "1000");
			}

			for (Entry entry : this.records) {
				// A gap is filled with copies of the record after it, which compaction
				// removes
				long offset;
				do {
					offset = broker.producer().send(entry.toRecord(this.name, move)).get().offset();
				}
				while (offset < entry.offset());
			}
			// Only now, since the broker's own time would have replaced the records'
			this.config.forEach((key, value) -> broker.configure(this.name, key, value));
			if (hasGaps) {
				broker.configure(this.name, "min.cleanable.dirty.ratio", "0.0");
			}
			eventually().untilAsserted(() -> assertThat(broker.records(this.name)).extracting(ConsumerRecord::offset)
				.containsExactlyInAnyOrderElementsOf(this.records.stream().map(Entry::offset).toList()));
		}

	}

	record Entry(int partition, long offset, long timestamp, String key, String value, Map<String, String> headers) {

		ProducerRecord<byte[], byte[]> toRecord(String topic, Move move) {
			List<Header> headers = new ArrayList<>();
			this.headers
				.forEach((name, text) -> headers.add(new RecordHeader(name, name.equals("retry_topic-backoff-timestamp")
						? move.time(bytes(text)) : bytes(move.topicIds(text)))));
			return new ProducerRecord<>(topic, this.partition, this.timestamp + move.millis(),
					(this.key != null) ? bytes(this.key) : null, bytes(move.topicIds(this.value)), headers);
		}

		private static byte[] bytes(String text) {
			return text.startsWith("0x") ? HexFormat.of().parseHex(text.substring(2))
					: text.getBytes(StandardCharsets.UTF_8);
		}

	}

	/**
	 * Moves stored data to the new broker's topic ids and to the present.
	 *
	 * @param ids each topic's new id, by its old one
	 * @param millis how much later everything is
	 */
	record Move(Map<String, String> ids, long millis) {

		private static final Pattern TIME = Pattern.compile("(keys|doubt)=(\\w+)/(\\w+)");

		private static final Pattern POSITION = Pattern.compile("v3=(\\S+)\\.\\w+");

		private static final int RADIX = 36;

		String topicIds(String text) {
			String moved = text;
			for (Map.Entry<String, String> id : this.ids.entrySet()) {
				moved = moved.replace(id.getKey(), id.getValue());
			}
			return moved;
		}

		byte[] time(byte[] stored) {
			return new BigInteger(stored).add(BigInteger.valueOf(this.millis)).toByteArray();
		}

		/**
		 * The time of blocked keys is in seconds, and that of a doubt in milliseconds. A
		 * position's checksum covers its topic's id.
		 */
		String metadata(String text) {
			String moved = POSITION.matcher(topicIds(text)).replaceAll((match) -> {
				CRC32C checksum = new CRC32C();
				checksum.update(match.group(1).getBytes(StandardCharsets.UTF_8));
				return "v3=$1." + Long.toString(checksum.getValue(), RADIX);
			});
			return TIME.matcher(moved).replaceAll((match) -> {
				long shift = match.group(1).equals("keys") ? this.millis / 1000 : this.millis;
				return "$1=$2/" + Long.toString(Long.parseLong(match.group(3), RADIX) + shift, RADIX);
			});
		}

	}

}
