package io.github.asyncapikafka.internal.forward;

import java.util.List;

import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;

import org.springframework.kafka.support.serializer.DeserializationException;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.UnexpectedRollbackException;

/**
 * Tells what a record has done to its transaction from what Kafka has.
 */
public final class TransactionFailures {

	/** These end a transaction whatever it holds. */
	private static final List<Class<? extends Throwable>> ENDING = List.of(ProducerFencedException.class,
			InvalidProducerEpochException.class, InvalidTxnStateException.class, InvalidPidMappingException.class,
			TransactionAbortableException.class, TransactionalIdAuthorizationException.class);

	/** Why a commit fails that would fail again for the same record. */
	private static final List<Class<? extends Throwable>> REFUSALS = List.of(RecordTooLargeException.class,
			RecordBatchTooLargeException.class, InvalidRecordException.class, InvalidTimestampException.class,
			InvalidTopicException.class, UnexpectedRollbackException.class);

	/** What a failure of Kafka's side of a transaction has among its causes. */
	private static final List<Class<? extends Throwable>> KAFKAS = List.of(KafkaException.class,
			org.springframework.kafka.KafkaException.class, CannotCreateTransactionException.class);

	private TransactionFailures() {
	}

	/**
	 * Return whether a call has failed through no fault of its records.
	 * @param thrown what the call threw
	 * @param policy the operation's policy
	 * @return whether they should run again without spending an attempt
	 */
	public static boolean interruptedCall(Throwable thrown, FailurePolicy policy) {
		Failure failure = Failure.of(thrown);
		return !has(failure, List.of(DeserializationException.class))
				&& (has(failure, ENDING) || (has(failure, List.of(RetriableException.class))
						&& !has(failure, policy.settings().nonRetryable())));
	}

	/**
	 * Return whether a transaction could not begin or commit through no fault of its
	 * records. A database that shares it may refuse a record at its commit.
	 * @param thrown what the transaction manager threw
	 * @return whether they should run again without spending an attempt
	 */
	public static boolean interruptedTransaction(Throwable thrown) {
		// The container's wrapper is itself an exception of Spring Kafka's
		Failure failure = Failure.of(Failure.of(thrown).own());
		return !isRefusal(thrown) && (has(failure, KAFKAS)
				|| failure.causes().stream().anyMatch(TransactionFailures::isFromKafkasClient));
	}

	/**
	 * Kafka's producer also throws an {@link IllegalStateException}, but so does JPA for
	 * an entity that it cannot store.
	 */
	private static boolean isFromKafkasClient(Throwable cause) {
		StackTraceElement[] frames = Failure.ask(cause, Throwable::getStackTrace);
		return frames != null && frames.length > 0 && frames[0].getClassName().startsWith("org.apache.kafka.");
	}

	/**
	 * Return whether a transaction has failed for something that a call has put into it.
	 * @param thrown what the producer or the transaction manager threw
	 * @return whether it would fail again with the same call
	 */
	public static boolean isRefusal(Throwable thrown) {
		return has(Failure.of(thrown), REFUSALS);
	}

	/**
	 * Return whether the broker had ended a transaction, as it does at its time-out.
	 * @param thrown what the call or the transaction manager threw
	 * @return whether it had
	 */
	public static boolean wasEnded(Throwable thrown) {
		return has(Failure.of(thrown), ENDING);
	}

	private static boolean has(Failure failure, List<Class<? extends Throwable>> types) {
		return failure.causes().stream().anyMatch((cause) -> FailurePolicy.isAny(types, cause));
	}

	/**
	 * Return whether another instance has taken the producer's or the consumer's id, or
	 * the transaction has timed out, which Kafka reports in the same way.
	 * @param thrown what the call or the transaction manager threw
	 * @return whether this instance was fenced
	 */
	public static boolean isFence(Throwable thrown) {
		return has(Failure.of(thrown), List.of(ProducerFencedException.class, InvalidProducerEpochException.class,
				FencedInstanceIdException.class));
	}

}
