package io.github.asyncapikafka.internal.topology;

import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import org.jspecify.annotations.Nullable;

/**
 * Works out from {@code x-retryGroups} in which group Spring Kafka reads an operation's
 * DLQ for a {@code @DltHandler}. It adds a topic's suffix to a group that the listener
 * names, and otherwise reads all topics in the main group.
 */
public final class DltGroup {

	private DltGroup() {
	}

	/**
	 * Return the group.
	 * @param operation the operation
	 * @param groupId the group that reads its main topic
	 * @return the group, or {@code null} if the chain's groups or its DLQ are not named
	 * as Spring Kafka names them
	 */
	public static @Nullable String of(Operation operation, String groupId) {
		Chain chain = operation.chain();
		if (chain == null || !chain.hasRetryGroups()) {
			return null;
		}
		String own = withSuffixOf(chain.dlq(), operation, groupId);
		if (own != null && chain.retries().stream().allMatch((retry) -> groupId.equals(retry.group()))) {
			return groupId;
		}
		boolean suffixed = chain.retries()
			.stream()
			.allMatch((retry) -> retry.readBy(groupId).equals(withSuffixOf(retry.topic(), operation, groupId)));
		// Replays need their group to themselves
		return (suffixed && !Operation.dlqGroup(groupId).equals(own)) ? own : null;
	}

	private static @Nullable String withSuffixOf(String topic, Operation operation, String groupId) {
		return topic.startsWith(operation.topic()) ? groupId + topic.substring(operation.topic().length()) : null;
	}

}
