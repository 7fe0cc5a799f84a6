package io.github.asyncapikafka.internal.settle;

/**
 * What a failure says about its record.
 *
 * @param retryable whether the record is to have its further attempts
 * @param unreachable whether something could not be reached, which may have nothing to do
 * with the record
 */
public record Verdict(boolean retryable, boolean unreachable) {

	/** Another attempt may succeed. */
	public static final Verdict RETRYABLE = new Verdict(true, false);

	/** No attempt will succeed. */
	public static final Verdict FATAL = new Verdict(false, false);

}
