package io.github.asyncapikafka.internal.firstdocument;

import org.jspecify.annotations.Nullable;

/**
 * A topic that a listener reads.
 *
 * @param listener the listener
 * @param topic the topic
 * @param group its group, or {@code null} when it has none that a document can name
 * @param retries its retry topics, or {@code null} when it has none
 */
record TopicReading(DeclaredListener listener, Name topic, @Nullable Name group, @Nullable SpringRetries retries) {

}
