package io.github.asyncapikafka.benchmark;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

import io.github.asyncapikafka.internal.inspection.Deadline;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;

/**
 * A contender that reads one topic and writes another exactly once. All have the same
 * serializers and producer settings, and commit every 100 ms.
 *
 * @param style the starter's listener
 * @param outputs how many records it writes for each that it reads
 * @param batchSize the producer's {@code batch.size}
 * @param parallelism above 1, the starter's calls in key order; Kafka Streams then has a
 * thread for each partition
 */
record Pipeline(Listeners.Style style, int outputs, int batchSize, int parallelism) {

	private static final int COMMIT_MILLIS = 100;

	static String output(Service service) {
		return service.group(service.topics().get(0)) + ".out";
	}

	AutoCloseable start(Brokers brokers, Service service, Workload workload) throws Exception {
		return switch (service.contender()) {
			case STREAMS -> streams(brokers, service, workload);
			case COPY -> loop(brokers, service, workload);
			default -> service.start(brokers.servers, workload, this.style, settings(service.contender()));
		};
	}

	private Map<String, Object> producer() {
		return Map.of("batch.size", this.batchSize, "linger.ms", 5);
	}

	private String[] settings(Contender contender) {
		List<String> settings = new ArrayList<>(List.of("outputs=" + this.outputs,
				"spring.kafka.listener.immediate-stop=true", "spring.kafka.consumer.isolation-level=read_committed"));
		producer().forEach((name, value) -> settings.add("spring.kafka.producer.properties." + name + "=" + value));
		if (contender == Contender.STARTER) {
			settings.add("asyncapi.kafka.defaults.transaction.commit-interval=" + COMMIT_MILLIS + "ms");
		}
		if (this.parallelism > 1) {
			settings.add("asyncapi.kafka.defaults.ordering=key");
			settings.add("asyncapi.kafka.defaults.parallelism=" + this.parallelism);
		}
		return settings.toArray(String[]::new);
	}

	private AutoCloseable streams(Brokers brokers, Service service, Workload workload) {
		String topic = service.topics().get(0);
		StreamsBuilder builder = new StreamsBuilder();
		builder.stream(topic, Consumed.with(Serdes.String(), Serdes.String()))
			.peek((key, value) -> workload.handle(Payloads.id(value)))
			.flatMapValues((value) -> Collections.nCopies(this.outputs, value))
			.to(output(service), Produced.with(Serdes.String(), Serdes.String()));
		Properties settings = new Properties();
		settings.putAll(producer());
		settings.putAll(Map.of("bootstrap.servers", brokers.servers, "application.id", service.group(topic),
				"processing.guarantee", StreamsConfig.EXACTLY_ONCE_V2, "commit.interval.ms", COMMIT_MILLIS,
				"num.stream.threads", (this.parallelism > 1) ? Brokers.PARTITIONS : 1,
				// Or the first thread to join has every partition until its next
				// heartbeat
				"heartbeat.interval.ms", (this.parallelism > 1) ? 100 : 3000,
				// It commits only between two polls' worth of records
				"max.poll.records", (this.parallelism > 1) ? 10 : 1000));
		KafkaStreams streams = new KafkaStreams(builder.build(), settings);
		streams.start();
		return () -> {
			streams.close();
			streams.cleanUp();
		};
	}

	private AutoCloseable loop(Brokers brokers, Service service, Workload workload) {
		AtomicBoolean stopping = new AtomicBoolean();
		CompletableFuture<Void> running = CompletableFuture.runAsync(() -> copy(brokers, service, workload, stopping),
				(task) -> new Thread(task).start());
		return () -> {
			stopping.set(true);
			running.join();
		};
	}

	private void copy(Brokers brokers, Service service, Workload workload, AtomicBoolean stopping) {
		String topic = service.topics().get(0);
		String output = output(service);
		Map<String, Object> settings = new HashMap<>(producer());
		settings.putAll(Map.of("bootstrap.servers", brokers.servers, "transactional.id", service.run()));
		try (Consumer<String, String> consumer = new KafkaConsumer<>(
				Map.of("bootstrap.servers", brokers.servers, "group.id", service.group(topic), "enable.auto.commit",
						false, "auto.offset.reset", "earliest", "isolation.level", "read_committed"),
				new StringDeserializer(), new StringDeserializer());
				Producer<String, String> producer = new KafkaProducer<>(settings, new StringSerializer(),
						new StringSerializer())) {
			producer.initTransactions();
			consumer.subscribe(List.of(topic));
			while (!stopping.get()) {
				Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
				producer.beginTransaction();
				for (Deadline commit = Deadline.in(Duration.ofMillis(COMMIT_MILLIS)); !commit.hasPassed();) {
					ConsumerRecords<String, String> records = consumer
						.poll(Duration.ofMillis(commit.remainingMillis()));
					for (ConsumerRecord<String, String> record : records) {
						workload.handle(Payloads.id(record.value()));
						for (int i = 0; i < this.outputs; i++) {
							producer.send(new ProducerRecord<>(output, record.key(), record.value()));
						}
					}
					offsets.putAll(records.nextOffsets());
				}
				producer.flush();
				producer.sendOffsetsToTransaction(offsets, consumer.groupMetadata());
				producer.commitTransaction();
			}
		}
	}

}
