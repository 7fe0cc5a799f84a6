package io.github.asyncapikafka.internal.topology;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Problems;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.topology.TopicTable.Mention;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Ordering;
import io.github.asyncapikafka.topology.Ownership;
import io.github.asyncapikafka.topology.Topic;
import org.jspecify.annotations.Nullable;

import org.springframework.util.StringUtils;

/**
 * Reads an operation's error topics.
 *
 * @param overrides what the application's properties say
 * @param servers decides which overrides apply
 * @param topics is given the error topics
 * @param problems is given what is wrong
 */
record ChainReader(Overrides overrides, Servers servers, TopicTable topics, Problems problems) {

	private static final long KAFKA_RETENTION_MS = Duration.ofDays(7).toMillis();

	private static final List<String> KEYS = List.of("addressTemplate", "retryTopics", "retrySuffixes", "retry", "dlq",
			"extraHeaders", "x-retryDelays", "x-maxAttempts", "x-retryJitter", "x-retryTimeout", "x-ordering",
			RetryGroups.KEY);

	private static final List<String> RETRY_KEYS = Stream.concat(Keys.TOPIC.stream(), Stream.of("extraHeaders"))
		.toList();

	private static final List<String> DLQ_KEYS = Stream.concat(RETRY_KEYS.stream(), Stream.of("x-address")).toList();

	/**
	 * The broker's clock decides whether an action's instance has died, and only closed
	 * segments are compacted.
	 */
	private static final Map<String, String> JOURNAL_CONFIG = Map.of("cleanup.policy", "compact",
			"message.timestamp.type", "LogAppendTime", "segment.ms", Long.toString(Duration.ofDays(1).toMillis()));

	/**
	 * Read a chain and add its topics to the table.
	 * @param id the operation's id
	 * @param node its error topics
	 * @param groupId the value of its template's group
	 * @param channel its channel
	 * @return the chain, or {@code null} when a problem has been reported
	 */
	@Nullable Chain read(String id, Node node, String groupId, KafkaChannel channel) {
		Keys.refuseUnknown(node, KEYS);
		AddressTemplate template = AddressTemplate.read(node, groupId, channel, this.overrides.placeholders());
		Node retry = block(node.get("retry"), RETRY_KEYS);
		Node dlq = block(node.get("dlq"), DLQ_KEYS);
		Sizing retrySizing = Sizing.read(retry);
		Sizing dlqSizing = Sizing.read(dlq);
		Claim retryClaim = Claim.ofErrorTopic(id, Topic.Role.RETRY, retry, this.overrides);
		Claim dlqClaim = Claim.ofErrorTopic(id, Topic.Role.DLQ, dlq, this.overrides);
		List<String> suffixes = suffixes(node);
		List<Duration> delays = (suffixes != null) ? Delays.resolve(id, node, suffixes, this.overrides, this.problems)
				: List.of();
		RetryLimitsReader limits = new RetryLimitsReader(id, node, this.overrides, this.problems);
		int maxAttempts = (suffixes != null) ? limits.maxAttempts(suffixes.size()) : 1;
		double jitter = limits.jitter();
		Duration timeout = limits.timeout();
		delays.stream()
			.max(Comparator.naturalOrder())
			.map((delay) -> delay.plusMillis(Math.round(delay.toMillis() * jitter)))
			.ifPresent((delay) -> checkRetention(retry, retrySizing, retryClaim, delay));
		String address = this.overrides.placeholders().require(dlq.get("x-address"));
		String addressFault = (address != null) ? TopicNames.fault(address) : null;
		if (addressFault != null) {
			dlq.get("x-address").problem(addressFault);
		}
		if (template == null || suffixes == null || addressFault != null) {
			return null;
		}
		String mainSize = this.topics.sizing(channel.topic().text()).config().get(Sizing.MAX_MESSAGE_BYTES);
		FailedRecordSize recordSize = FailedRecordSize.of((mainSize != null) ? Long.valueOf(mainSize) : null);
		List<Chain.Retry> retries = new ArrayList<>();
		for (int i = 0; i < suffixes.size(); i++) {
			String name = template.name(suffixes.get(i));
			if (name == null) {
				return null;
			}
			retries.add(new Chain.Retry(name, delays.get(i)));
			this.topics.add(new Mention(name, Topic.Role.RETRY, retryClaim, retrySizing, recordSize, node));
		}
		String name = (address != null) ? address : template.name("dlq");
		String journal = (name != null) ? template.journal(name) : null;
		if (name == null || journal == null) {
			return null;
		}
		this.topics.add(new Mention(name, Topic.Role.DLQ, dlqClaim, dlqSizing, recordSize, node));
		// Operations may share a journal though their DLQs differ in their replicas
		Integer replicas = (this.topics.sizing(journal).replicas() == null) ? dlqSizing.replicas() : null;
		this.topics.add(new Mention(journal, Topic.Role.JOURNAL, Claim.ofJournal(this.overrides),
				new Sizing(1, replicas, JOURNAL_CONFIG), FailedRecordSize.NONE, node));
		Chain chain = new Chain(RetryGroups.assign(node.get(RetryGroups.KEY), retries, suffixes, template), name,
				journal, ordering(id, node.get("x-ordering")), maxAttempts, jitter, timeout, limits.maxHold());
		if (chain.hasRetryGroups() && chain.ordering() == Ordering.KEY) {
			node.get(RetryGroups.KEY)
				.problem("Cannot be used with key order, whose copies @RetryableTopic would run a second time."
						+ " Set the ordering to 'none', or remove this key once no instance uses @RetryableTopic.");
		}
		checkMainRetention(node, chain, channel.topic().text());
		return chain;
	}

	private Ordering ordering(String id, Node node) {
		Ordering declared = node.either(Ordering.KEY, Ordering.NONE);
		return this.overrides.operation(id, Overrides.OperationOverrides::ordering)
			.orElse((declared != null) ? declared : this.overrides.defaultOrdering());
	}

	private Node block(Node declared, List<String> keys) {
		Keys.refuseUnknown(declared, keys);
		Node byServer = declared.get(Keys.SERVER_OVERRIDES);
		byServer.keys()
			.stream()
			.filter((server) -> !server.startsWith("x-"))
			.forEach((server) -> Keys.refuseUnknown(byServer.get(server), keys));
		Node block = this.servers.applyOverrides(declared, false);
		Node policy = block.get("topicConfiguration").get("cleanup.policy");
		if (policy.itemsOrSelf()
			.stream()
			.map(Node::text)
			.anyMatch((text) -> text != null && text.toLowerCase(Locale.ROOT).contains("compact"))) {
			policy.problem("An error topic cannot be compacted: it would drop failed records that share a key, "
					+ "and refuse those without one. Use 'delete'.");
		}
		return block;
	}

	private @Nullable List<String> suffixes(Node node) {
		Node declared = node.get("retrySuffixes");
		if (!node.get("retryTopics").isPresent()) {
			if (declared.isPresent() || node.get("retry").isPresent()) {
				node.get("retryTopics")
					.problem(
							"Needs 'retryTopics', the number of retry topics, since it has 'retry' or 'retrySuffixes'.");
				return null;
			}
			return List.of();
		}
		Long count = node.get("retryTopics").number(0, RetryLimits.MAX_RETRY_TOPICS);
		if (count == null || !declared.isPresent()) {
			return (count != null) ? IntStream.range(0, count.intValue()).mapToObj((index) -> "retry-" + index).toList()
					: null;
		}
		Set<String> suffixes = new LinkedHashSet<>();
		for (Node item : declared.items()) {
			String suffix = item.text();
			if (!StringUtils.hasLength(suffix) || !suffixes.add(suffix)) {
				item.problem(
						StringUtils.hasLength(suffix) ? Text.quote(suffix) + " is given twice. Suffixes must be unique."
								: "Needs a suffix, such as retry-30s.");
				return null;
			}
		}
		if (declared.isList() && suffixes.size() != count) {
			declared.problem("Has " + suffixes.size() + " suffixes, but retryTopics is " + count
					+ ". Give one suffix for each retry topic.");
		}
		return (suffixes.size() == count) ? List.copyOf(suffixes) : null;
	}

	private void checkMainRetention(Node node, Chain chain, String topic) {
		Sizing main = this.topics.sizing(topic);
		long retention = main.number("retention.ms", -1);
		if (chain.ordering() == Ordering.KEY && !chain.retries().isEmpty() && retention >= 0
				&& retention <= chain.totalDelay().toMillis()
				&& main.config().getOrDefault("cleanup.policy", "delete").contains("delete")) {
			node.problem("With key order a record waits for its retries in " + Text.quote(topic)
					+ ", which keeps it for " + retention + " ms, so it could be deleted during delays of "
					+ chain.totalDelay().toMillis()
					+ " ms in all. Raise the channel's retention.ms, shorten the delays, or set the ordering to 'none'.");
		}
	}

	private void checkRetention(Node retry, Sizing sizing, Claim claim, Duration delay) {
		// What an external topic keeps is unknown unless the document says.
		long retention = sizing.number("retention.ms",
				(claim.ownership() == Ownership.OWNED) ? KAFKA_RETENTION_MS : -1);
		if (retention >= 0 && retention <= delay.toMillis()) {
			retry.get("topicConfiguration")
				.get("retention.ms")
				.problem("The retry topics keep a record for " + retention + " ms"
						+ (sizing.config().containsKey("retention.ms") ? "" : " by Kafka's default")
						+ ", so it could be deleted during its delay of " + delay.toMillis()
						+ " ms. Set a longer retention.ms in the retry block's topicConfiguration.");
		}
	}

}
