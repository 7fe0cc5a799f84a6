package io.github.asyncapikafka.internal.settle;

/**
 * What one consumer has to do.
 *
 * @param runnable whether a record can run now
 * @param busy whether records are due, so that there is no need to fetch more
 * @param idle whether no record waits, other than for its due time
 * @param until when to look again at the latest
 */
public record Outlook(boolean runnable, boolean busy, boolean idle, long until) {
}
