/**
 * Choosing a failed record's next topic, and sending its copy until the broker has it.
 */
@NullMarked
package io.github.asyncapikafka.internal.forward;

import org.jspecify.annotations.NullMarked;
