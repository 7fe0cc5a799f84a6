package io.github.asyncapikafka.topology;

import java.util.Locale;
import java.util.Set;

import org.jspecify.annotations.Nullable;

/**
 * What the application's properties say about its documents.
 */
public record Overrides() {

	/**
	 * Return the key under which properties hold an id's settings.
	 * @param id an id as the document spells it
	 * @param keys the keys as the properties spell them
	 * @return the key, or {@code null} when there is none
	 */
	public static @Nullable String keyFor(String id, Set<String> keys) {
		return keys.contains(id) ? id
				: keys.stream().filter((key) -> relax(key).equals(relax(id))).findFirst().orElse(null);
	}

	private static String relax(String name) {
		return name.replaceAll("[^\\p{L}\\p{N}]", "").toLowerCase(Locale.ROOT);
	}

}
