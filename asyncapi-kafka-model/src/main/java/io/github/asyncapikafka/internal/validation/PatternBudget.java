package io.github.asyncapikafka.internal.validation;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;

import com.networknt.schema.SchemaException;
import com.networknt.schema.regex.RegularExpression;
import com.networknt.schema.regex.RegularExpressions;

/**
 * Limits how often the patterns of a schema may read a character of one value, so that
 * one that backtracks cannot hold the consumer up. Unlike a time-out, a count gives the
 * same answer on a busy machine.
 */
final class PatternBudget {

	private static final long STEPS = 10_000_000;

	private static final long STEPS_PER_BYTE = 100;

	/** A text takes some hundred bytes of stack for each character, outside the heap. */
	private static final int MAX_DEEP_CHARS = 200_000;

	private static final long DEEP_STACK_BYTES = 256L << 20;

	/**
	 * Java matches a repeated group, such as {@code (a|b)*}, by recursion, so a few
	 * thousand characters exhaust a usual stack. This one thread has a deep one, and ends
	 * when it is idle.
	 */
	private static final Executor DEEP_STACK = new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS,
			new LinkedBlockingQueue<>(), (task) -> {
				Thread thread = new Thread(null, task, "asyncapi-kafka-patterns", DEEP_STACK_BYTES);
				thread.setDaemon(true);
				return thread;
			});

	/** The validator passes a pattern nothing but the text. */
	private static final ThreadLocal<PatternBudget> CURRENT = new ThreadLocal<>();

	private long steps;

	PatternBudget(int valueBytes) {
		this.steps = STEPS + STEPS_PER_BYTE * valueBytes;
	}

	/**
	 * Compile a pattern as the validator would, to be matched within {@link #spendOn}.
	 * @throws IllegalArgumentException if it is not a regular expression
	 */
	static RegularExpression compile(String source) {
		Pattern pattern = Pattern.compile(
				RegularExpressions.replaceLongformCharacterProperties(RegularExpressions.replaceDollarAnchors(source)));
		return (text) -> find(pattern, new CountedText(text, source, CURRENT.get()));
	}

	private static boolean find(Pattern pattern, CountedText text) {
		try {
			return pattern.matcher(text).find();
		}
		catch (StackOverflowError ex) {
			return findOnDeepStack(pattern, text);
		}
	}

	private static boolean findOnDeepStack(Pattern pattern, CountedText text) {
		LimitException tooLong = new LimitException(text.pattern(),
				"repeats a group too often for Java's stack. Repeat a character class instead, as in [ab]*");
		if (text.length() > MAX_DEEP_CHARS) {
			throw tooLong;
		}
		try {
			return CompletableFuture.supplyAsync(() -> pattern.matcher(text).find(), DEEP_STACK).join();
		}
		catch (CompletionException ex) {
			throw (ex.getCause() instanceof LimitException limit) ? limit : tooLong;
		}
	}

	/**
	 * Run a check.
	 * @throws LimitException if a pattern runs out of steps or of stack
	 */
	<T> T spendOn(Supplier<T> check) {
		CURRENT.set(this);
		try {
			return check.get();
		}
		finally {
			CURRENT.remove();
		}
	}

	private record CountedText(String text, String pattern, PatternBudget budget) implements CharSequence {

		@Override
		public char charAt(int index) {
			if (--this.budget.steps < 0) {
				throw new LimitException(this.pattern,
						"takes too many steps on it. Rewrite the pattern so that it backtracks less");
			}
			return this.text.charAt(index);
		}

		@Override
		public int length() {
			return this.text.length();
		}

		@Override
		public CharSequence subSequence(int start, int end) {
			return this.text.subSequence(start, end);
		}

		@Override
		public String toString() {
			return this.text;
		}

	}

	/**
	 * A pattern has given no answer. The validator logs any other type of exception.
	 */
	static final class LimitException extends SchemaException {

		final String pattern;

		LimitException(String pattern, String reason) {
			super(reason);
			this.pattern = pattern;
		}

	}

}
