package io.github.asyncapikafka.actuate;

import java.util.Map;

/**
 * A bean that adds details to the {@code asyncapi} health without changing its status.
 *
 * @since 0.1.0
 */
@FunctionalInterface
public interface HealthDetails {

	/**
	 * Return the details. This is called for every health request, so it must answer from
	 * memory. Lists that several beans give under one name are joined.
	 * @return the details by name
	 */
	Map<String, ?> details();

}
