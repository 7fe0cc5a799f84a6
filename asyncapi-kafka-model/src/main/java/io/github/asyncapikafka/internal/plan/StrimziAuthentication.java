package io.github.asyncapikafka.internal.plan;

import java.util.Locale;

/**
 * How the users of a Strimzi plan authenticate.
 */
public enum StrimziAuthentication {

	/** With a password that Strimzi keeps. */
	SCRAM_SHA_512,

	/** With a certificate that Strimzi issues. */
	TLS,

	/** With a certificate from elsewhere. */
	TLS_EXTERNAL,

	/** In a way that Strimzi does not manage, such as OAuth. */
	NONE;

	String type() {
		return name().toLowerCase(Locale.ROOT).replace('_', '-');
	}

	boolean usesCertificate() {
		return this == TLS || this == TLS_EXTERNAL;
	}

}
