/**
 * Checks JSON values against the schemas of an operation's messages.
 */
@NullMarked
package io.github.asyncapikafka.internal.validation;

import org.jspecify.annotations.NullMarked;
