package io.github.asyncapikafka.internal.topology;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Problems;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.topology.Overrides.OperationOverrides;
import org.jspecify.annotations.Nullable;

import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.util.StringUtils;

/**
 * The delay of each retry topic.
 */
final class Delays {

	private static final Duration LONGEST_DEFAULT = Duration.ofHours(1);

	private static final Duration LONGEST = Duration.ofDays(365);

	private static final String RULE = "A delay is a whole number of milliseconds from 0 to 365 days, such as 500ms, 30s, 5m or 1h.";

	// All of '1h30m' and '1.5s' is taken, as their ends alone would be other delays.
	private static final Pattern ENDING = Pattern.compile("(\\d++\\.)?(\\d++(ms|sec|s|min|m|h|d))++$",
			Pattern.CASE_INSENSITIVE);

	private Delays() {
	}

	static List<Duration> resolve(String operationId, Node errorTopics, List<String> suffixes, Overrides overrides,
			Problems problems) {
		Node declared = errorTopics.get("x-retryDelays");
		List<Duration> delays = declared.items().stream().map((item) -> parse(item.text(), item)).toList();
		if (declared.isList() && delays.size() != suffixes.size()) {
			declared.problem(mismatch(delays, suffixes));
		}
		List<Duration> property = overrides.operation(operationId, OperationOverrides::retryDelays).orElse(null);
		if (property != null) {
			if (property.size() == suffixes.size() && property.stream().allMatch(Delays::isAllowed)) {
				return property;
			}
			problems.add(Overrides.property("operations", operationId) + ".retry-delays",
					(property.size() != suffixes.size()) ? mismatch(property, suffixes) : RULE);
		}
		return (delays.size() == suffixes.size()) ? delays
				: IntStream.range(0, suffixes.size())
					.mapToObj((index) -> implied(index, suffixes.get(index), errorTopics.get("retrySuffixes")))
					.toList();
	}

	private static String mismatch(List<Duration> delays, List<String> suffixes) {
		return "Has " + delays.size() + " delays, but retryTopics is " + suffixes.size()
				+ ". Give one delay for each retry topic.";
	}

	private static Duration implied(int index, String suffix, Node node) {
		Matcher ending = ENDING.matcher(suffix);
		if (TopicNames.fault(suffix) == null && ending.find()) {
			return parse(ending.group().toLowerCase(Locale.ROOT).replace("sec", "s").replace("min", "m"), node);
		}
		return Duration.ofSeconds((long) Math.min(Math.pow(5, index), LONGEST_DEFAULT.toSeconds()));
	}

	private static Duration parse(@Nullable String text, Node node) {
		Duration delay = StringUtils.hasText(text)
				? Text.parse(text.strip(), DurationFormatterUtils::detectAndParse).orElse(null) : null;
		if (delay == null || !isAllowed(delay)) {
			node.problem(Text.quote(Objects.requireNonNullElse(text, "")) + " cannot be a delay. " + RULE);
			return Duration.ZERO;
		}
		return delay;
	}

	static boolean isAllowed(Duration delay) {
		return !delay.isNegative() && delay.compareTo(LONGEST) <= 0 && delay.toNanosPart() % 1_000_000 == 0;
	}

}
