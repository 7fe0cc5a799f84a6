/**
 * The page that a browser gets from the {@code deadletters} endpoint. It has handler
 * mappings of its own, since an Actuator operation can neither set a response's headers
 * nor read the request's CSRF token or the query of a POST.
 */
@NullMarked
package io.github.asyncapikafka.internal.page;

import org.jspecify.annotations.NullMarked;
