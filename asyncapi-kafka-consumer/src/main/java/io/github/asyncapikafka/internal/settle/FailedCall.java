package io.github.asyncapikafka.internal.settle;

/**
 * Why a record's call has failed.
 *
 * @param cause the exception
 * @param verdict what that says about the record
 * @param scope runs what belongs to the same attempt, such as its log line, in the call's
 * observation
 */
public record FailedCall(Throwable cause, Verdict verdict, java.util.function.Consumer<Runnable> scope) {
}
