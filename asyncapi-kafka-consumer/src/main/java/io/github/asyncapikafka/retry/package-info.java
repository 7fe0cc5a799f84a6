/**
 * What an application may import of retries: failure headers, events and the refusal of a
 * listener.
 */
@NullMarked
package io.github.asyncapikafka.retry;

import org.jspecify.annotations.NullMarked;
