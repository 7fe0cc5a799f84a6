/**
 * Reads each DLQ into an index, and counts, selects and lists an operation's letters.
 */
@NullMarked
package io.github.asyncapikafka.internal.index;

import org.jspecify.annotations.NullMarked;
