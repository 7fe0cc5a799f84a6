package io.github.asyncapikafka.internal.firstdocument;

import java.util.List;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

/**
 * A topic that a listener reads.
 *
 * @param listener the listener
 * @param topic the topic
 * @param group its group, or {@code null} when it has none that a document can name
 * @param retries its retry topics, or {@code null} when it has none
 */
record TopicReading(DeclaredListener listener, Name topic, @Nullable Name group, @Nullable SpringRetries retries) {

	/** Return the topic and the group, whose listeners share one operation. */
	List<String> operation() {
		return List.of(this.topic.value(), groupName());
	}

	String groupName() {
		return (this.group != null) ? this.group.value() : "";
	}

	/** Return the retry topics and the dead-letter topic that it has today. */
	List<String> errorTopics() {
		return (this.retries != null)
				? Stream.concat(this.retries.topics().stream(), Stream.ofNullable(this.retries.dlt())).toList()
				: List.of();
	}

}
