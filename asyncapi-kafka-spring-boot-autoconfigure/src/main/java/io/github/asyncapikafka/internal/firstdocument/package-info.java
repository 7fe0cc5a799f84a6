/**
 * Writes a first document from an application's listeners.
 */
@NullMarked
package io.github.asyncapikafka.internal.firstdocument;

import org.jspecify.annotations.NullMarked;
