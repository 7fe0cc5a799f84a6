package io.github.asyncapikafka.internal.inspection;

import java.util.List;
import java.util.Map;
import java.util.Set;

import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/**
 * A topic as the cluster reported it.
 *
 * @param presence whether it exists
 * @param id its id, which changes when it is deleted and created again
 * @param partitions its number of partitions
 * @param replicas the replicas of its least replicated partition
 * @param leaderless its partitions that have no leader
 * @param rights what the client may do with it, or empty when the cluster does not say
 * @param config the settings of interest that the client may read, or {@code null} before
 * they are read
 */
public record TopicState(Presence presence, @Nullable Uuid id, int partitions, int replicas, List<Integer> leaderless,
		Set<AclOperation> rights, @Nullable Map<String, String> config) {

	static final TopicState MISSING = new TopicState(Presence.MISSING, null, 0, 0, List.of(), Set.of(), null);

	static final TopicState DENIED = new TopicState(Presence.DENIED, null, 0, 0, List.of(), Set.of(), null);

	static TopicState of(TopicDescription topic) {
		List<Integer> leaderless = topic.partitions()
			.stream()
			.filter((partition) -> partition.leader() == null || partition.leader().id() < 0)
			.map(TopicPartitionInfo::partition)
			.toList();
		int replicas = topic.partitions().stream().mapToInt((partition) -> partition.replicas().size()).min().orElse(0);
		Set<AclOperation> rights = topic.authorizedOperations();
		// The client has just described the topic, so a list without that right is not
		// real.
		boolean rightsKnown = rights != null && rights.contains(AclOperation.DESCRIBE);
		return new TopicState(Presence.PRESENT, topic.topicId(), topic.partitions().size(), replicas, leaderless,
				rightsKnown ? rights : Set.of(), null);
	}

	public boolean isPresent() {
		return this.presence == Presence.PRESENT;
	}

	public boolean isMissing() {
		return this.presence == Presence.MISSING;
	}

	public boolean isDenied() {
		return this.presence == Presence.DENIED;
	}

	public boolean lacks(AclOperation right) {
		return !this.rights.isEmpty() && !this.rights.contains(right);
	}

	@Nullable String setting(String key) {
		return (this.config != null) ? this.config.get(key) : null;
	}

	TopicState withConfig(Map<String, String> config) {
		return new TopicState(this.presence, this.id, this.partitions, this.replicas, this.leaderless, this.rights,
				config);
	}

	/**
	 * Whether a topic exists.
	 */
	public enum Presence {

		PRESENT, MISSING,

		/** The client may not describe the topic, which may or may not exist. */
		DENIED

	}

}
