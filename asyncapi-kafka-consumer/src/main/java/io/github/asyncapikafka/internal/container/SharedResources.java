package io.github.asyncapikafka.internal.container;

import io.github.asyncapikafka.internal.consumer.RemovalReport;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.wire.MemoryBudget;

import org.springframework.context.ApplicationContext;
import org.springframework.scheduling.TaskScheduler;

/**
 * What all bound listeners of an application share.
 *
 * @param forwarder sends the failed records
 * @param budget the memory of all consumers
 * @param removals reports the records that topics remove
 * @param scheduler binds the consumers' meters, and watches those whose container has no
 * scheduler
 * @param context the application's context
 */
public record SharedResources(Forwarder forwarder, MemoryBudget budget, RemovalReport removals, TaskScheduler scheduler,
		ApplicationContext context) {
}
