package io.github.asyncapikafka.internal.call;

import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.transaction.KafkaAwareTransactionManager;

/**
 * How a listener says that it is done with a record.
 */
enum Acknowledging {

	/** By returning, or by completing its result. */
	AUTOMATIC,

	/** By an acknowledgment, which covers the partition's earlier records too. */
	CUMULATIVE,

	/** By an acknowledgment for each record, in any order. */
	EACH;

	static Acknowledging of(ContainerProperties properties) {
		if (Transactions.manager(properties) instanceof KafkaAwareTransactionManager) {
			// Output that is committed without its record's offset would be sent again
			return AUTOMATIC;
		}
		if (properties.isAsyncAcks()) {
			return EACH;
		}
		return (properties.getAckMode() == AckMode.MANUAL || properties.getAckMode() == AckMode.MANUAL_IMMEDIATE)
				? CUMULATIVE : AUTOMATIC;
	}

}
