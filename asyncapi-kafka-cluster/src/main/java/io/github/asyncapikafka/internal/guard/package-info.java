/**
 * Keeps the application's own topic beans from changing external topics.
 */
@NullMarked
package io.github.asyncapikafka.internal.guard;

import org.jspecify.annotations.NullMarked;
