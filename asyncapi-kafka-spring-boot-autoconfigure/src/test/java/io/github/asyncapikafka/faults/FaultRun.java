package io.github.asyncapikafka.faults;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.awaitility.core.ConditionFactory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * Produces orders to a running application, and strikes while they flow.
 */
final class FaultRun implements AutoCloseable {

	private static final Duration TRAFFIC = Duration.ofSeconds(3);

	private static final String MAX_SIZE = "2000000";

	private final List<ConsumerRecord<byte[], byte[]>> deadLetters = new ArrayList<>();

	private final TestBroker broker;

	private final Orders orders;

	private final ApplicationProcess application;

	private int produced;

	FaultRun(TestBroker broker, Orders orders, String... arguments) throws IOException {
		this.broker = broker;
		this.orders = orders;
		broker.createTopic(orders.topic(), Orders.PARTITIONS);
		orders.errorTopics().forEach(this::createErrorTopic);
		this.application = new ApplicationProcess(broker, orders, arguments);
	}

	/** Produces some orders, and waits until the application has dealt with them. */
	void flow(int count) {
		produce(count).join();
		awaitDrained();
	}

	/** Produces some orders, during which a fault comes and goes. */
	void suffer(Fault fault, int count) throws Exception {
		if (fault == Fault.DELETED_DLQ) {
			// The dead letters that the deletion destroys were not lost by the starter
			awaitDrained();
			this.deadLetters.addAll(this.broker.records(this.orders.dlq()));
			this.broker.deleteTopic(this.orders.dlq());
		}
		long failedForwards = this.application.failedForwards();
		CompletableFuture<Void> traffic = produce(count - count / 2);
		awaitProgress();
		traffic = traffic.thenCompose((done) -> produce(count / 2));
		switch (fault) {
			case KILL -> {
				this.application.kill();
				this.application.start();
			}
			case KILL_WHILE_SENDS_ARE_REJECTED -> {
				rejectSends(traffic, failedForwards);
				this.application.kill();
				limitSize(MAX_SIZE);
				this.application.start();
			}
			case REJECTED_SENDS -> {
				rejectSends(traffic, failedForwards);
				limitSize(MAX_SIZE);
			}
			case REBALANCE -> visitGroups();
			case REBALANCE_WHILE_SENDS_ARE_REJECTED -> {
				rejectSends(traffic, failedForwards);
				visitGroups();
				limitSize(MAX_SIZE);
			}
			case COORDINATOR_RESTART -> {
				int node = leader("__consumer_offsets");
				this.broker.stop(node);
				this.broker.start(node);
			}
			case LEADER_LOSS -> {
				int node = leader(this.orders.dlq());
				this.broker.stop(node);
				patiently().until(() -> leader(this.orders.dlq()) != node);
				this.broker.start(node);
			}
			case DELETED_DLQ -> {
				traffic.join();
				createErrorTopic(this.orders.dlq());
			}
		}
		traffic.join();
		awaitReplicas();
		// So that the next fault meets an application that is at work again
		awaitCommitted(this.orders.group(), List.of(this.orders.topic()));
	}

	Audit audit() throws IOException {
		awaitDrained();
		this.deadLetters.addAll(this.broker.records(this.orders.dlq()));
		return Audit.of(this.orders, this.produced, this.application.journal(), this.deadLetters);
	}

	private CompletableFuture<Void> produce(int count) {
		return CompletableFuture.runAsync(() -> {
			List<Future<RecordMetadata>> sends = new ArrayList<>();
			long start = System.nanoTime();
			for (int i = 0; i < count; i++) {
				LockSupport.parkNanos(start + TRAFFIC.toNanos() / 2 * i / count - System.nanoTime());
				sends.add(this.broker.producer().send(this.orders.get(this.produced++)));
			}
			sends.forEach((send) -> assertThat(send).succeedsWithin(Duration.ofMinutes(3)));
		}, (task) -> new Thread(task, "orders").start());
	}

	private void awaitProgress() {
		long before = this.application.journalSize();
		patiently().pollInterval(Duration.ofMillis(20)).until(() -> this.application.journalSize() > before);
	}

	private void rejectSends(CompletableFuture<Void> traffic, long failedForwards) {
		limitSize("10");
		traffic.join();
		patiently().until(() -> this.application.failedForwards() > failedForwards);
	}

	private void limitSize(String bytes) {
		this.orders.errorTopics().forEach((topic) -> this.broker.configure(topic, "max.message.bytes", bytes));
	}

	/** Joins both groups, takes partitions from the application and gives them back. */
	private void visitGroups() {
		visit(this.orders.group(), List.of(this.orders.topic()));
		visit(this.orders.retryGroup(), this.orders.retryTopics());
	}

	private void visit(String group, List<String> topics) {
		Map<String, Object> properties = this.broker.clientProperties();
		properties.putAll(Map.of("group.id", group, "enable.auto.commit", false));
		try (var visitor = new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
			visitor.subscribe(topics);
			patiently().until(() -> {
				visitor.poll(Duration.ofMillis(100));
				return !visitor.assignment().isEmpty();
			});
		}
	}

	private void createErrorTopic(String topic) {
		this.broker.createTopic(topic, Orders.PARTITIONS, Map.of("max.message.bytes", MAX_SIZE));
	}

	private int leader(String topic) {
		return patiently().until(() -> this.broker.describe(topic).partitions().get(0).leader().id(), (id) -> id >= 0);
	}

	private void awaitReplicas() {
		patiently().until(() -> Stream
			.concat(Stream.of("__consumer_offsets", this.orders.topic()), this.orders.errorTopics().stream())
			.flatMap((topic) -> this.broker.describe(topic).partitions().stream())
			.allMatch((partition) -> partition.isr().size() == 3));
	}

	private void awaitDrained() {
		awaitCommitted(this.orders.group(), List.of(this.orders.topic()));
		this.orders.retryTopics().forEach((topic) -> awaitCommitted(this.orders.retryGroup(), List.of(topic)));
	}

	private void awaitCommitted(String group, List<String> topics) {
		Map<TopicPartition, OffsetSpec> ends = topics.stream()
			.flatMap((topic) -> IntStream.range(0, Orders.PARTITIONS).mapToObj((i) -> new TopicPartition(topic, i)))
			.collect(Collectors.toMap((partition) -> partition, (partition) -> OffsetSpec.latest()));
		patiently().untilAsserted(() -> {
			Map<TopicPartition, Long> committed = this.broker.committed(group);
			this.broker.admin()
				.listOffsets(ends)
				.all()
				.get()
				.forEach((partition, end) -> assertThat(committed.getOrDefault(partition, 0L))
					.as("offset of %s", partition)
					.isEqualTo(end.offset()));
		});
	}

	private ConditionFactory patiently() {
		return await().atMost(Duration.ofMinutes(3))
			.pollInSameThread()
			.pollDelay(Duration.ZERO)
			.pollInterval(Duration.ofMillis(100))
			.dontCatchUncaughtExceptions()
			.ignoreExceptions()
			.failFast(this.application::assertAlive);
	}

	@Override
	public void close() {
		this.application.close();
	}

	enum Fault {

		KILL, KILL_WHILE_SENDS_ARE_REJECTED, REJECTED_SENDS, REBALANCE, REBALANCE_WHILE_SENDS_ARE_REJECTED,
		COORDINATOR_RESTART, LEADER_LOSS, DELETED_DLQ

	}

}
