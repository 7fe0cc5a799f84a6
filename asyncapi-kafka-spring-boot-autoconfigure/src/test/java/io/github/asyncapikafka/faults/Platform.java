package io.github.asyncapikafka.faults;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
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
		return offsets(topic, OffsetSpec.latest(), isolation);
	}

	private Map<TopicPartition, Long> offsets(String topic, OffsetSpec spec, IsolationLevel isolation)
			throws Exception {
		Map<TopicPartition, OffsetSpec> partitions = IntStream.range(0, this.broker.describe(topic).partitions().size())
			.mapToObj((i) -> new TopicPartition(topic, i))
			.collect(Collectors.toMap((partition) -> partition, (partition) -> spec));
		return this.broker.admin()
			.listOffsets(partitions, new ListOffsetsOptions(isolation))
			.all()
			.get()
			.entrySet()
			.stream()
			.collect(Collectors.toMap(Map.Entry::getKey, (end) -> end.getValue().offset()));
	}

	/** Waits until a commit of the main topic has metadata that matches a pattern. */
	void awaitMetadata(String pattern) {
		this.patiently.get()
			.untilAsserted(() -> assertThat(this.broker.admin()
				.listConsumerGroupOffsets(this.orders.group())
				.partitionsToOffsetAndMetadata()
				.get()
				.values()).anySatisfy((commit) -> assertThat(commit.metadata()).matches(pattern)));
	}

	/**
	 * Takes a partition from the application, and gives it back with an earlier offset
	 * and the same metadata, as MirrorMaker would have translated it.
	 */
	void translateOffset() {
		visit(this.orders.group(), List.of(this.orders.topic()),
				(visitor) -> visitor.committed(visitor.assignment()).forEach((partition, commit) -> {
					assertThat(commit.metadata()).as("the position in %s", partition).isNotEmpty();
					visitor
						.commitSync(Map.of(partition, new OffsetAndMetadata(commit.offset() - 9, commit.metadata())));
				}));
	}

	/** Has the brokers' cleaner pass over every partition of the main topic. */
	void compact() {
		Map<Integer, Long> before = sizes();
		withSettings(Map.of("cleanup.policy", "compact", "min.cleanable.dirty.ratio", "0.0"),
				() -> sizes().entrySet().stream().allMatch((size) -> size.getValue() < before.get(size.getKey())));
	}

	/** Has the main topic's retention remove all that it holds. */
	void expire() {
		withSettings(Map.of("retention.ms", "1"),
				() -> offsets(this.orders.topic(), OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED)
					.equals(ends(this.orders.topic(), IsolationLevel.READ_UNCOMMITTED)));
	}

	void deleteHalfOfTheLag() throws Exception {
		Map<TopicPartition, Long> committed = this.broker.committed(this.orders.group());
		Map<TopicPartition, RecordsToDelete> halves = new HashMap<>();
		ends(this.orders.topic(), IsolationLevel.READ_UNCOMMITTED).forEach((partition, end) -> halves.put(partition,
				RecordsToDelete.beforeOffset((committed.get(partition) + end) / 2)));
		this.broker.admin().deleteRecords(halves).all().get();
	}

	private Map<Integer, Long> sizes() {
		return this.broker.records(this.orders.topic())
			.stream()
			.collect(Collectors.groupingBy(ConsumerRecord::partition, Collectors.counting()));
	}

	/** Gives the main topic some settings until they have had their effect. */
	private void withSettings(Map<String, String> settings, Callable<Boolean> effect) {
		settings.forEach((key, value) -> this.broker.configure(this.orders.topic(), key, value));
		this.patiently.get().until(effect);
		String week = String.valueOf(Duration.ofDays(7).toMillis());
		Map.of("cleanup.policy", "delete", "retention.ms", week, "segment.ms", week)
			.forEach((key, value) -> this.broker.configure(this.orders.topic(), key, value));
	}

	void rejectForwards(boolean on) {
		// A transaction's marker has 78 bytes. A broker that cannot write it never ends
		// that transaction.
		this.orders.errorTopics()
			.forEach((topic) -> this.broker.configure(topic, "max.message.bytes", on ? "100" : MAX_SIZE));
	}

	/** Joins both groups, takes partitions from the application and gives them back. */
	void visitGroups() {
		visit(this.orders.group(), List.of(this.orders.topic()), KafkaConsumer::unsubscribe);
		visit(this.orders.retryGroup(), this.orders.retryTopics(), KafkaConsumer::unsubscribe);
	}

	private void visit(String group, List<String> topics, Consumer<KafkaConsumer<?, ?>> onceAssigned) {
		Map<String, Object> properties = this.broker.clientProperties();
		properties.putAll(Map.of("group.id", group, "enable.auto.commit", false, "heartbeat.interval.ms", 300));
		try (var visitor = new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
			visitor.subscribe(topics);
			this.patiently.get().until(() -> {
				visitor.poll(Duration.ofMillis(100));
				return !visitor.assignment().isEmpty();
			});
			onceAssigned.accept(visitor);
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
		if (this.orders.promise().isExactlyOnce()) {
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
