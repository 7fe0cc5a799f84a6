/**
 * Takes over from {@code @RetryableTopic} and from earlier chains.
 */
@NullMarked
package io.github.asyncapikafka.migration;

import org.jspecify.annotations.NullMarked;
