package io.github.asyncapikafka.internal.forward;

import org.apache.kafka.common.errors.NotEnoughReplicasAfterAppendException;
import org.apache.kafka.common.errors.NotEnoughReplicasException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedCompressionTypeException;
import org.apache.kafka.common.errors.UnsupportedForMessageFormatException;

import org.springframework.core.NestedExceptionUtils;

/**
 * Says in an operator's words why a forward failed.
 */
final class ForwardFailures {

	private ForwardFailures() {
	}

	static String explain(Throwable failure) {
		Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
		return advice(cause) + " (" + cause.getClass().getSimpleName() + ": " + cause.getMessage() + ")";
	}

	/** Event Hubs gives the second answer. */
	static boolean refusesCompression(Throwable cause) {
		return cause instanceof UnsupportedCompressionTypeException
				|| cause instanceof UnsupportedForMessageFormatException;
	}

	private static String advice(Throwable cause) {
		if (cause instanceof UnknownTopicOrPartitionException) {
			return "the topic is missing and must be provisioned again";
		}
		if (cause instanceof TopicAuthorizationException) {
			return "Write on the topic is denied and must be granted";
		}
		if (cause instanceof NotEnoughReplicasException || cause instanceof NotEnoughReplicasAfterAppendException) {
			return "fewer replicas are in sync than its min.insync.replicas, so a broker must be brought back";
		}
		if (cause instanceof RecordTooLargeException || cause instanceof RecordBatchTooLargeException) {
			return "a record is too large even compressed, so the topic's max.message.bytes must be raised";
		}
		if (refusesCompression(cause)) {
			return "a record is too large as it is, and the cluster takes no compressed one";
		}
		return (cause instanceof TimeoutException) ? "the broker is unreachable or does not answer"
				: "the record was not accepted";
	}

}
