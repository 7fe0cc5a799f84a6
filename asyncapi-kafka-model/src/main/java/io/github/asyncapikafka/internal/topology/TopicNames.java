package io.github.asyncapikafka.internal.topology;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

/**
 * Kafka's rules for the names of topics.
 */
public final class TopicNames {

	private static final int MAX_LENGTH = 249;

	private static final Pattern ILLEGAL = Pattern.compile("[^a-zA-Z0-9._-]");

	private TopicNames() {
	}

	/**
	 * Return why Kafka forbids a name.
	 * @param name the name
	 * @return a sentence, or {@code null} when the name is legal
	 */
	static @Nullable String fault(String name) {
		String start = Text.quote(name) + " is not a legal topic name";
		Matcher illegal = ILLEGAL.matcher(name);
		if (illegal.find()) {
			return start + ": it contains " + Text.quote(illegal.group())
					+ ", and Kafka allows only ASCII letters, digits, '.', '_' and '-'.";
		}
		if (name.length() > MAX_LENGTH) {
			return start + ": it has " + name.length() + " characters, and Kafka allows " + MAX_LENGTH + ".";
		}
		return (name.isEmpty() || name.equals(".") || name.equals("..")) ? start + "." : null;
	}

	/** Return a topology's topics by their names. */
	public static Map<String, Topic> index(Topology topology) {
		return topology.topics().stream().collect(Collectors.toMap(Topic::name, (topic) -> topic));
	}

	/** Return what messages call a topic of some role. */
	public static String noun(Topic.Role role) {
		return switch (role) {
			case MAIN -> "topic";
			case RETRY -> "retry topic";
			case DLQ -> "DLQ";
			case JOURNAL -> "journal";
		};
	}

}
