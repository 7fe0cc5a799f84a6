package io.github.asyncapikafka.internal.plan;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.asyncapikafka.internal.document.InvalidDocumentException;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.topology.Subject;
import io.github.asyncapikafka.internal.topology.Subjects;
import io.github.asyncapikafka.internal.topology.TopicNames;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Ordering;
import io.github.asyncapikafka.topology.Ownership;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

import org.springframework.format.annotation.DurationFormat;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.util.DigestUtils;

/**
 * A topology as plain data in a stable order, with the ACLs that it needs.
 *
 * @param topics the topics, by name
 * @param operations the operations, by id
 * @param acls what the application needs when it creates no topics
 * @param subjects the Schema Registry subjects of the owned topics, by name
 * @param skipped the Kafka channels that have no usable topic name
 * @param warnings what is allowed but probably not meant
 * @param subjectProblems why subjects are missing or unfit to provision; they are among
 * the warnings too
 */
public record Plan(List<TopicEntry> topics, List<OperationEntry> operations, List<Acl> acls, List<Subject> subjects,
		List<Topology.Skipped> skipped, List<String> warnings, @JsonIgnore List<String> subjectProblems) {

	public static Plan of(Topology topology) {
		return of(topology, Subjects.UNREAD);
	}

	public static Plan of(Topology topology, Subjects subjects) {
		Map<String, String> replies = new HashMap<>();
		topology.operations()
			.stream()
			.filter((operation) -> operation.replyTo() != null)
			.forEach((reply) -> replies.put(reply.replyTo(), reply.topic()));
		List<OperationEntry> operations = topology.operations()
			.stream()
			.filter((operation) -> operation.replyTo() == null)
			.map((operation) -> OperationEntry.of(operation, replies.get(operation.id())))
			.toList();
		List<Acl> acls = Acl.neededBy(topology);
		Set<String> warnings = new LinkedHashSet<>(topology.warnings());
		warnings.addAll(subjects.warnings());
		warnings.addAll(subjects.problems());
		if (!acls.isEmpty()) {
			if ("".equals(topology.transactionalIdPrefix())) {
				warnings
					.add("spring.kafka.producer.transaction-id-prefix begins with a placeholder, so no ACL covers the"
							+ " transactional ids. Begin it with fixed text, as in billing-${HOSTNAME}-.");
			}
			operations.stream()
				.filter((operation) -> operation.principal() == null)
				.forEach((operation) -> warnings.add("The operation " + Text.quote(operation.id())
						+ " names no principal, so the ACLs leave it out. Add x-principal to its Kafka binding."));
		}
		return new Plan(topology.topics().stream().map(TopicEntry::of).toList(), operations, acls, subjects.found(),
				topology.skipped(), List.copyOf(warnings), subjects.problems());
	}

	/**
	 * Return a suffix that keeps two names apart in a format that allows fewer characters
	 * than Kafka does. It depends on nothing else in the plan, as a renamed resource is
	 * destroyed and made again.
	 * @param name the full name
	 * @return twelve hexadecimal digits
	 */
	static String fingerprint(String name) {
		return DigestUtils.md5DigestAsHex(name.getBytes(StandardCharsets.UTF_8)).substring(0, 12);
	}

	static String readable(long millis) {
		return (millis == 0) ? "0s"
				: DurationFormatterUtils.print(Duration.ofMillis(millis), DurationFormat.Style.COMPOSITE);
	}

	List<TopicEntry> ownedTopics() {
		return this.topics.stream().filter(TopicEntry::owned).toList();
	}

	/**
	 * Return the subjects for a format that provisions them. It cannot do with a part,
	 * since it would delete the rest.
	 * @return each subject once, though several topics share it
	 * @throws InvalidDocumentException if some could not be derived
	 */
	Collection<Subject> subjectsToProvision() {
		if (!this.subjectProblems.isEmpty()) {
			throw new InvalidDocumentException(this.subjectProblems);
		}
		Map<String, Subject> byName = new TreeMap<>();
		this.subjects.forEach((subject) -> byName.putIfAbsent(subject.name(), subject));
		return byName.values();
	}

	/**
	 * A topic.
	 *
	 * @param name its name
	 * @param role {@code main}, {@code retry}, {@code dlq} or {@code journal}
	 * @param ownership {@code owned} or {@code external}
	 * @param ownershipReason why it has that owner
	 * @param partitions its partitions, when given
	 * @param replicas its replication factor, when given
	 * @param config its configuration
	 * @param sizeGuessed whether its {@code max.message.bytes} rests on Kafka's default
	 */
	public record TopicEntry(String name, String role, String ownership, String ownershipReason,
			@Nullable Integer partitions, @Nullable Integer replicas, Map<String, String> config,
			@JsonIgnore boolean sizeGuessed) {

		static TopicEntry of(Topic topic) {
			return new TopicEntry(topic.name(), Text.lowerCase(topic.role()), Text.lowerCase(topic.ownership()),
					topic.ownershipReason(), topic.partitions(), topic.replicas(), topic.config(), topic.sizeGuessed());
		}

		/**
		 * Return the configuration for a target where Kafka's default size is too low.
		 * @param bytes the least that a guessed {@code max.message.bytes} should be there
		 * @return the configuration
		 */
		Map<String, String> configGuessingAtLeast(long bytes) {
			Map<String, String> raised = new TreeMap<>(this.config);
			if (this.sizeGuessed) {
				raised.computeIfPresent("max.message.bytes",
						(key, guess) -> Long.toString(Math.max(Long.parseLong(guess), bytes)));
			}
			return raised;
		}

		boolean owned() {
			return this.ownership.equals(Text.lowerCase(Ownership.OWNED));
		}

	}

	/**
	 * An operation.
	 *
	 * @param id its id
	 * @param action {@code receive} or {@code send}
	 * @param topic its main topic
	 * @param groupId its consumer group, when given
	 * @param principal its principal, when given
	 * @param retries its retry topics, in order
	 * @param dlq its DLQ, when it has error topics
	 * @param replyTopic the topic of its reply channel, when it has one
	 * @param ordering {@code key} or {@code none}
	 * @param maxAttempts how often a record is tried, when it has error topics
	 * @param retryJitter the share by which a delay is lengthened at the most
	 * @param retryTimeoutMs when a record that keeps failing is given up, if ever
	 */
	public record OperationEntry(String id, String action, String topic, @Nullable String groupId,
			@Nullable String principal, List<RetryEntry> retries, @Nullable String dlq, @Nullable String replyTopic,
			String ordering, @Nullable Integer maxAttempts, double retryJitter, @Nullable Long retryTimeoutMs) {

		static OperationEntry of(Operation operation, @Nullable String replyTopic) {
			Chain chain = operation.chain();
			List<RetryEntry> retries = TopicNames.retries(operation)
				.stream()
				.map((retry) -> new RetryEntry(retry.topic(), retry.delay().toMillis(), retry.group()))
				.toList();
			Duration timeout = (chain != null) ? chain.retryTimeout() : null;
			return new OperationEntry(operation.id(), Text.lowerCase(operation.action()), operation.topic(),
					operation.groupId(), operation.principal(), retries, (chain != null) ? chain.dlq() : null,
					replyTopic, Text.lowerCase((chain != null) ? chain.ordering() : Ordering.NONE),
					(chain != null) ? chain.maxAttempts() : null, (chain != null) ? chain.retryJitter() : 0,
					(timeout != null) ? timeout.toMillis() : null);
		}

		/**
		 * Return how many retries use the last retry topic again.
		 */
		int repeats() {
			return (this.maxAttempts != null) ? this.maxAttempts - 1 - this.retries.size() : 0;
		}

		String readableDelay(RetryEntry retry) {
			long longest = retry.delayMs() + Math.round(retry.delayMs() * this.retryJitter);
			return readable(retry.delayMs()) + ((longest > retry.delayMs()) ? " to " + readable(longest) : "");
		}

		boolean keepsKeyOrder() {
			return this.ordering.equals(Text.lowerCase(Ordering.KEY));
		}

		boolean receives() {
			return this.action.equals(Text.lowerCase(Operation.Action.RECEIVE));
		}

	}

	/**
	 * One hop of a chain.
	 *
	 * @param topic the retry topic
	 * @param delayMs its delay in milliseconds
	 * @param groupId the group that reads it, when the document names one
	 */
	public record RetryEntry(String topic, long delayMs,
			@JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String groupId) {
	}

}
