package io.github.asyncapikafka.plan;

/**
 * How the users of a Strimzi plan authenticate.
 *
 * @since 0.2.0
 */
public enum StrimziAuthentication {

	/** With a password that Strimzi keeps. */
	SCRAM_SHA_512,

	/** With a certificate that Strimzi issues. */
	TLS,

	/** With a certificate from elsewhere. */
	TLS_EXTERNAL,

	/** In a way that Strimzi does not manage, such as OAuth. */
	NONE

}
