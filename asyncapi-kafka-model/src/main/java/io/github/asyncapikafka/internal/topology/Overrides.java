package io.github.asyncapikafka.internal.topology;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.document.Problems;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.topology.Ordering;
import io.github.asyncapikafka.topology.Ownership;
import org.jspecify.annotations.Nullable;

/**
 * What the application's properties say about its documents. Maps are keyed as the
 * properties spell an id, with the strongest property source first.
 *
 * @param server the server whose overrides apply
 * @param profiles the active profiles
 * @param parameters the values of address parameters
 * @param replicas the replication factor of every topic
 * @param ownership the ownership of every topic
 * @param channels the ownership of single channels
 * @param operations the settings of single operations
 * @param defaultGroupId the application's default consumer group
 * @param transactionalIdPrefix what the transactional ids of every instance begin with
 * @param defaultOrdering the ordering of operations for which nothing else gives one
 * @param defaultLimits the limits of operations for which nothing else gives them
 * @param properties finds any property by its name, for the placeholders in a document
 */
public record Overrides(@Nullable String server, List<String> profiles, Map<String, String> parameters,
		@Nullable Integer replicas, @Nullable Ownership ownership, Map<String, Ownership> channels,
		Map<String, OperationOverrides> operations, @Nullable String defaultGroupId,
		@Nullable String transactionalIdPrefix, Ordering defaultOrdering, RetryLimits defaultLimits,
		Function<String, @Nullable String> properties) {

	static final String PREFIX = "asyncapi.kafka.";

	private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{Nd}]");

	/**
	 * Return one setting of an id. An environment variable has neither capitals nor
	 * punctuation, so several keys may stand for the same id.
	 * @param <T> the type of an id's settings
	 * @param <R> the type of the setting
	 * @param byKey settings by key
	 * @param id the id as the document spells it
	 * @param setting the setting to read
	 * @return the first value that is set
	 */
	public static <T, R> Optional<R> find(Map<String, T> byKey, String id, Function<T, @Nullable R> setting) {
		for (Map.Entry<String, T> entry : byKey.entrySet()) {
			R value = setting.apply(entry.getValue());
			if (value != null && matches(entry.getKey(), id)) {
				return Optional.of(value);
			}
		}
		return Optional.empty();
	}

	private static boolean matches(String key, String id) {
		// Only brackets keep a dot or slash in a key, and brackets mean the exact id.
		return (key.contains(".") || key.contains("/")) ? key.equals(id) : letters(key).equals(letters(id));
	}

	private static String letters(String name) {
		return PUNCTUATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
	}

	/**
	 * Return the name of a property as a user must write it.
	 * @param map the map that holds the id
	 * @param id the id
	 * @return the name
	 */
	public static String property(String map, String id) {
		return PREFIX + map + (id.matches("[a-zA-Z0-9-]+") ? "." + id : "[" + id + "]");
	}

	/**
	 * Return one of an operation's properties.
	 */
	<R> Optional<R> operation(String id, Function<OperationOverrides, @Nullable R> setting) {
		return find(this.operations, id, setting);
	}

	Placeholders placeholders() {
		return new Placeholders(this.properties);
	}

	void check(Set<String> channelIds, Set<String> operationIds, Problems problems) {
		checkKeys("channels", this.channels.keySet(), channelIds, problems);
		checkKeys("operations", this.operations.keySet(), operationIds, problems);
		if (this.ownership == Ownership.OWNED) {
			problems.add(PREFIX + "ownership",
					"Can only be 'external', since 'owned' would claim other teams' topics too. "
							+ "Set asyncapi.kafka.channels.<id>.ownership for each channel that the application owns.");
		}
		if (this.replicas != null && (this.replicas < 1 || this.replicas > Short.MAX_VALUE)) {
			problems.add(PREFIX + "replicas",
					"Must be from 1 to " + Short.MAX_VALUE + ", but is " + this.replicas + ".");
		}
	}

	private static void checkKeys(String map, Set<String> keys, Set<String> ids, Problems problems) {
		Map<String, List<String>> byLetters = ids.stream().collect(Collectors.groupingBy(Overrides::letters));
		for (String key : keys) {
			List<String> alike = byLetters.getOrDefault(letters(key), List.of());
			List<String> named = alike.stream().filter((id) -> matches(key, id)).map(Text::quote).toList();
			if (named.isEmpty()) {
				problems.add(property(map, key),
						Text.quote(key) + " is not among the documents' " + map + ". " + Text.suggest(key, ids));
			}
			else if (named.size() > 1) {
				problems.add(property(map, key), "Names " + String.join(" and ", named)
						+ ", since properties ignore case and punctuation. Rename one in the document.");
			}
		}
	}

	/**
	 * What the properties say about one operation.
	 *
	 * @param groupId its consumer group
	 * @param retryDelays the delay of each retry topic
	 * @param retryOwnership the ownership of its retry topics
	 * @param dlqOwnership the ownership of its DLQ
	 * @param ordering its ordering
	 * @param limits how often and how long its records are tried
	 */
	public record OperationOverrides(@Nullable String groupId, @Nullable List<Duration> retryDelays,
			@Nullable Ownership retryOwnership, @Nullable Ownership dlqOwnership, @Nullable Ordering ordering,
			RetryLimits limits) {
	}

}
