/**
 * Real Kafka brokers on loopback.
 */
@NullMarked
package io.github.asyncapikafka.testing;

import org.jspecify.annotations.NullMarked;
