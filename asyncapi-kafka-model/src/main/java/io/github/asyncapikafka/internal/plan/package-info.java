/**
 * Prints a topology for people and for provisioning tools.
 */
@NullMarked
package io.github.asyncapikafka.internal.plan;

import org.jspecify.annotations.NullMarked;
