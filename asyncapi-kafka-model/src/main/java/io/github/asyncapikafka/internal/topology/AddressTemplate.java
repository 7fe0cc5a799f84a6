package io.github.asyncapikafka.internal.topology;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;
import org.jspecify.annotations.Nullable;

/**
 * Names an operation's error topics.
 *
 * @param node where the template is written
 * @param template its text
 * @param values the variables other than the suffix
 * @param placeholders fills the variables, and any other placeholder
 */
record AddressTemplate(Node node, String template, Map<String, String> values, Placeholders placeholders) {

	private static final Map<String, String> ANY_VALUES = Map.of("groupId", "", "channel.address", "", "channel.topic",
			"", "suffix", "");

	static @Nullable AddressTemplate read(Node errorTopics, String groupId, KafkaChannel channel,
			Placeholders placeholders) {
		Node node = errorTopics.get("addressTemplate");
		String template = node.text();
		if (template == null) {
			if (!node.isPresent()) {
				node.problem("Needs 'addressTemplate', such as '${groupId}.__.${channel.address}.${suffix}'.");
			}
			return null;
		}
		List<String> unknown = Placeholders.leftIn(placeholders.fill(template, ANY_VALUES, node));
		unknown.forEach((variable) -> node.problem("Unknown variable " + Text.quote(variable)
				+ ". Use ${groupId}, ${channel.address}, ${channel.topic} or ${suffix}, or set that property."));
		if (!unknown.isEmpty() || channel.fault() != null) {
			return null;
		}
		Address address = template.contains("${channel.address") ? channel.address() : channel.topic();
		if (address.fault() != null) {
			node.problem("${channel.address} cannot be part of a topic's name, so use ${channel.topic}: "
					+ (address.isComplete() ? TopicNames.fault(address.text()) : address.fault()));
			return null;
		}
		return new AddressTemplate(node, template,
				Map.of("groupId", groupId, "channel.address", address.text(), "channel.topic", channel.topic().text()),
				placeholders);
	}

	/**
	 * Return the name of the journal.
	 * @param dlq the name of the DLQ
	 * @return the name, or {@code null} when a problem has been reported
	 */
	@Nullable String journal(String dlq) {
		return this.template.contains("${suffix") ? name("journal") : checked(dlq + ".journal");
	}

	/**
	 * Return the name of one error topic.
	 * @param suffix its suffix
	 * @return the name, or {@code null} when a problem has been reported
	 */
	@Nullable String name(String suffix) {
		return checked(fill(this.template, suffix, this.node));
	}

	/**
	 * Fill any text with the variables that one error topic has.
	 */
	String fill(String text, String suffix, Node place) {
		Map<String, String> variables = new HashMap<>(this.values);
		variables.put("suffix", suffix);
		return this.placeholders.fill(text, variables, place);
	}

	boolean hasGroup() {
		return !"".equals(this.values.get("groupId"));
	}

	private @Nullable String checked(String name) {
		String fault = TopicNames.fault(name);
		if (fault != null) {
			this.node.problem(fault + " Change the template, the group or the suffix.");
		}
		return (fault == null) ? name : null;
	}

}
