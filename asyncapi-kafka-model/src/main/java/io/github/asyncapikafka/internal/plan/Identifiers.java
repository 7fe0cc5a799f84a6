package io.github.asyncapikafka.internal.plan;

import java.nio.charset.StandardCharsets;

import org.springframework.util.DigestUtils;

/**
 * Helps to name resources in formats that allow fewer characters than Kafka does.
 */
final class Identifiers {

	private Identifiers() {
	}

	/**
	 * Return a suffix that keeps two names apart once characters have been dropped. It
	 * depends on nothing else in the plan, as a renamed resource is destroyed and made
	 * again.
	 * @param name the full name
	 * @return twelve hexadecimal digits
	 */
	static String fingerprint(String name) {
		return DigestUtils.md5DigestAsHex(name.getBytes(StandardCharsets.UTF_8)).substring(0, 12);
	}

}
