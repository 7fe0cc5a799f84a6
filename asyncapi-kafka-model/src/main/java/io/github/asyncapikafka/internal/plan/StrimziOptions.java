package io.github.asyncapikafka.internal.plan;

import io.github.asyncapikafka.plan.StrimziAuthentication;
import org.jspecify.annotations.Nullable;

/**
 * What a Strimzi plan needs to know beyond the documents.
 *
 * @param cluster the Kafka resource that its resources belong to
 * @param authentication how its users authenticate, or {@code null} to write none
 */
public record StrimziOptions(String cluster, @Nullable StrimziAuthentication authentication) {
}
