/**
 * The values of the properties that choose how a plan is written.
 */
@NullMarked
package io.github.asyncapikafka.plan;

import org.jspecify.annotations.NullMarked;
