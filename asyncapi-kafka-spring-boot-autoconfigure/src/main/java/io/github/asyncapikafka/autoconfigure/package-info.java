/**
 * Auto-configuration, properties and failure analyzers.
 */
@NullMarked
package io.github.asyncapikafka.autoconfigure;

import org.jspecify.annotations.NullMarked;
