/**
 * Fits Spring Kafka's containers and listener adapters to the settling of records.
 */
@NullMarked
package io.github.asyncapikafka.internal.container;

import org.jspecify.annotations.NullMarked;
