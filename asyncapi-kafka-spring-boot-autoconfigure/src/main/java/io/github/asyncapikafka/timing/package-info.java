/**
 * How the starter sets up Spring's scheduler and back-off.
 */
@NullMarked
package io.github.asyncapikafka.timing;

import org.jspecify.annotations.NullMarked;
