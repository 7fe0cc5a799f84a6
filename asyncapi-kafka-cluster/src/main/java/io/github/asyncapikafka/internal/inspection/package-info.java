/**
 * Reads the cluster, and compares it with the document: topic state, offsets and drift.
 * Nothing here changes a topic.
 */
@NullMarked
package io.github.asyncapikafka.internal.inspection;

import org.jspecify.annotations.NullMarked;
