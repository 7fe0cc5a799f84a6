package io.github.asyncapikafka.topology;

import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import io.github.asyncapikafka.document.Node;
import io.github.asyncapikafka.document.Text;
import org.jspecify.annotations.Nullable;

/**
 * Names an operation's error topics.
 *
 * @param node where the template is written
 * @param template its text
 * @param values the variables other than the suffix
 */
record AddressTemplate(Node node, String template, Map<String, String> values) {

	private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^{}]*+)}");

	private static final List<String> VARIABLES = List.of("groupId", "channel.address", "channel.topic", "suffix");

	static @Nullable AddressTemplate read(Node errorTopics, String groupId, KafkaChannel channel) {
		Node node = errorTopics.get("addressTemplate");
		String template = node.text();
		if (template == null) {
			if (!node.isPresent()) {
				node.problem("Needs 'addressTemplate', such as '${groupId}.__.${channel.address}.${suffix}'.");
			}
			return null;
		}
		List<String> used = VARIABLE.matcher(template).results().map((match) -> match.group(1)).toList();
		used.stream()
			.filter((name) -> !VARIABLES.contains(name))
			.forEach((name) -> node.problem("Unknown variable " + Text.quote("${" + name + "}")
					+ ". Use ${groupId}, ${channel.address}, ${channel.topic} or ${suffix}."));
		if (!VARIABLES.containsAll(used) || channel.fault() != null) {
			return null;
		}
		Address address = used.contains("channel.address") ? channel.address() : channel.topic();
		if (address.fault() != null) {
			node.problem("${channel.address} cannot be part of a topic's name, so use ${channel.topic}: "
					+ (address.unfilled().isEmpty() ? TopicNames.fault(address.text()) : address.fault()));
			return null;
		}
		return new AddressTemplate(node, template,
				Map.of("groupId", groupId, "channel.address", address.text(), "channel.topic", channel.topic().text()));
	}

	/**
	 * Return the name of one error topic.
	 * @param suffix its suffix
	 * @return the name, or {@code null} when a problem has been reported
	 */
	@Nullable String name(String suffix) {
		String name = VARIABLE.matcher(this.template)
			.replaceAll((match) -> Matcher.quoteReplacement(this.values.getOrDefault(match.group(1), suffix)));
		String fault = TopicNames.fault(name);
		if (fault != null) {
			this.node.problem(fault + " Change the template, the group or the suffix.");
		}
		return (fault == null) ? name : null;
	}

}
