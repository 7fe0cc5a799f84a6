package io.github.asyncapikafka.internal.topology;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.topology.Chain;
import org.jspecify.annotations.Nullable;

import org.springframework.util.StringUtils;

/**
 * Reads the group of each retry topic: from a list in the topics' order, a mapping by
 * suffix or topic, or one name for all. Each name may be a template.
 */
final class RetryGroups {

	static final String KEY = "x-retryGroups";

	private RetryGroups() {
	}

	/**
	 * Give some retry topics their groups.
	 * @param declared the value of the key, which may be absent
	 * @param retries the retry topics
	 * @param suffixes the suffix of each
	 * @param template has the values of the variables
	 * @return the same topics, with the groups that could be read
	 */
	static List<Chain.Retry> assign(Node declared, List<Chain.Retry> retries, List<String> suffixes,
			AddressTemplate template) {
		if (declared.isList() && declared.items().size() != retries.size()) {
			declared.problem("Has " + declared.items().size() + " groups, but retryTopics is " + retries.size()
					+ ". Give one group for each retry topic.");
			return retries;
		}
		if (declared.isMapping()) {
			List<String> known = Stream.concat(suffixes.stream(), retries.stream().map(Chain.Retry::topic)).toList();
			declared.keys()
				.stream()
				.filter((key) -> !known.contains(key))
				.forEach((key) -> declared.get(key)
					.problem(Text.quote(key) + " is no retry suffix. " + Text.suggest(key, suffixes)));
		}
		List<Chain.Retry> assigned = new ArrayList<>();
		for (int index = 0; index < retries.size(); index++) {
			Chain.Retry retry = retries.get(index);
			String suffix = suffixes.get(index);
			Node name = declared.isList() ? declared.items().get(index)
					: declared.isMapping() ? declared.oneOf(List.of(suffix, retry.topic())) : declared;
			assigned.add(new Chain.Retry(retry.topic(), retry.delay(),
					declared.isPresent() ? group(name, suffix, template) : null));
		}
		return assigned;
	}

	private static @Nullable String group(Node node, String suffix, AddressTemplate template) {
		String text = OperationReader.singleValue(node, Node::text);
		String group = (text != null) ? template.fill(text, suffix, node) : "";
		String fault = Placeholders.fault(group);
		if (text != null && text.contains("${groupId") && !template.hasGroup()) {
			fault = "${groupId} is empty, since the operation names no group. Add groupId to its Kafka binding.";
		}
		else if (!StringUtils.hasText(group)) {
			fault = "Needs the group that reads the retry topic with the suffix " + Text.quote(suffix) + ".";
		}
		else if (group.contains(",")) {
			fault = Text.quote(group) + " would be one group. Write several as a list, in brackets.";
		}
		if (fault != null) {
			node.problem(fault);
		}
		return (fault == null) ? group : null;
	}

}
