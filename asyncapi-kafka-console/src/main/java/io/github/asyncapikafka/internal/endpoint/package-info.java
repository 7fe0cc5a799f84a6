/**
 * Dead letters over HTTP.
 */
@NullMarked
package io.github.asyncapikafka.internal.endpoint;

import org.jspecify.annotations.NullMarked;
