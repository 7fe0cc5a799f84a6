/**
 * Turns a message's payload into the self-contained schema that a registry takes.
 */
@NullMarked
package io.github.asyncapikafka.internal.schema;

import org.jspecify.annotations.NullMarked;
