package io.github.asyncapikafka.internal.inspection;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.topology.TopicNames;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Ordering;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * A topic that the application owns or uses, and what it asks of it.
 *
 * @param topic the topic
 * @param operations the operations that read or write it
 * @param sources the main topics whose failed records it takes
 */
public record UsedTopic(Topic topic, List<Operation> operations, List<Topic> sources) {

	/**
	 * Return the topics of one cluster. An external topic that no operation uses is none
	 * of the application's business, and a journal is not needed before its first action.
	 * @param here says which operations are on the cluster
	 * @param withUnused whether it also has the owned topics that no operation uses
	 */
	public static List<UsedTopic> in(Topology topology, Predicate<Operation> here, boolean withUnused) {
		Map<String, Topic> byName = TopicNames.index(topology);
		Map<String, List<Operation>> users = new HashMap<>();
		for (Operation operation : topology.operations()) {
			Stream.concat(Stream.of(operation.topic()), TopicNames.errorTopics(operation).stream())
				.forEach((name) -> users.computeIfAbsent(name, (key) -> new ArrayList<>()).add(operation));
		}
		List<UsedTopic> used = new ArrayList<>();
		for (Topic topic : topology.topics()) {
			List<Operation> operations = users.getOrDefault(topic.name(), List.of()).stream().filter(here).toList();
			Stream<String> mains = operations.stream()
				.map(Operation::topic)
				.filter(Predicate.not(topic.name()::equals));
			boolean unused = topic.isOwned() && topic.role() != Topic.Role.JOURNAL && !users.containsKey(topic.name());
			if (!operations.isEmpty() || (unused && withUnused)) {
				used.add(new UsedTopic(topic, operations, mains.distinct().map(byName::get).toList()));
			}
		}
		return used;
	}

	public String name() {
		return this.topic.name();
	}

	public boolean isErrorTopic() {
		return this.topic.role() != Topic.Role.MAIN;
	}

	public boolean isUsed() {
		return !this.operations.isEmpty();
	}

	/** The settings that drift and the rules for error topics look at. */
	Set<String> settingsOfInterest() {
		Set<String> keys = new HashSet<>(this.topic.config().keySet());
		if (this.operations.stream().anyMatch((operation) -> operation.chain() != null) || isErrorTopic()) {
			keys.addAll(List.of(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, TopicConfig.CLEANUP_POLICY_CONFIG,
					TopicConfig.RETENTION_MS_CONFIG));
		}
		return keys;
	}

	/** Reading a DLQ is left out: only a replay needs it. */
	public Set<AclOperation> rights() {
		Set<AclOperation> rights = EnumSet.noneOf(AclOperation.class);
		for (Operation operation : this.operations) {
			if (isErrorTopic() || operation.action() == Operation.Action.SEND) {
				rights.add(AclOperation.WRITE);
			}
			if (this.topic.role() != Topic.Role.DLQ && operation.action() == Operation.Action.RECEIVE) {
				rights.add(AclOperation.READ);
			}
		}
		return rights;
	}

	/**
	 * Return how long a record may wait here for its retries: in a retry topic for that
	 * topic's delay, and in a main topic with key order for all the delays.
	 */
	Duration longestWait() {
		return longest(this::delayIn);
	}

	/** Return the same with a wait for something unavailable on top. */
	Duration longestWaitInAnOutage() {
		return (this.topic.role() == Topic.Role.DLQ) ? Duration.ZERO
				: longest((chain) -> delayIn(chain).plus(chain.maxHold()));
	}

	private Duration delayIn(Chain chain) {
		if (this.topic.role() == Topic.Role.RETRY) {
			return chain.longestDelay(chain.retries().get(chain.topics().indexOf(name())));
		}
		return (!isErrorTopic() && chain.ordering() == Ordering.KEY) ? chain.totalDelay() : Duration.ZERO;
	}

	private Duration longest(Function<Chain, Duration> wait) {
		return this.operations.stream()
			.flatMap((operation) -> Stream.ofNullable(operation.chain()))
			.map(wait)
			.max(Comparator.naturalOrder())
			.orElse(Duration.ZERO);
	}

	@Nullable String principal() {
		return this.operations.stream().map(Operation::principal).filter(Objects::nonNull).findFirst().orElse(null);
	}

	/** For example {@code 'orders.dlq' (external DLQ of operation 'bill')}. */
	public String label() {
		String kind = (this.topic.isOwned() ? "owned " : "external ") + TopicNames.noun(this.topic.role());
		String prefix = (this.operations.size() > 1) ? " of operations '" : " of operation '";
		String users = this.operations.stream()
			.map((operation) -> Text.printable(operation.id()))
			.collect(Collectors.joining("', '", prefix, "'"));
		return "'%s' (%s%s)".formatted(name(), kind, isUsed() ? users : "");
	}

}
