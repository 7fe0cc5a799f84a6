/**
 * What each operation is doing, and how many of its records wait.
 */
@NullMarked
package io.github.asyncapikafka.internal.flow;

import org.jspecify.annotations.NullMarked;
