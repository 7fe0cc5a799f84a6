package io.github.asyncapikafka.internal.topology;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Problems;
import io.github.asyncapikafka.internal.document.Text;
import org.jspecify.annotations.Nullable;

import org.springframework.format.datetime.standard.DurationFormatterUtils;

/**
 * Reads how often and how long one operation's records are tried. Its own property wins
 * over its document, and that over the defaults.
 *
 * @param id the operation's id
 * @param errorTopics its error topics
 * @param overrides what the application's properties say
 * @param problems is given what is wrong
 */
record RetryLimitsReader(String id, Node errorTopics, Overrides overrides, Problems problems) {

	private static final String JITTER_RULE = "Jitter is a share from 0 to 1, such as 0.2.";

	private static final String TIMEOUT_RULE = "A time-out is a whole number of milliseconds from 0 to 365 days, such as 30s, 5m or 1h.";

	int maxAttempts(int retryTopics) {
		Node node = this.errorTopics.get("x-maxAttempts");
		Long declared = node.number(1, RetryLimits.MAX_ATTEMPTS);
		return resolve(node, (declared != null) ? declared.intValue() : null, "max-attempts", RetryLimits::maxAttempts,
				(attempts) -> attemptsFault(attempts, retryTopics))
			.orElse(retryTopics + 1);
	}

	private @Nullable String attemptsFault(int attempts, int retryTopics) {
		if (attempts < 1 || attempts > RetryLimits.MAX_ATTEMPTS) {
			return "Must be a whole number from 1 to " + RetryLimits.MAX_ATTEMPTS + ", but is " + attempts + ".";
		}
		if (attempts <= retryTopics) {
			return "Is %d, but retryTopics of %s is %d, which takes %d attempts. Give that operation at least so many, or fewer retry topics."
				.formatted(attempts, Text.quote(this.id), retryTopics, retryTopics + 1);
		}
		return (attempts > 1 && retryTopics == 0)
				? "Is %d, but %s has no retry topic to use again. Give that operation 'retryTopics', or 1 attempt."
					.formatted(attempts, Text.quote(this.id))
				: null;
	}

	double jitter() {
		Node node = this.errorTopics.get("x-retryJitter");
		return resolve(node, parse(node, Double::valueOf, "jitter. " + JITTER_RULE), "retry-jitter",
				RetryLimits::jitter, (jitter) -> (jitter >= 0 && jitter <= 1) ? null : JITTER_RULE)
			.orElse(0.0);
	}

	@Nullable Duration timeout() {
		Node node = this.errorTopics.get("x-retryTimeout");
		return resolve(node, parse(node, DurationFormatterUtils::detectAndParse, "a time-out. " + TIMEOUT_RULE),
				"retry-timeout", RetryLimits::timeout, (timeout) -> Delays.isAllowed(timeout) ? null : TIMEOUT_RULE)
			.orElse(null);
	}

	Duration maxHold() {
		return own(RetryLimits::waits).or(() -> shared(RetryLimits::waits)).orElse(true)
				? own(RetryLimits::maxHold).or(() -> shared(RetryLimits::maxHold)).orElse(RetryLimits.DEFAULT_MAX_HOLD)
				: Duration.ZERO;
	}

	private static <T> @Nullable T parse(Node node, Function<String, T> parser, String expected) {
		String text = node.text();
		T value = (text != null && !text.isBlank()) ? Text.parse(text.strip(), parser).orElse(null) : null;
		if (text != null && value == null) {
			node.problem(Text.quote(text) + " cannot be " + expected);
		}
		return value;
	}

	/**
	 * Return the value that counts, unless it has a fault. The document's is checked even
	 * where a property replaces it.
	 */
	private <T> Optional<T> resolve(Node node, @Nullable T declared, String property,
			Function<RetryLimits, @Nullable T> setting, Function<T, @Nullable String> fault) {
		Optional<T> inDocument = Optional.ofNullable(declared);
		inDocument.map(fault).ifPresent(node::problem);
		Optional<T> own = own(setting);
		Optional<T> value = own.or(() -> inDocument).or(() -> shared(setting));
		if (own.isPresent() || inDocument.isEmpty()) {
			String owner = own.isPresent() ? Overrides.property("operations", this.id) : Overrides.PREFIX + "defaults";
			value.map(fault).ifPresent((message) -> this.problems.add(owner + "." + property, message));
		}
		return value.filter((each) -> Objects.isNull(fault.apply(each)));
	}

	private <T> Optional<T> own(Function<RetryLimits, @Nullable T> setting) {
		return this.overrides.operation(this.id, (given) -> setting.apply(given.limits()));
	}

	private <T> Optional<T> shared(Function<RetryLimits, @Nullable T> setting) {
		return Optional.ofNullable(setting.apply(this.overrides.defaultLimits()));
	}

}
