package io.github.asyncapikafka.internal.topology;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;
import org.jspecify.annotations.Nullable;

import org.springframework.util.PropertyPlaceholderHelper;

/**
 * Fills Spring's placeholders, such as {@code ${app.topic:orders}}, in the names that a
 * document gives.
 *
 * @param properties finds the value of one of the application's properties
 */
record Placeholders(Function<String, @Nullable String> properties) {

	private static final PropertyPlaceholderHelper HELPER = new PropertyPlaceholderHelper("${", "}", ":", null, true);

	private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[^{}]*+}");

	/**
	 * Fill a text, leaving the placeholders that have no value.
	 * @param text the text
	 * @param variables values that no property of the same name may replace
	 * @param place where the text is written
	 * @return the result
	 */
	String fill(String text, Map<String, String> variables, Node place) {
		try {
			return HELPER.replacePlaceholders(text,
					(name) -> variables.containsKey(name) ? variables.get(name) : this.properties.apply(name));
		}
		catch (IllegalArgumentException ex) {
			place.problem("The properties behind " + Text.quote(text) + " cannot be resolved. Correct them: "
					+ ex.getMessage());
			return text;
		}
	}

	/**
	 * Read a name that cannot do without its placeholders' values.
	 * @param node the name
	 * @return the name, or {@code null} when it is absent or a problem has been reported
	 */
	@Nullable String require(Node node) {
		String filled = read(node, node::problem);
		return (filled != null && fault(filled) == null) ? filled : null;
	}

	/**
	 * Read a name that a running application does not use, so that it starts without the
	 * placeholders' values.
	 * @param node the name
	 * @return the name, or {@code null} when it is absent
	 */
	@Nullable String request(Node node) {
		return read(node, node::warn);
	}

	private @Nullable String read(Node node, Consumer<String> report) {
		String text = node.text();
		String filled = (text != null) ? fill(text, Map.of(), node) : null;
		Optional.ofNullable(filled).map(Placeholders::fault).ifPresent(report);
		return filled;
	}

	static List<String> leftIn(String filled) {
		return PLACEHOLDER.matcher(filled).results().map(MatchResult::group).distinct().toList();
	}

	static @Nullable String fault(String filled) {
		return leftIn(filled).stream()
			.findFirst()
			.map((left) -> "The placeholder " + Text.quote(left)
					+ " has no value. Set that property, or give it a default after a colon.")
			.orElse(null);
	}

}
