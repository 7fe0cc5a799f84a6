package io.github.asyncapikafka.actuate;

import java.util.List;

import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameter;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;

/**
 * Refuses a write to {@link DeadLettersEndpoint} that has an argument it does not know.
 * Actuator would ignore it, and a misspelt {@code dryRun} or {@code limit} would discard
 * everything.
 */
public final class UnknownArgumentGuard implements OperationInvokerAdvisor {

	@Override
	public OperationInvoker apply(EndpointId endpointId, OperationType type, OperationParameters parameters,
			OperationInvoker invoker) {
		if (type != OperationType.WRITE || !endpointId.equals(EndpointId.of(DeadLettersEndpoint.ID))) {
			return invoker;
		}
		List<String> known = parameters.stream().map(OperationParameter::getName).toList();
		return (context) -> {
			List<String> unknown = context.getArguments()
				.keySet()
				.stream()
				.filter((name) -> !known.contains(name))
				.toList();
			return unknown.isEmpty() ? invoker.invoke(context)
					: DeadLettersEndpoint.refusal(WebEndpointResponse.STATUS_BAD_REQUEST,
							"Unknown arguments " + unknown + ". Use 'action', 'limit' and 'dryRun'.");
		};
	}

}
