package io.github.asyncapikafka.deadletter;

/**
 * Published when an action has ended: by its own instance, or by the one that finds that
 * it has died.
 *
 * @param action the action
 * @param outcome how it has ended
 * @since 0.2.0
 */
public record DeadLetterActionEvent(DeadLetterAction action, Progress outcome) {
}
