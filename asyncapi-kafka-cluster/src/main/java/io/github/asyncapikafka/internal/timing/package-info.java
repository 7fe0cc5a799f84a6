/**
 * How the starter sets up Spring's scheduler and back-off.
 */
@NullMarked
package io.github.asyncapikafka.internal.timing;

import org.jspecify.annotations.NullMarked;
