/**
 * Records as the bytes that were fetched, and the memory that they may take.
 */
@NullMarked
package io.github.asyncapikafka.internal.wire;

import org.jspecify.annotations.NullMarked;
