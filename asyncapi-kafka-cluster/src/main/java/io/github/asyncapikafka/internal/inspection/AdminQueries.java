package io.github.asyncapikafka.internal.inspection;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsResult;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * Asks a cluster about topics and groups. Each question is one batched request.
 *
 * @param admin the cluster's client
 * @param deadline when all questions together must have been answered
 */
public record AdminQueries(Admin admin, Deadline deadline) {

	/** How long the cluster may take, unless a deadline is given. */
	public static final Duration TIMEOUT = Duration.ofSeconds(5);

	public AdminQueries(Admin admin) {
		this(admin, Deadline.in(TIMEOUT));
	}

	Answers<String, TopicDescription> describe(Collection<String> topics, boolean withRights) {
		DescribeTopicsOptions options = new DescribeTopicsOptions().includeAuthorizedOperations(withRights);
		return await(this.admin.describeTopics(topics, options.timeoutMs(this.deadline.remainingMillis()))
			.topicNameValues());
	}

	/** Return those topics that exist, less those on which the client lacks Read. */
	public List<String> readable(Collection<String> topics) {
		return describe(topics, true).values()
			.values()
			.stream()
			.filter((topic) -> topic.authorizedOperations() == null || topic.authorizedOperations().isEmpty()
					|| topic.authorizedOperations().contains(AclOperation.READ))
			.map(TopicDescription::name)
			.toList();
	}

	/** Return each topic's settings, which not every cluster or principal may read. */
	public Answers<String, Map<String, String>> settings(Collection<String> topics) {
		Function<String, ConfigResource> resource = (topic) -> new ConfigResource(ConfigResource.Type.TOPIC, topic);
		Answers<ConfigResource, Config> configs = await(this.admin
			.describeConfigs(topics.stream().map(resource).toList(),
					new DescribeConfigsOptions().timeoutMs(this.deadline.remainingMillis()))
			.values());
		return Answers.collect(topics,
				(topic) -> configs.get(resource.apply(topic))
					.entries()
					.stream()
					.filter((entry) -> entry.value() != null)
					.collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value)));
	}

	/** Return one setting of a topic, or {@code null} if it cannot be read. */
	public @Nullable String setting(String topic, String name) {
		return settings(List.of(topic)).values().getOrDefault(topic, Map.of()).get(name);
	}

	/** Return offsets as a reader of committed records sees them. */
	public Answers<TopicPartition, Long> offsets(Collection<TopicPartition> partitions, OffsetSpec spec) {

		ListOffsetsResult result = this.admin.listOffsets(
				partitions.stream().collect(Collectors.toMap(Function.identity(), (partition) -> spec)),
				new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs(this.deadline.remainingMillis()));
		return Answers.collect(partitions, (each) -> this.deadline.await(result.partitionResult(each)).offset());
	}

	public Answers<String, Map<TopicPartition, OffsetAndMetadata>> committed(Collection<String> groups) {

		Map<String, ListConsumerGroupOffsetsSpec> specs = new HashMap<>();
		groups.forEach((group) -> specs.put(group, new ListConsumerGroupOffsetsSpec()));
		ListConsumerGroupOffsetsResult result = this.admin.listConsumerGroupOffsets(specs,
				new ListConsumerGroupOffsetsOptions().timeoutMs(this.deadline.remainingMillis()));
		return Answers.collect(specs.keySet(), (id) -> this.deadline.await(result.partitionsToOffsetAndMetadata(id)));
	}

	/** Return the offsets of some groups, less those that the client may not describe. */
	public GroupOffsets groupOffsets(Collection<String> groups) {
		return new GroupOffsets(committed(groups).allowed());
	}

	public GroupOffsets groupsEndingIn(String suffix) {
		Collection<GroupListing> all = this.deadline.await(this.admin.listGroups().valid());
		return groupOffsets(all.stream().map(GroupListing::groupId).filter((id) -> id.endsWith(suffix)).toList());
	}

	/**
	 * Return the members of each group that the client may describe. A group that does
	 * not exist has none.
	 */
	public Map<String, Collection<MemberDescription>> members(Collection<String> groups) {
		Answers<String, ConsumerGroupDescription> all = await(
				this.admin.describeConsumerGroups(groups).describedGroups());
		return Answers.<String, Collection<MemberDescription>>collect(groups,
				(group) -> (all.failures().get(group) instanceof GroupIdNotFoundException) ? List.of()
						: all.get(group).members())
			.allowed();
	}

	public static boolean isAssigned(Collection<MemberDescription> members, String topic) {
		return members.stream()
			.flatMap((member) -> member.assignment().topicPartitions().stream())
			.anyMatch((partition) -> partition.topic().equals(topic));
	}

	/** Return whether a group has members, and shows no assignment for any of them. */
	public static boolean isRebalancing(Collection<MemberDescription> members) {
		return !members.isEmpty()
				&& members.stream().allMatch((member) -> member.assignment().topicPartitions().isEmpty());
	}

	private <K, V> Answers<K, V> await(Map<K, KafkaFuture<V>> futures) {
		return Answers.collect(futures.keySet(),
				(key) -> this.deadline.await(Objects.requireNonNull(futures.get(key))));
	}

}
