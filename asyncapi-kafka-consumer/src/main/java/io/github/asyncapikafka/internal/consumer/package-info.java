/**
 * The stack of {@code Consumer} decorators under a bound container: fetching bytes,
 * pausing, committing and decoding.
 */
@NullMarked
package io.github.asyncapikafka.internal.consumer;

import org.jspecify.annotations.NullMarked;
