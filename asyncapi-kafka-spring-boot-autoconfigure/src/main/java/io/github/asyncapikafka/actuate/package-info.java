/**
 * The health indicator and the {@code asyncapi} endpoint.
 */
@NullMarked
package io.github.asyncapikafka.actuate;

import org.jspecify.annotations.NullMarked;
