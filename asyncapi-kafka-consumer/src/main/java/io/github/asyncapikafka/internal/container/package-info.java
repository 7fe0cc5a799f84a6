/**
 * The one container of a bound listener, its consumers' loops, and what the application
 * sees of them: lifecycle, events, pauses and seeks.
 */
@NullMarked
package io.github.asyncapikafka.internal.container;

import org.jspecify.annotations.NullMarked;
