package io.github.asyncapikafka.topology;

import org.jspecify.annotations.Nullable;

/**
 * Something the application does with a topic.
 *
 * @param id the operation's id
 * @param action whether it receives or sends
 * @param topic its main topic
 * @param groupId the consumer group that the document or the operation's {@code group-id}
 * property names, or {@code null} when neither does
 * @param principal the principal that its ACLs are for
 * @param chain its error topics
 * @param replyTo the id of the operation whose reply channel this one stands for
 * @param isolationLevel {@code read_committed} or {@code read_uncommitted}, if it
 * receives and the document says how
 * @param transactional whether it runs in Kafka transactions, if the document says so
 * @since 0.1.0
 */
public record Operation(String id, Action action, String topic, @Nullable String groupId, @Nullable String principal,
		@Nullable Chain chain, @Nullable String replyTo, @Nullable String isolationLevel,
		@Nullable Boolean transactional) {

	public Operation(String id, Action action, String topic, @Nullable String groupId, @Nullable String principal,
			@Nullable Chain chain, @Nullable String replyTo) {
		this(id, action, topic, groupId, principal, chain, replyTo, null, null);
	}

	public Operation(String id, Action action, String topic, @Nullable String groupId, @Nullable String principal,
			@Nullable Chain chain) {
		this(id, action, topic, groupId, principal, chain, null);
	}

	/**
	 * Return the group that reads the retry topics of a consumer group.
	 * @param groupId the group that reads the main topic
	 * @return the retry group
	 */
	public static String retryGroup(String groupId) {
		return groupId + ".retry";
	}

	/**
	 * Return the group that a consumer group's replays run in.
	 * @param groupId the group that reads the main topic
	 * @return the replays' group
	 */
	public static String dlqGroup(String groupId) {
		return groupId + ".dlq";
	}

	/**
	 * The direction of an operation, seen from the application.
	 */
	public enum Action {

		RECEIVE, SEND

	}

}
