/**
 * Pausing and throttling an operation on all instances, and finding and moving the
 * records that wait.
 */
@NullMarked
package io.github.asyncapikafka.internal.steering;

import org.jspecify.annotations.NullMarked;
