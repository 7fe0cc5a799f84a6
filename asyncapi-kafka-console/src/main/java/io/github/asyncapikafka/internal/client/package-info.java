/**
 * The Kafka clients that read DLQs, and read and write journals.
 */
@NullMarked
package io.github.asyncapikafka.internal.client;

import org.jspecify.annotations.NullMarked;
