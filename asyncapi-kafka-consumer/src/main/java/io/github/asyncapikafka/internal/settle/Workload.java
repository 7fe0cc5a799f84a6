package io.github.asyncapikafka.internal.settle;

/**
 * What one consumer has to do.
 *
 * @param runnable whether its thread can decode or call a record now
 * @param busy whether records are due, so that there is no need to fetch more
 * @param idle whether no call runs and no record waits, other than for its due time
 * @param until when to look again at the latest
 */
public record Workload(boolean runnable, boolean busy, boolean idle, long until) {
}
