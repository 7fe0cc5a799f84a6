package io.github.asyncapikafka.topology;

/**
 * How subjects are named.
 *
 * @since 0.2.0
 */
public enum SubjectNaming {

	/**
	 * As Confluent's serializers look them up under the message's schemaLookupStrategy.
	 */
	STRATEGY,

	/** As ZenWave's Terraform generator names them. */
	ZENWAVE

}
