package io.github.asyncapikafka.faults;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.awaitility.core.ConditionFactory;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A run's topics and groups, as the brokers' operator sees and changes them.
 */
final class Platform {

	private static final String MAX_SIZE = "2000000";

	private final List<ConsumerRecord<byte[], byte[]>> savedDeadLetters = new ArrayList<>();

	private final TestBroker broker;

	private final Orders orders;

	private final Supplier<ConditionFactory> patiently;

	Platform(TestBroker broker, Orders orders, Supplier<ConditionFactory> patiently) {
		this.broker = broker;
		this.orders = orders;
		this.patiently = patiently;
		broker.createTopic(orders.topic(), Orders.PARTITIONS);
		broker.createTopic(orders.invoices(), 1);
		orders.errorTopics().forEach(this::createErrorTopic);
	}

	void createErrorTopic(String topic) {
		// The audit has to know when the DLQ had a record
		this.broker.createTopic(topic, Orders.PARTITIONS, Map.of("max.message.bytes", MAX_SIZE,
				"message.timestamp.type", topic.equals(this.orders.dlq()) ? "LogAppendTime" : "CreateTime"));
	}

	/**
	 * Records that a deletion destroys were not lost by the starter, so there are none.
	 */
	void deleteErrorTopic(String topic) {
		awaitDrained();
		if (topic.equals(this.orders.dlq())) {
			this.savedDeadLetters.addAll(committedRecords(topic));
		}
		this.broker.deleteTopic(topic);
	}

	List<ConsumerRecord<byte[], byte[]>> deadLetters() {
		return Stream.concat(this.savedDeadLetters.stream(), committedRecords(this.orders.dlq()).stream()).toList();
	}

	/** Reads with {@code read_committed}, once no open transaction hides anything. */
	List<ConsumerRecord<byte[], byte[]>> committedRecords(String topic) {
		this.patiently.get()
			.untilAsserted(() -> assertThat(ends(topic, IsolationLevel.READ_COMMITTED))
				.isEqualTo(ends(topic, IsolationLevel.READ_UNCOMMITTED)));
		return this.broker.records(topic);
	}

	private Map<TopicPartition, Long> ends(String topic, IsolationLevel isolation) throws Exception {
		Map<TopicPartition, OffsetSpec> partitions = IntStream.range(0, this.broker.describe(topic).partitions().size())
			.mapToObj((i) -> new TopicPartition(topic, i))
			.collect(Collectors.toMap((partition) -> partition, (partition) -> OffsetSpec.latest()));
		return this.broker.admin()
			.listOffsets(partitions, new ListOffsetsOptions(isolation))
			.all()
			.get()
			.entrySet()
			.stream()
			.collect(Collectors.toMap(Map.Entry::getKey, (end) -> end.getValue().offset()));
	}

	/** Waits until a commit of the main topic has no room for more keys. */
	void awaitFullMetadata() {
		this.patiently.get()
			.untilAsserted(() -> assertThat(this.broker.admin()
				.listConsumerGroupOffsets(this.orders.group())
				.partitionsToOffsetAndMetadata()
				.get()
				.values()).hasSize(Orders.PARTITIONS)
				.anySatisfy((commit) -> assertThat(commit.metadata().length()).isGreaterThan(3950)));
	}

	void rejectForwards(boolean on) {
		// A transaction's marker has 78 bytes. A broker that cannot write it never ends
		// that transaction.
		this.orders.errorTopics()
			.forEach((topic) -> this.broker.configure(topic, "max.message.bytes", on ? "100" : MAX_SIZE));
	}

	/** Joins both groups, takes partitions from the application and gives them back. */
	void visitGroups() {
		visit(this.orders.group(), List.of(this.orders.topic()));
		visit(this.orders.retryGroup(), this.orders.retryTopics());
	}

	private void visit(String group, List<String> topics) {
		Map<String, Object> properties = this.broker.clientProperties();
		properties.putAll(Map.of("group.id", group, "enable.auto.commit", false, "heartbeat.interval.ms", 300));
		try (var visitor = new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
			visitor.subscribe(topics);
			this.patiently.get().until(() -> {
				visitor.poll(Duration.ofMillis(100));
				return !visitor.assignment().isEmpty();
			});
		}
	}

	/** Waits until both groups are at rest, and hold these instances and no other. */
	void awaitMembers(ApplicationProcess... instances) {
		List<String> groups = List.of(this.orders.group(), this.orders.retryGroup());
		this.patiently.get().untilAsserted(() -> {
			for (ConsumerGroupDescription group : this.broker.admin()
				.describeConsumerGroups(groups)
				.all()
				.get()
				.values()) {
				assertThat(group.groupState()).isIn(GroupState.STABLE, GroupState.EMPTY);
				assertThat(group.members().stream().map((member) -> member.clientId().split("\\W")[0]).distinct())
					.as("instances in %s", group.groupId())
					.containsExactlyInAnyOrderElementsOf(
							Stream.of(instances).map((instance) -> instance.name).toList());
			}
		});
	}

	int leader(String topic) {
		return this.patiently.get()
			.until(() -> this.broker.describe(topic).partitions().get(0).leader().id(), (id) -> id >= 0);
	}

	void awaitReplicas() {
		List<String> topics = new ArrayList<>(this.orders.errorTopics());
		topics.addAll(List.of("__consumer_offsets", this.orders.topic()));
		if (this.orders.promise() == Mode.Promise.EXACTLY_ONCE) {
			topics.addAll(List.of("__transaction_state", this.orders.invoices()));
		}
		this.patiently.get()
			.until(() -> topics.stream()
				.flatMap((topic) -> this.broker.describe(topic).partitions().stream())
				.allMatch((partition) -> partition.isr().size() == 3));
	}

	void awaitDrained() {
		awaitCommitted(this.orders.group(), this.orders.topic());
		this.orders.retryTopics().forEach((topic) -> awaitCommitted(this.orders.retryGroup(), topic));
	}

	private void awaitCommitted(String group, String topic) {
		this.patiently.get().untilAsserted(() -> {
			Map<TopicPartition, Long> committed = this.broker.committed(group);
			ends(topic, IsolationLevel.READ_UNCOMMITTED).forEach(
					(partition, end) -> assertThat(committed.getOrDefault(partition, 0L)).as("offset of %s", partition)
						.isEqualTo(end));
		});
	}

}
