package io.github.asyncapikafka.internal.index;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.internal.journal.Scope;
import io.github.asyncapikafka.internal.topology.TopicNames;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * The part of a DLQ that belongs to one operation.
 *
 * @param operation the operation
 * @param scope its DLQ, main topic and group
 * @param binding its listener, if this application has one
 * @param exclusive whether the DLQ is meant for this operation alone
 * @param receipts the partition on which its transactional replays commit
 */
public record OperationQueue(Operation operation, Scope scope, @Nullable Binding binding, boolean exclusive,
		TopicPartition receipts) {

	static Map<String, OperationQueue> byOperation(Topology topology, List<Binding> bindings) {
		Map<String, Binding> bound = new HashMap<>();
		bindings.forEach((binding) -> bound.putIfAbsent(binding.operation().id(), binding));
		Map<String, Topic> topics = TopicNames.index(topology);
		List<Operation> chained = topology.operations()
			.stream()
			.filter((operation) -> operation.chain() != null)
			.toList();
		Map<String, Long> users = chained.stream()
			.map(OperationQueue::chain)
			.flatMap((chain) -> Stream.of(chain.dlq(), chain.journal()))
			.collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
		Map<String, OperationQueue> queues = new TreeMap<>();
		for (Operation operation : chained) {
			Binding binding = bound.get(operation.id());
			String group = (binding != null) ? binding.groupId()
					: (operation.groupId() != null) ? operation.groupId() : topology.defaultGroupId();
			if (group != null) {
				String dlq = chain(operation).dlq();
				String journal = chain(operation).journal();
				// Applications that this one knows nothing of may write to any other DLQ
				boolean exclusive = users.getOrDefault(dlq, 0L) == 1
						&& (Objects.requireNonNull(topics.get(dlq)).isOwned()
								|| (dlq.contains(group) && dlq.contains(operation.topic())));
				// A receipt is a commit of offset 0, which monitoring shows as lag. A
				// journal has far fewer records than a main topic, so it is preferred if
				// it is not shared
				TopicPartition receipts = new TopicPartition(
						(users.getOrDefault(journal, 0L) == 1) ? journal : operation.topic(), 0);
				queues.put(operation.id(), new OperationQueue(operation, new Scope(dlq, operation.topic(), group),
						binding, exclusive, receipts));
			}
		}
		return queues;
	}

	private static Chain chain(Operation operation) {
		return Objects.requireNonNull(operation.chain());
	}

	public String id() {
		return this.operation.id();
	}

	public String dlq() {
		return this.scope.dlq();
	}

	public String journal() {
		return chain(this.operation).journal();
	}

	/** Return the group that reads the main topic, and those that read its retries. */
	public List<String> groups() {
		String group = this.scope.groupId();
		return Stream
			.concat(Stream.of(group), chain(this.operation).retries().stream().map((retry) -> retry.readBy(group)))
			.distinct()
			.toList();
	}

	public String replayGroup() {
		return Operation.dlqGroup(this.scope.groupId());
	}

	/**
	 * Return whether an entry of the journal may be about this operation's letters, as
	 * one from before its group was renamed is.
	 */
	public boolean covers(Scope other) {
		return other.dlq().equals(dlq()) && other.topic().equals(this.scope.topic())
				&& (this.exclusive || other.groupId().equals(this.scope.groupId()));
	}

	/**
	 * Return whether letters are this operation's.
	 * @param isGone says whether another group no longer runs
	 */
	boolean owns(Signature letters, Predicate<String> isGone) {
		String group = letters.groupId();
		return ((letters.topic() != null) ? letters.topic().equals(this.scope.topic()) : this.exclusive)
				&& (this.scope.groupId().equals(group) || (this.exclusive && (group == null || isGone.test(group))));
	}

	/** Do something with the cluster, and say what to mend if that fails. */
	public <T> T attempt(Supplier<T> work) {
		try {
			return work.get();
		}
		catch (KafkaException ex) {
			throw unavailable(ex);
		}
	}

	public DeadLetterException unavailable(Throwable cause) {
		DeadLetterException exception = new DeadLetterException(DeadLetterException.Reason.UNAVAILABLE,
				"The dead letters of operation '%s' in topic '%s' cannot be reached. %s".formatted(id(), dlq(),
						explain(cause)));
		exception.initCause(cause);
		return exception;
	}

	private String explain(Throwable cause) {
		if (cause instanceof AuthorizationException) {
			return "Access is denied. Allow Read on that topic and on group '%s', and Read and Write on topic '%s', as the current plan does."
				.formatted(replayGroup(), journal());
		}
		if (cause instanceof UnknownTopicOrPartitionException) {
			return "The topic does not exist and must be provisioned.";
		}
		if (cause instanceof RetriableException) {
			return "The cluster does not answer in time. Try again once it does.";
		}
		return "Kafka has refused the request (%s: %s). Try again once that is mended."
			.formatted(cause.getClass().getSimpleName(), cause.getMessage());
	}

}
