/**
 * The rules that derive a topology and its subjects from documents and properties.
 */
@NullMarked
package io.github.asyncapikafka.internal.topology;

import org.jspecify.annotations.NullMarked;
