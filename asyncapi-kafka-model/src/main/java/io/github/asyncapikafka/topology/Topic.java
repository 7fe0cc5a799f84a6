package io.github.asyncapikafka.topology;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

import org.jspecify.annotations.Nullable;

/**
 * A Kafka topic as the documents describe it.
 *
 * @param name the topic's name
 * @param role what the topic is for
 * @param ownership who provisions it
 * @param ownershipReason why it has that owner
 * @param partitions the number of partitions, or {@code null} for the broker's default
 * @param replicas the replication factor, or {@code null} for the broker's default
 * @param config its configuration, sorted by key
 * @param sizeGuessed whether its {@code max.message.bytes} rests on Kafka's default,
 * because the documents give none for it or for its main topic
 * @param retentionDerived whether it is a DLQ that keeps its records for ever only
 * because the documents give no retention
 * @since 0.1.0
 */
public record Topic(String name, Role role, Ownership ownership, String ownershipReason, @Nullable Integer partitions,
		@Nullable Integer replicas, Map<String, String> config, boolean sizeGuessed, boolean retentionDerived) {

	/** Bytes by which an error topic's records may exceed those of its main topic. */
	public static final int FAILURE_HEADROOM = 64 * 1024;

	public Topic {
		config = Collections.unmodifiableMap(new TreeMap<>(config));
	}

	public Topic(String name, Role role, Ownership ownership, String ownershipReason, @Nullable Integer partitions,
			@Nullable Integer replicas, Map<String, String> config) {
		this(name, role, ownership, ownershipReason, partitions, replicas, config, false, false);
	}

	public boolean isOwned() {
		return this.ownership == Ownership.OWNED;
	}

	/**
	 * What a topic is for.
	 */
	public enum Role {

		MAIN, RETRY, DLQ, JOURNAL

	}

}
