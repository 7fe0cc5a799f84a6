package io.github.asyncapikafka.internal.topology;

import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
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
	public static @Nullable String fault(String name) {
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

	/**
	 * Return an operation's retry topics and then its DLQ, or none without error topics.
	 */
	public static List<String> errorTopics(Operation operation) {
		return (operation.chain() != null) ? operation.chain().topics() : List.of();
	}

	/** Return an operation's retries, or none without error topics. */
	public static List<Chain.Retry> retries(Operation operation) {
		return (operation.chain() != null) ? operation.chain().retries() : List.of();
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
