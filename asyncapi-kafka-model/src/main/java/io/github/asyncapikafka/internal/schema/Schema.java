package io.github.asyncapikafka.internal.schema;

import org.jspecify.annotations.Nullable;

/**
 * A schema that needs no other.
 *
 * @param text its text
 * @param fullName the name that a serializer gives its records, if it gives any
 */
public record Schema(String text, @Nullable String fullName) {
}
