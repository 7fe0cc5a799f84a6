package io.github.asyncapikafka.internal.firstdocument;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.springframework.util.StringUtils;

/**
 * Gives channels, messages and operations their keys. They have only letters and digits,
 * and differ in more than case, so that properties and environment variables can name
 * them.
 */
final class Identifiers {

	private Identifiers() {
	}

	/**
	 * Give each item the first of its names that no other item could have.
	 * @param <T> the type of the items
	 * @param items the items
	 * @param names an item's names, the best first
	 * @return the identifiers, in the order of the items
	 */
	static <T> List<String> of(List<T> items, Function<T, Stream<String>> names) {
		List<List<String>> candidates = items.stream()
			.map((item) -> names.apply(item).map(Identifiers::camelCase).distinct().toList())
			.toList();
		Map<String, Integer> wanted = new HashMap<>();
		candidates.forEach((own) -> own.forEach((name) -> wanted.merge(key(name), 1, Integer::sum)));
		Set<String> taken = new HashSet<>();
		List<String> identifiers = new ArrayList<>();
		for (List<String> own : candidates) {
			String name = own.stream()
				.filter((each) -> wanted.getOrDefault(key(each), 0) == 1)
				.findFirst()
				.orElse(own.get(0));
			String identifier = name;
			for (int number = 2; !taken.add(key(identifier)); number++) {
				identifier = name + number;
			}
			identifiers.add(identifier);
		}
		return identifiers;
	}

	private static String key(String name) {
		return name.toLowerCase(Locale.ROOT);
	}

	private static String camelCase(String name) {
		String joined = Stream.of(name.split("[^A-Za-z0-9]+"))
			.map((word) -> word.equals(word.toUpperCase(Locale.ROOT)) ? key(word) : word)
			.map(StringUtils::capitalize)
			.collect(Collectors.joining());
		return joined.isEmpty() ? "unnamed" : StringUtils.uncapitalize(joined);
	}

}
