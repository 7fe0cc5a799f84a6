package io.github.asyncapikafka.benchmark;

import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

import static org.awaitility.Awaitility.await;

/**
 * A cluster in its own process, and the records to read from it.
 */
final class Brokers implements AutoCloseable {

	static final int PARTITIONS = 3;

	final Jvm process;

	final String servers;

	final Admin admin;

	private final Map<List<Integer>, String> backlogs = new HashMap<>();

	Brokers(int count) throws IOException {
		this.process = new Jvm(List.of("-Xmx2g", "-XX:+UseParallelGC"), TestBroker.class, String.valueOf(count),
				"log.segment.delete.delay.ms=0", "broker.session.timeout.ms=60000");
		this.servers = this.process.read("bootstrap.servers");
		this.process.discardOutput();
		this.admin = Admin.create(Map.of("bootstrap.servers", this.servers));
	}

	void create(Collection<String> topics, int partitions) throws Exception {
		this.admin.createTopics(
				topics.stream().map((topic) -> new NewTopic(topic, Optional.of(partitions), Optional.empty())).toList())
			.all()
			.get();
		await().ignoreExceptions().atMost(Duration.ofMinutes(1)).until(() -> size(topics, partitions) == 0);
	}

	/** Return a topic that holds the first records of {@link Payloads}. */
	String backlog(int count, int bytes) throws Exception {
		String topic = this.backlogs.get(List.of(count, bytes));
		if (topic == null) {
			topic = TestBroker.uniqueName("orders");
			create(List.of(topic), PARTITIONS);
			try (Producer<byte[], byte[]> producer = producer()) {
				for (int id = 0; id < count; id++) {
					producer.send(Payloads.record(topic, id, bytes));
				}
			}
			if (size(List.of(topic), PARTITIONS) != count) {
				throw new IllegalStateException("The backlog is incomplete");
			}
			this.backlogs.put(List.of(count, bytes), topic);
		}
		return topic;
	}

	long size(Collection<String> topics, int partitions) throws Exception {
		Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
		topics.forEach((topic) -> partitions(topic, partitions)
			.forEach((partition) -> ends.put(partition, OffsetSpec.latest())));
		return this.admin.listOffsets(ends).all().get().values().stream().mapToLong((end) -> end.offset()).sum();
	}

	/**
	 * Return the size of a topic on the first broker, which is 0 if it does not exist.
	 */
	long bytes(String topic) throws Exception {
		int broker = this.admin.describeCluster().nodes().get().iterator().next().id();
		return this.admin.describeLogDirs(List.of(broker))
			.descriptions()
			.get(broker)
			.get()
			.values()
			.stream()
			.flatMap((directory) -> directory.replicaInfos().entrySet().stream())
			.filter((replica) -> replica.getKey().topic().equals(topic))
			.mapToLong((replica) -> replica.getValue().size())
			.sum();
	}

	static long committed(Admin admin, String group) throws Exception {
		return admin.listConsumerGroupOffsets(group)
			.partitionsToOffsetAndMetadata()
			.get()
			.values()
			.stream()
			.mapToLong(OffsetAndMetadata::offset)
			.sum();
	}

	static List<TopicPartition> partitions(String topic, int count) {
		return IntStream.range(0, count).mapToObj((partition) -> new TopicPartition(topic, partition)).toList();
	}

	Producer<byte[], byte[]> producer() {
		return new KafkaProducer<>(Map.of("bootstrap.servers", this.servers, "batch.size", 65536),
				new ByteArraySerializer(), new ByteArraySerializer());
	}

	Consumer<byte[], byte[]> consumer(String topic, String group) {
		Consumer<byte[], byte[]> consumer = new KafkaConsumer<>(
				Map.of("bootstrap.servers", this.servers, "group.id", group, "enable.auto.commit", false,
						"auto.offset.reset", "earliest", "fetch.max.wait.ms", 50),
				new ByteArrayDeserializer(), new ByteArrayDeserializer());
		consumer.assign(partitions(topic, PARTITIONS));
		return consumer;
	}

	@Override
	public void close() throws IOException {
		this.admin.close(Duration.ZERO);
		this.process.close();
	}

}
