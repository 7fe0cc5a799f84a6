package io.github.asyncapikafka.internal.topology;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;
import org.jspecify.annotations.Nullable;

/**
 * A channel's address or topic with its placeholders and parameters filled in.
 *
 * @param text the result
 * @param unfilled the parameters that have no value
 */
record Address(String text, List<String> unfilled) {

	private static final Pattern PARAMETER = Pattern.compile("(?<!\\$)\\{([^{}]++)}");

	static Address of(String template, Declarations.Channel channel, Overrides overrides) {
		Set<String> unfilled = new LinkedHashSet<>();
		UnaryOperator<String> fill = (written) -> overrides.placeholders().fill(written, Map.of(), channel.node());
		String text = PARAMETER.matcher(fill.apply(template)).replaceAll((match) -> {
			String name = match.group(1);
			String value = Overrides.find(overrides.parameters(), name, (given) -> given).orElse(null);
			value = (value != null) ? value : declaredValue(channel.node().get("parameters").get(name));
			if (value == null) {
				unfilled.add(name);
			}
			return Matcher.quoteReplacement((value != null) ? fill.apply(value) : match.group());
		});
		return new Address(text, List.copyOf(unfilled));
	}

	private static @Nullable String declaredValue(Node parameter) {
		// AsyncAPI 2 wraps a parameter's values in a schema.
		Node schema = parameter.has("schema") ? parameter.get("schema") : parameter;
		String value = schema.get(List.of("default", "const")).text();
		if (value != null) {
			return value;
		}
		List<Node> allowed = schema.get("enum").items();
		return (allowed.size() == 1) ? allowed.get(0).text() : null;
	}

	boolean isComplete() {
		return this.unfilled.isEmpty() && Placeholders.leftIn(this.text).isEmpty();
	}

	/**
	 * Return why this cannot be a topic's name.
	 * @return the cause and the fix, or {@code null} when it can
	 */
	@Nullable String fault() {
		String placeholder = Placeholders.fault(this.text);
		if (placeholder != null) {
			return placeholder;
		}
		if (!this.unfilled.isEmpty()) {
			return Text.quote(this.text) + " has a parameter without a value. Set "
					+ Text.printable(this.unfilled.stream()
						.map((name) -> Overrides.property("parameters", name))
						.collect(Collectors.joining(" and ")))
					+ ".";
		}
		String fault = TopicNames.fault(this.text);
		return (fault != null) ? fault + " Name the topic in bindings.kafka.topic." : null;
	}

}
