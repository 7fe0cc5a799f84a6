/**
 * Calls of a listener: its adapters, interceptors, meters, transactions and threads.
 */
@NullMarked
package io.github.asyncapikafka.internal.call;

import org.jspecify.annotations.NullMarked;
