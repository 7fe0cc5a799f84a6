/**
 * Takes over from {@code @RetryableTopic} and from earlier chains.
 */
@NullMarked
package io.github.asyncapikafka.internal.migration;

import org.jspecify.annotations.NullMarked;
