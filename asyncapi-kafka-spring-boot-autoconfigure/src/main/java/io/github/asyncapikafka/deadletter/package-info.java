/**
 * Lists, replays and discards dead letters.
 */
@NullMarked
package io.github.asyncapikafka.deadletter;

import org.jspecify.annotations.NullMarked;
