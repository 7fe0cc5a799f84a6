/**
 * The Java API that finds dead letters, and replays, discards and restores them.
 */
@NullMarked
package io.github.asyncapikafka.deadletter;

import org.jspecify.annotations.NullMarked;
