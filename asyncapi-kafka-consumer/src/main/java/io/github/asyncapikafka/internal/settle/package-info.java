/**
 * The state of each polled record, what runs next, and what may be committed. Nothing
 * here has a thread, a clock or a connection, so a simulation can drive it.
 */
@NullMarked
package io.github.asyncapikafka.internal.settle;

import org.jspecify.annotations.NullMarked;
