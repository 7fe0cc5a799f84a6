package io.github.asyncapikafka.internal.decoding;

import org.jspecify.annotations.Nullable;

/**
 * What a listener's deserializer has made of a value.
 *
 * @param text the value as text, unless that says no more than its bytes
 * @param problem a sentence on why there is no text, which quotes nothing of the value
 */
public record Decoded(@Nullable String text, @Nullable String problem) {

	public static final Decoded NOTHING = new Decoded(null, null);

	static Decoded problem(String problem) {
		return new Decoded(null, problem);
	}

}
