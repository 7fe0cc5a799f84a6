package io.github.asyncapikafka.internal.endpoint;

import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

import io.github.asyncapikafka.deadletter.Masking;

import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.Sanitizer;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;

/**
 * Masks the headers that look like credentials, and whatever the application's
 * {@link SanitizingFunction} beans change.
 */
final class SanitizingMasking implements Masking {

	private static final Pattern SECRET_NAME = Pattern.compile(
			"authoriz|authenticat|(^|[^a-z])(auth|jwt|pwd)([^a-z]|$)|cookie|passw(or)?d|passphrase|secret|token|credential|(api|access|private)[-_.]?key|session[-_.]?id",
			Pattern.CASE_INSENSITIVE);

	/** An HTTP scheme with its credentials, or a JSON Web Token. */
	private static final Pattern SECRET_VALUE = Pattern
		.compile("(?i:bearer|basic) [\\w.~+/=-]{8,}|eyJ[\\w-]+\\.[\\w-]+\\.[\\w-]*");

	private final Sanitizer sanitizer;

	SanitizingMasking(List<SanitizingFunction> functions) {
		this.sanitizer = new Sanitizer(functions);
	}

	@Override
	public String apply(String name, String text) {
		boolean header = !name.equals("key") && !name.equals("value");
		if (header && (SECRET_NAME.matcher(name).find() || SECRET_VALUE.matcher(text).matches())) {
			return SanitizableData.SANITIZED_VALUE;
		}
		try {
			return Objects.toString(this.sanitizer.sanitize(new SanitizableData(null, name, text), true),
					SanitizableData.SANITIZED_VALUE);
		}
		catch (RuntimeException ex) {
			// A function that was written for properties may expect a property source
			return SanitizableData.SANITIZED_VALUE;
		}
	}

}
