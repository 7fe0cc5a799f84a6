/**
 * Binds listeners to operations and forwards their failed records.
 */
@NullMarked
package io.github.asyncapikafka.retry;

import org.jspecify.annotations.NullMarked;
