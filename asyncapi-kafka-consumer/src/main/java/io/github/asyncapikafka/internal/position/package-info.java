/**
 * The stored position: which records beyond a commit are finished, as it is kept in the
 * commit's metadata and in the journal. docs/position.md describes the format.
 */
@NullMarked
package io.github.asyncapikafka.internal.position;

import org.jspecify.annotations.NullMarked;
