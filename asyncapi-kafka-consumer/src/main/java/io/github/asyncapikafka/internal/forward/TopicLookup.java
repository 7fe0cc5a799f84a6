package io.github.asyncapikafka.internal.forward;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

import org.springframework.core.NestedExceptionUtils;

/**
 * Asks one cluster about topics in a way that cannot create them by accident.
 *
 * @param cluster supplies the cluster's client
 * @param topology the document's topics
 * @param createTopics whether the application creates the topics that it owns
 */
public record TopicLookup(Supplier<ClusterAdmin> cluster, Supplier<Topology> topology, boolean createTopics) {

	private static final int TIMEOUT_MILLIS = 5000;

	/**
	 * Look a topic up, without blocking.
	 * @param topic the topic's name
	 * @return a stage that fails with the admin client's exception
	 */
	public CompletionStage<TopicDescription> describe(String topic) {
		return this.cluster.get()
			.get()
			.describeTopics(List.of(topic), new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
			.allTopicNames()
			.toCompletionStage()
			.thenApply((topics) -> Objects.requireNonNull(topics.get(topic)));
	}

	public AdminQueries queries() {
		return new AdminQueries(this.cluster.get().get());
	}

	/**
	 * Create an operation's journal, unless it exists.
	 */
	void ensureJournal(Operation operation) {
		String name = Objects.requireNonNull(operation.chain()).journal();
		boolean exists = true;
		try {
			Deadline.in(AdminQueries.TIMEOUT).await(describe(name).toCompletableFuture());
		}
		catch (UnknownTopicOrPartitionException | TopicAuthorizationException ex) {
			exists = false;
		}
		Topic topic = this.topology.get()
			.topics()
			.stream()
			.filter((each) -> each.name().equals(name))
			.findFirst()
			.orElseThrow();
		new JournalTopic(operation.id(), topic, this.cluster.get()).ensure(exists, this.createTopics);
	}

	/**
	 * Return whether a failed lookup leaves it open that a send would create the topic.
	 * Any other answer says nothing about the topic, and the producer may do better.
	 * @param failure why the lookup has failed
	 * @return whether nothing may be sent
	 */
	static boolean forbidsSending(Throwable failure) {
		Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
		return cause instanceof UnknownTopicOrPartitionException
				|| cause instanceof org.apache.kafka.common.errors.TimeoutException;
	}

}
