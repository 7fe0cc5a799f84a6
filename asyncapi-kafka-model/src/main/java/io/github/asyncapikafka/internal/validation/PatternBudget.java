package io.github.asyncapikafka.internal.validation;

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
		return (text) -> {
			try {
				return pattern.matcher(new CountedText(text, source, CURRENT.get())).find();
			}
			catch (StackOverflowError ex) {
				throw new LimitException(source, true);
			}
		};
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
				throw new LimitException(this.pattern, false);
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

		final boolean outOfStack;

		LimitException(String pattern, boolean outOfStack) {
			super(pattern);
			this.pattern = pattern;
			this.outOfStack = outOfStack;
		}

	}

}
