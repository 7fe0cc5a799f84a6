package io.github.asyncapikafka.topology;

/**
 * Who provisions a topic.
 *
 * @since 0.1.0
 */
public enum Ownership {

	/** The application creates the topic when it is missing. */
	OWNED,

	/** Somebody else provisions the topic, and the application only verifies it. */
	EXTERNAL

}
