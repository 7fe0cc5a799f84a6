package io.github.asyncapikafka.topology;

/**
 * Whether an operation keeps the order of its records through retries.
 *
 * @since 0.2.0
 */
public enum Ordering {

	/** Later records go on while a failed one waits. */
	NONE,

	/** While a record waits for a retry, the later ones of its key wait behind it. */
	KEY

}
