package io.github.asyncapikafka.inspection;

import java.util.List;
import java.util.Map;
import java.util.Set;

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
 * @since 0.2.0
 */
public record TopicState(Presence presence, @Nullable Uuid id, int partitions, int replicas, List<Integer> leaderless,
		Set<AclOperation> rights, @Nullable Map<String, String> config) {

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

	public @Nullable String setting(String key) {
		return (this.config != null) ? this.config.get(key) : null;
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
