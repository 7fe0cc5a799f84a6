package io.github.asyncapikafka.topology;

import java.util.List;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;
import org.jspecify.annotations.Nullable;

import org.springframework.util.StringUtils;

/**
 * How subjects are named.
 */
public enum SubjectNaming {

	/**
	 * As Confluent's serializers look them up under the message's schemaLookupStrategy.
	 */
	STRATEGY,

	/** As ZenWave's Terraform generator names them. */
	ZENWAVE;

	private static final List<String> STRATEGIES = List.of("TopicNameStrategy", "RecordNameStrategy",
			"TopicRecordNameStrategy", "TopicIdStrategy");

	/**
	 * Name a subject.
	 * @param topic its topic
	 * @param message its message
	 * @param recordName the full name of its schema's records
	 * @return the name, or {@code null} when a problem has been reported
	 */
	@Nullable String name(String topic, Message message, @Nullable String recordName) {
		if (this == ZENWAVE) {
			return topic + "-" + message.id() + "-value";
		}
		Node node = message.binding().get(Message.STRATEGY);
		String given = node.text();
		String strategy = (given != null) ? StringUtils.unqualify(given) : "TopicNameStrategy";
		if (!STRATEGIES.contains(strategy)) {
			node.problem(
					"The subject of " + Text.quote(strategy) + " is not known. " + Text.suggest(strategy, STRATEGIES));
			return null;
		}
		if (!strategy.contains("Record")) {
			return topic + "-value";
		}
		if (recordName == null) {
			message.node()
				.problem(strategy + " needs a named schema. Use an Avro record, or give a JSON Schema a title.");
			return null;
		}
		return strategy.startsWith("Topic") ? topic + "-" + recordName : recordName;
	}

}
