package io.github.asyncapikafka.testing;

import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;

/**
 * A rule of a service that Apache Kafka has no setting for.
 */
@FunctionalInterface
public interface RequestRule {

	/**
	 * Judge an application's request. Waiting here holds up its connection.
	 * @param request the request
	 * @return the error to answer with, or {@link Errors#NONE} to pass it to the broker
	 */
	Errors check(AbstractRequest request);

}
