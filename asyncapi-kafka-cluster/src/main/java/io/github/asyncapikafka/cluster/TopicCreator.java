package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.Finding;
import io.github.asyncapikafka.internal.inspection.Inspection;
import io.github.asyncapikafka.internal.inspection.UsedTopic;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;

/**
 * Creates missing owned topics. It has no way to change one that exists.
 *
 * @param admin the cluster
 */
record TopicCreator(ClusterAdmin admin) {

	private static final Log logger = LogFactory.getLog(StartupCheck.class);

	/** A controller refuses a request that needs more than 10,000 metadata records. */
	private static final int TOPICS_PER_REQUEST = 50;

	/**
	 * Return the owned topics to create next. An error topic waits for its owned main
	 * topics, because their real size decides its own.
	 */
	static List<UsedTopic> next(Inspection inspection) {
		return inspection.where((topic, state) -> topic.topic().isOwned() && state.isMissing()
				&& topic.sources()
					.stream()
					.noneMatch((main) -> main.isOwned() && inspection.of(main).config() == null));
	}

	/**
	 * Create topics.
	 * @param created receives each topic that this call, and no other instance, created
	 * @throws TopicCreationException if the cluster refuses any
	 * @throws RetriableException if trying again may help
	 */
	void create(List<UsedTopic> topics, Inspection inspection, Duration timeout, Consumer<String> created) {
		Deadline deadline = Deadline.in(timeout);
		List<Finding> refusals = new ArrayList<>();
		List<TopicRequest> requests = topics.stream().map((topic) -> new TopicRequest(topic, inspection)).toList();
		while (!requests.isEmpty()) {
			Map<String, KafkaFuture<Void>> answers = send(requests, deadline);
			List<TopicRequest> again = new ArrayList<>();
			for (TopicRequest request : requests) {
				try {
					deadline.await(Objects.requireNonNull(answers.get(request.topic.name())));
					created.accept(request.topic.name());
					request.concessions.values().forEach(logger::warn);
				}
				catch (RetriableException ex) {
					throw ex;
				}
				catch (KafkaException ex) {
					if (request.giveWay(ex)) {
						again.add(request);
					}
					else if (!(ex instanceof TopicExistsException)) {
						refusals.add(refusal(request.topic, ex));
					}
				}
			}
			requests = again;
		}
		if (!refusals.isEmpty()) {
			throw new TopicCreationException(refusals);
		}
	}

	private Map<String, KafkaFuture<Void>> send(List<TopicRequest> requests, Deadline deadline) {
		Map<String, KafkaFuture<Void>> answers = new HashMap<>();
		for (int from = 0; from < requests.size(); from += TOPICS_PER_REQUEST) {
			List<NewTopic> batch = requests.subList(from, Math.min(requests.size(), from + TOPICS_PER_REQUEST))
				.stream()
				.map(TopicRequest::toNewTopic)
				.toList();
			answers.putAll(this.admin.get()
				.createTopics(batch, new CreateTopicsOptions().timeoutMs(deadline.remainingMillis()))
				.values());
		}
		return answers;
	}

	private Finding refusal(UsedTopic topic, KafkaException cause) {
		if (cause instanceof AuthorizationException) {
			return new Finding(topic.label() + ": Create is denied",
					this.admin.commands().allow(topic, List.of(AclOperation.CREATE)));
		}
		String hint = (cause instanceof InvalidReplicationFactorException)
				? " Set asyncapi.kafka.replicas to a factor that this cluster can give, such as 1 on a laptop." : "";
		return new Finding(topic.label() + ": " + cause.getMessage() + hint, null);
	}

}
