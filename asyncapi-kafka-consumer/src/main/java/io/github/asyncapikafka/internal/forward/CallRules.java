package io.github.asyncapikafka.internal.forward;

import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

import io.github.asyncapikafka.internal.settle.CallMode;
import io.github.asyncapikafka.internal.validation.PayloadCheck;
import io.github.asyncapikafka.retry.FailureClassifier;
import org.jspecify.annotations.Nullable;

/**
 * The properties of an operation that say how its listener is called, and what its
 * failures mean.
 *
 * @param classifiers the application's classifiers, in their order
 * @param nonRetryable exceptions that send a record straight to the DLQ
 * @param outages whether records wait for what is unavailable
 * @param outageExceptions further exceptions that say that something is
 * @param outageAfter how many of them in a row begin an outage
 * @param maxHold how long a record waits
 * @param earlierRecordsDone whether those before the record that a batch's failure names
 * have succeeded
 * @param rateLimit the whole group's records a second, or 0 for no limit
 * @param callTimeout how long a call may take, or {@code null} for no limit
 * @param sharing how calls share a Kafka transaction, or {@code null} if each has its own
 * @param ownSharing whether that was set for this operation, and not for all
 * @param payloads checks each value before its call, or {@code null} if nothing does
 */
public record CallRules(Supplier<List<FailureClassifier>> classifiers, List<Class<? extends Throwable>> nonRetryable,
		boolean outages, List<Class<? extends Throwable>> outageExceptions, int outageAfter, Duration maxHold,
		boolean earlierRecordsDone, double rateLimit, @Nullable Duration callTimeout,
		CallMode.@Nullable Sharing sharing, boolean ownSharing, @Nullable PayloadCheck payloads) {
}
