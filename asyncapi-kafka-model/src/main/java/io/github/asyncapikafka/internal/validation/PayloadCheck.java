package io.github.asyncapikafka.internal.validation;

import java.nio.ByteBuffer;

import org.jspecify.annotations.Nullable;

/**
 * Checks the values of one operation, on any thread. Only what implements it needs the
 * validator, which is optional.
 */
public interface PayloadCheck {

	/**
	 * Check a value.
	 * @param value its bytes, which are left as they are
	 * @return what is wrong with it, in words that quote nothing of it, or {@code null}
	 * if it matches a message
	 */
	@Nullable String violation(ByteBuffer value);

}
