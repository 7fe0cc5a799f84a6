package io.github.asyncapikafka.internal.endpoint;

import java.util.LinkedHashMap;

import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetterActionEvent;
import io.github.asyncapikafka.deadletter.SteeringAction;

import org.springframework.boot.actuate.audit.listener.AuditApplicationEvent;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.EventListener;

/**
 * Turns the end of each dead-letter action into a Spring Boot audit event.
 *
 * @param events is given the audit events
 */
public record DeadLetterAudit(ApplicationEventPublisher events) {

	@EventListener
	void record(DeadLetterActionEvent event) {
		DeadLetterAction action = event.action();
		this.events.publishEvent(
				new AuditApplicationEvent(action.principal(), "DEAD_LETTERS_" + action.kind(), new LinkedHashMap<>(
						DeadLetterJson.action(action, event.outcome()).put("operation", action.operation()).fields)));
	}

	@EventListener
	void record(SteeringAction action) {
		this.events.publishEvent(new AuditApplicationEvent(action.principal(), "DEAD_LETTERS_" + action.kind().name(),
				new LinkedHashMap<>(SteeringJson.action(action).put("operation", action.operation()).fields)));
	}

}
