/**
 * The starter's meters, and the details that it adds to health.
 */
@NullMarked
package io.github.asyncapikafka.internal.monitoring;

import org.jspecify.annotations.NullMarked;
