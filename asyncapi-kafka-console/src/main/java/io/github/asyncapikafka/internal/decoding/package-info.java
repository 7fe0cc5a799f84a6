/**
 * Shows values that are not text as the listener's own deserializer reads them.
 */
@NullMarked
package io.github.asyncapikafka.internal.decoding;

import org.jspecify.annotations.NullMarked;
