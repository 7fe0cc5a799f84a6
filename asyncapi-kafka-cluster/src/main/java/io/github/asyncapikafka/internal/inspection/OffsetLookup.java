package io.github.asyncapikafka.internal.inspection;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * Asks the cluster what topics hold, in the same few requests however many there are. One
 * that cannot be inspected does not hide the others.
 */
public final class OffsetLookup {

	public static final Duration TIMEOUT = Duration.ofSeconds(5);

	private final Map<String, KafkaException> failures = new HashMap<>();

	private final Map<String, TopicOffsets> spans = new HashMap<>();

	public OffsetLookup(Admin admin, Collection<String> names) {
		long now = System.nanoTime();
		OffsetQueries queries = new OffsetQueries(admin);
		Answers<String, TopicDescription> topics = queries.describe(Set.copyOf(names), Deadline.in(TIMEOUT));
		this.failures.putAll(topics.failures());
		topics.values()
			.forEach((name, topic) -> this.spans.put(name,
					new TopicOffsets(topic.topicId(), new HashMap<>(), new HashMap<>(), now)));
		List<TopicPartition> partitions = OffsetQueries.partitions(topics.values().values());
		// In this order, a start that moves meanwhile cannot pass the end
		note(queries.starts(partitions, Deadline.in(TIMEOUT)), TopicOffsets::starts);
		note(queries.ends(partitions, Deadline.in(TIMEOUT)), TopicOffsets::ends);
	}

	private void note(Answers<TopicPartition, Long> answers, Function<TopicOffsets, Map<Integer, Long>> side) {
		answers.failures().forEach((partition, failure) -> this.failures.putIfAbsent(partition.topic(), failure));
		answers.values().forEach((partition, offset) -> {
			if (offset > 0) {
				side.apply(Objects.requireNonNull(this.spans.get(partition.topic())))
					.put(partition.partition(), offset);
			}
		});
	}

	/**
	 * Return what a topic holds.
	 * @throws KafkaException if the cluster did not tell
	 */
	public TopicOffsets of(String topic) {
		KafkaException failure = this.failures.get(topic);
		if (failure != null) {
			throw failure;
		}
		return Objects.requireNonNull(this.spans.get(topic));
	}

}
