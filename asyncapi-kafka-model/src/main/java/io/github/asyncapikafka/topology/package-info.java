/**
 * Topics, chains and ownership, and the rules that derive them from documents.
 */
@NullMarked
package io.github.asyncapikafka.topology;

import org.jspecify.annotations.NullMarked;
