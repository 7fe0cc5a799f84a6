/**
 * Reads files into a tree that knows its locations, and follows references.
 */
@NullMarked
package io.github.asyncapikafka.internal.document;

import org.jspecify.annotations.NullMarked;
