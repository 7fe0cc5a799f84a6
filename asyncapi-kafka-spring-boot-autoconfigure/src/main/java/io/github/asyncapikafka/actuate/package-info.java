/**
 * Health, endpoints and meters.
 */
@NullMarked
package io.github.asyncapikafka.actuate;

import org.jspecify.annotations.NullMarked;
