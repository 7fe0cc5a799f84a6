package io.github.asyncapikafka.internal.container;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;

import io.github.asyncapikafka.internal.call.CallPermits;
import io.github.asyncapikafka.internal.consumer.CommitPolicy;
import io.github.asyncapikafka.internal.consumer.ReplayControl;
import io.github.asyncapikafka.internal.consumer.WireConsumer;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.support.TopicPartitionOffset;

/**
 * What one of a listener's consumers reads: main topics, retry topics, or a DLQ for a
 * replay.
 *
 * @param name what tells its thread from those of the listener's other roles
 * @param groupId its group
 * @param clientIdPrefix what its client id begins with, if that is not the consumer
 * factory's
 * @param attempts the attempt that each of its topics is
 * @param partitions its partitions, or none if the group assigns them
 * @param overrides consumer properties that replace the application's
 * @param commits when it commits
 * @param permits limits its calls
 * @param replay steers a replay
 */
record ConsumerRole(String name, String groupId, @Nullable String clientIdPrefix,
		Map<String, OperationAttempt> attempts, List<TopicPartitionOffset> partitions, Map<String, String> overrides,
		CommitPolicy commits, CallPermits permits, ReplayControl replay) {

	static ConsumerRole main(ChildContainer child, List<TopicPartitionOffset> partitions) {
		return new ConsumerRole("", child.groupId(), child.getContainerProperties().getClientId(),
				child.parent.setup.attempts(), partitions, Map.of(),
				CommitPolicy.forMainTopics(child.getContainerProperties(), child.settings()), child.parent.permits,
				ReplayControl.NONE);
	}

	/**
	 * Return a role for each group in which the listener's retry topics are read.
	 */
	static List<ConsumerRole> retries(ChildContainer child, CallPermits permits) {
		Map<String, Map<String, OperationAttempt>> byGroup = new LinkedHashMap<>();
		child.parent.setup.retries()
			.forEach((topic, attempt) -> byGroup
				.computeIfAbsent(attempt.retry().readBy(child.groupId()), (group) -> new LinkedHashMap<>())
				.put(topic, attempt));
		ContainerProperties properties = child.getContainerProperties();
		List<ConsumerRole> roles = new ArrayList<>();
		byGroup.forEach((groupId, attempts) -> {
			String name = roles.isEmpty() ? ".retry" : ".retry" + (roles.size() + 1);
			roles.add(new ConsumerRole(name, groupId,
					ConsumerSettings.clientId(properties, child.parent.setup.consumers(), name), attempts, List.of(),
					forCopies(500), CommitPolicy.forErrorTopics(properties, properties.getAckMode()), permits,
					ReplayControl.NONE));
		});
		return roles;
	}

	static ConsumerRole replay(ChildContainer child, Operation operation, List<TopicPartitionOffset> partitions,
			ReplayControl control) {
		String groupId = Operation.dlqGroup(child.groupId());
		OperationAttempt first = Objects.requireNonNull(child.parent.setup.attempts().get(operation.topic()));
		// A replay sends no commits, so one for each record costs no request
		return new ConsumerRole(".dlq", groupId, groupId + "-" + UUID.randomUUID(),
				Map.of(Objects.requireNonNull(operation.chain()).dlq(), first), partitions, forCopies(50),
				CommitPolicy.forErrorTopics(child.getContainerProperties(), ContainerProperties.AckMode.RECORD),
				child.parent.permits, control);
	}

	/**
	 * New partitions of a retry topic are found only when the metadata is read again.
	 */
	static Map<String, String> forCopies(int fetchWaitMillis) {
		return Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest", ConsumerConfig.FETCH_MIN_BYTES_CONFIG, "1",
				ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, String.valueOf(fetchWaitMillis),
				ConsumerConfig.METADATA_MAX_AGE_CONFIG, "5000", ConsumerConfig.ISOLATION_LEVEL_CONFIG,
				"read_committed");
	}

	OperationAttempt attempt(TopicPartition partition) {
		return Objects.requireNonNull(this.attempts.get(partition.topic()));
	}

	/**
	 * Create Kafka's consumer.
	 * @param suffix tells it from the listener's other consumers in the same role
	 */
	WireConsumer connect(ChildContainer child, String suffix) {
		ListenerSetup setup = child.parent.setup;
		// In the main group, a static member's id is taken by the main topic's consumer
		Properties properties = ConsumerSettings.own(child.getContainerProperties(), setup.consumers(),
				this.groupId.equals(child.groupId()) ? this.name + suffix : suffix);
		properties.putAll(this.overrides);
		properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
		return WireConsumer.create(setup.consumers(), setup.consumersName(),
				HiddenSettings.configuresDeserializers(setup.consumers()),
				(factory) -> factory.createConsumer(this.groupId, this.clientIdPrefix, suffix, properties));
	}

}
