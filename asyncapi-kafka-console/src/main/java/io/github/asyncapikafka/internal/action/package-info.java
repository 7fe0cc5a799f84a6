/**
 * Runs replays, discards and restores, and closes those of instances that have died.
 */
@NullMarked
package io.github.asyncapikafka.internal.action;

import org.jspecify.annotations.NullMarked;
