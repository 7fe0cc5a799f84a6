package io.github.asyncapikafka.internal.firstdocument;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

import org.jspecify.annotations.Nullable;

/**
 * Leaves out the listeners with which the document would be invalid, or the application
 * would not start.
 *
 * @param readings all that the application's listeners read
 * @param topics every topic that the application is known to have
 */
record Omissions(List<TopicReading> readings, Set<String> topics) {

	/**
	 * Return the readings that the document can have.
	 * @param comments takes a sentence for each of the others
	 */
	List<TopicReading> describable(List<String> comments) {
		Set<String> errorTopics = new HashSet<>();
		this.readings.forEach((reading) -> errorTopics.addAll(reading.errorTopics()));
		List<TopicReading> kept = new ArrayList<>(this.readings);
		List<TopicReading> omitted = new ArrayList<>();
		// One omission can cause another
		for (int before = -1; before < omitted.size();) {
			before = omitted.size();
			for (TopicReading reading : List.copyOf(kept)) {
				String topic = reading.topic().value();
				String reason = errorTopics.contains(topic) ? "an error topic cannot also be a channel."
						: obstacle(reading, omitted);
				if (reason != null) {
					comments.add(ListenerReader.leftOut(reading.listener().name() + " on " + topic, reason));
					kept.remove(reading);
					omitted.add(reading);
				}
			}
		}
		return kept;
	}

	private @Nullable String obstacle(TopicReading reading, List<TopicReading> omitted) {
		SpringRetries retries = reading.retries();
		if (retries == null) {
			return null;
		}
		for (TopicReading other : this.readings) {
			if (splits(reading, other)) {
				return "it splits the topic with " + other.listener().name() + " by topicPartitions, which error "
						+ "topics do not allow. Take all partitions in one method to describe it.";
			}
		}
		// Spring Kafka's retry topics are for all of a listener's topics or for none
		for (TopicReading other : omitted) {
			if (other.retries() != null && (other.listener().equals(reading.listener()) || together(reading, other))) {
				return "it must keep Spring Kafka's retry topics as long as " + other.listener().name() + " on "
						+ other.topic().value() + " does.";
			}
		}
		return ErrorTopicsWriter.obstacle(reading.topic().value(), retries, this.topics);
	}

	private static boolean splits(TopicReading one, TopicReading other) {
		return together(one, other) && !one.listener().methods().equals(other.listener().methods())
				&& (one.listener().assignsPartitions() || other.listener().assignsPartitions());
	}

	private static boolean together(TopicReading one, TopicReading other) {
		return one.operation().equals(other.operation());
	}

}
