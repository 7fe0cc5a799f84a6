/**
 * Prints a topology for people and for provisioning tools.
 */
@NullMarked
package io.github.asyncapikafka.plan;

import org.jspecify.annotations.NullMarked;
