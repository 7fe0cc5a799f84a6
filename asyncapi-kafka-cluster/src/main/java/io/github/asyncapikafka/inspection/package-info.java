/**
 * What the cluster reports about a topic, and how that differs from the document.
 */
@NullMarked
package io.github.asyncapikafka.inspection;

import org.jspecify.annotations.NullMarked;
