/**
 * The stored record of what was done with dead letters, which also lets only one action
 * run at a time.
 */
@NullMarked
package io.github.asyncapikafka.internal.journal;

import org.jspecify.annotations.NullMarked;
