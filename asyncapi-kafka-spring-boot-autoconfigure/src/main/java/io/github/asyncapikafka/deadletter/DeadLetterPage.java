package io.github.asyncapikafka.deadletter;

import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * Some of an operation's pending dead letters, oldest first.
 *
 * @param backlog the count of all of them
 * @param records the dead letters of this page
 * @param next what to pass as {@code after} for the next page, or {@code null} on the
 * last
 */
public record DeadLetterPage(Backlog backlog, List<DeadLetter> records, @Nullable String next) {
}
