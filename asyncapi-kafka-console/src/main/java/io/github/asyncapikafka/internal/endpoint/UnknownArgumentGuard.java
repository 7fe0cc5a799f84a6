package io.github.asyncapikafka.internal.endpoint;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.Selection;

import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameter;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;

/**
 * Refuses a request to {@link DeadLettersEndpoint} that has an argument it does not know,
 * or a null that would widen what it does. Actuator would ignore both, and so show other
 * customers' records, or discard everything.
 */
public final class UnknownArgumentGuard implements OperationInvokerAdvisor {

	@Override
	public OperationInvoker apply(EndpointId endpointId, OperationType type, OperationParameters parameters,
			OperationInvoker invoker) {
		if (!endpointId.equals(EndpointId.of(DeadLettersEndpoint.ID))) {
			return invoker;
		}
		List<String> known = parameters.stream()
			.filter((parameter) -> parameter.getType() == String.class)
			.map(OperationParameter::getName)
			.toList();
		return (context) -> {
			Map<String, Object> arguments = new TreeMap<>(context.getArguments());
			// The path arrives as an array, and anything else of that name is an argument
			arguments.entrySet()
				.removeIf(
						(argument) -> argument.getKey().equals("operation") && argument.getValue() instanceof String[]);
			List<String> unknown = arguments.keySet().stream().filter((name) -> !known.contains(name)).toList();
			List<String> unset = Stream.concat(Selection.FIELDS.stream(), Stream.of("limit", "dryRun", "value"))
				.filter((name) -> arguments.containsKey(name) && arguments.get(name) == null)
				.toList();
			if (unknown.isEmpty() && unset.isEmpty()) {
				return invoker.invoke(context);
			}
			return DeadLettersEndpoint.refusal(WebEndpointResponse.STATUS_BAD_REQUEST,
					unknown.isEmpty() ? "The arguments " + unset + " are null. Give them a value, or leave them out."
							: "Unknown arguments " + unknown + ". This request takes "
									+ (known.isEmpty() ? "none" : known) + ".");
		};
	}

}
