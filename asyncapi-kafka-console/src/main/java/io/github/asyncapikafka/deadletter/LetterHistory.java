package io.github.asyncapikafka.deadletter;

import java.util.List;

/**
 * One dead letter, and what was done with it.
 *
 * @param letter the letter
 * @param actions the actions that took it, or the letters that it was before it failed
 * again, oldest first
 * @since 0.2.0
 */
public record LetterHistory(DeadLetter letter, List<DeadLetterAction> actions) {
}
