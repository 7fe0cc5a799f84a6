/**
 * Where clients connect and as whom, and when that has changed.
 */
@NullMarked
package io.github.asyncapikafka.internal.connection;

import org.jspecify.annotations.NullMarked;
