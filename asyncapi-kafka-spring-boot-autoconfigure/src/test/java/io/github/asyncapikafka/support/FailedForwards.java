package io.github.asyncapikafka.support;

import io.github.asyncapikafka.internal.forward.ForwardingObserver;
import io.github.asyncapikafka.topology.Operation;

import org.springframework.context.annotation.Primary;

@Primary
public record FailedForwards(Calls calls) implements ForwardingObserver {

	@Override
	public void forwardFailed(Operation operation) {
		this.calls.note("forwardFailed", operation.id());
	}

}
