package io.github.asyncapikafka.retry;

import java.util.Map;

/**
 * A bean that has the last word on the producers that write to retry topics, DLQs and
 * journals, except that {@code acks} stays {@code all}, and that a journal's producer has
 * one request in flight.
 *
 * @since 0.2.0
 */
@FunctionalInterface
public interface ForwardingProducerCustomizer {

	/**
	 * Change the settings of a producer that is about to be created. Records that are too
	 * large as they are have producers of their own, whose {@code compression.type} is
	 * not {@code none}.
	 * @param properties the settings, which name the cluster in {@code bootstrap.servers}
	 */
	void customize(Map<String, Object> properties);

}
