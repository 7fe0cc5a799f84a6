/**
 * Checks and creates topics at startup, and monitors them afterwards.
 */
@NullMarked
package io.github.asyncapikafka.cluster;

import org.jspecify.annotations.NullMarked;
