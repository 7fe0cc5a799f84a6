/**
 * What an application's documents say about Kafka: topics, operations and error topics.
 */
@NullMarked
package io.github.asyncapikafka.topology;

import org.jspecify.annotations.NullMarked;
