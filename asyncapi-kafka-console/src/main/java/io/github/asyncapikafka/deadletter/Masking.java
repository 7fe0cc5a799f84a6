package io.github.asyncapikafka.deadletter;

/**
 * Hides parts of dead letters from those who list, search or export them. A replay always
 * has the exact bytes.
 *
 * @since 0.2.0
 */
@FunctionalInterface
public interface Masking {

	/** Hides nothing. */
	Masking NONE = (name, text) -> text;

	/**
	 * Return what may be shown of one part.
	 * @param name {@code key}, {@code value}, or a header's name
	 * @param text its bytes, read as UTF-8
	 * @return the same text to show the exact bytes, or what to show in their place
	 */
	String apply(String name, String text);

}
