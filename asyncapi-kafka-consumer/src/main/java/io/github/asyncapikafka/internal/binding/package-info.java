/**
 * Which listener serves which operation, and which listeners are refused.
 */
@NullMarked
package io.github.asyncapikafka.internal.binding;

import org.jspecify.annotations.NullMarked;
