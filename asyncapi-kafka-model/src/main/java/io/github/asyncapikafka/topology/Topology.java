package io.github.asyncapikafka.topology;

import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * Everything that an application's documents and properties say about Kafka.
 *
 * @param topics the main, retry and dead-letter topics, each once
 * @param operations the operations on those topics
 * @param skipped the Kafka channels that have no usable topic name
 * @param warnings what is allowed but probably not meant
 * @param defaultGroupId the consumer group that stands in when an operation names none
 * @param transactionalIdPrefix what the transactional ids of every instance begin with,
 * which may be nothing, or {@code null} without transactions
 * @since 0.1.0
 */
public record Topology(List<Topic> topics, List<Operation> operations, List<Skipped> skipped, List<String> warnings,
		@Nullable String defaultGroupId, @Nullable String transactionalIdPrefix) {

	public Topology {
		topics = List.copyOf(topics);
		operations = List.copyOf(operations);
		skipped = List.copyOf(skipped);
		warnings = List.copyOf(warnings);
	}

	public Topology(List<Topic> topics, List<Operation> operations, List<Skipped> skipped, List<String> warnings) {
		this(topics, operations, skipped, warnings, null, null);
	}

	/**
	 * A channel that is left out of the topology.
	 *
	 * @param channel the channel's id
	 * @param reason why it is left out
	 */
	public record Skipped(String channel, String reason) {
	}

}
