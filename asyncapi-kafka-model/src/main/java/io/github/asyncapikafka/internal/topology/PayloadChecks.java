package io.github.asyncapikafka.internal.topology;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.document.Documents;
import io.github.asyncapikafka.internal.document.InvalidDocumentException;
import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Problems;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.topology.Declarations.Use;
import io.github.asyncapikafka.internal.validation.JsonSchemaCheck;
import io.github.asyncapikafka.internal.validation.PayloadCheck;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

import org.springframework.util.ClassUtils;

/**
 * The checks of the operations that have {@code validate-payload}. Without one, no
 * message is opened and the validator is not loaded.
 */
public final class PayloadChecks {

	private static final String PROPERTY = "validate-payload";

	private static final String VALIDATOR = "com.networknt.schema.SchemaRegistry";

	private final Map<String, PayloadCheck> byOperation = new HashMap<>();

	/**
	 * Read the schemas.
	 * @param documents the documents, from which the topology has been read
	 * @param topology the topology
	 * @param validates whether an operation's id has the property, if only by default
	 * @param validatesItself whether it has the property of its own
	 * @throws InvalidDocumentException if an operation's values cannot be checked
	 */
	public PayloadChecks(Documents documents, Topology topology, Predicate<String> validates,
			Predicate<String> validatesItself) {
		Problems problems = documents.problems();
		Map<List<?>, List<Operation>> byReader = topology.operations()
			.stream()
			.filter((operation) -> operation.replyTo() == null)
			.collect(Collectors.groupingBy(PayloadChecks::reader));
		List<Operation> checked = new ArrayList<>();
		byReader.values().forEach((together) -> {
			Operation chained = together.stream().filter((each) -> each.chain() != null).findFirst().orElse(null);
			if (chained != null && validates.test(chained.id())) {
				checked.add(chained);
				return;
			}
			together.stream()
				.filter((operation) -> validates.test(operation.id()))
				.forEach((operation) -> reportUnchecked(operation, chained, validatesItself.test(operation.id()),
						problems));
		});
		if (!checked.isEmpty() && hasValidator(problems)) {
			Map<String, List<Use>> uses = new Declarations(documents).uses.stream()
				.collect(Collectors.groupingBy(Use::id));
			for (Operation operation : checked) {
				this.byOperation.put(operation.id(),
						read(Objects.requireNonNull(byReader.get(reader(operation)))
							.stream()
							.flatMap((each) -> uses.getOrDefault(each.id(), List.of()).stream())
							.toList()));
			}
		}
		problems.throwIfAny();
	}

	/**
	 * Return an operation's check.
	 * @param operationId the operation's id
	 * @return the check, or {@code null} if its values are not checked
	 */
	public @Nullable PayloadCheck of(String operationId) {
		return this.byOperation.get(operationId);
	}

	/**
	 * Operations on one topic in one group have one listener, which gets the messages of
	 * all of them.
	 */
	private static List<?> reader(Operation operation) {
		return List.of(operation.action(), operation.topic(), Objects.toString(operation.groupId(), ""));
	}

	private static void reportUnchecked(Operation operation, @Nullable Operation chained, boolean itself,
			Problems problems) {
		boolean receives = operation.action() == Operation.Action.RECEIVE;
		if (itself) {
			problems.add(Overrides.property("operations", operation.id()) + "." + PROPERTY, !receives
					? "Only values that are received are checked, and this operation sends. Remove the property."
					: (chained != null)
							? "Its records take the error topics of " + Text.quote(chained.id()) + ". Set it there."
							: "The operation has no DLQ for an invalid value. Add x-error-topics to its Kafka binding.");
		}
		else if (receives && chained == null) {
			problems.warn("The operation " + Text.quote(operation.id()) + " has no error topics, so the default "
					+ PROPERTY + " does not apply to it. Add x-error-topics to its Kafka binding.");
		}
	}

	private static boolean hasValidator(Problems problems) {
		// Version 2 has the same classes, for Jackson 2
		if (ClassUtils.isPresent(VALIDATOR, null)
				&& ClassUtils.hasMethod(ClassUtils.resolveClassName(VALIDATOR, null), "getSchema", JsonNode.class)) {
			return true;
		}
		problems.add(PROPERTY, "It needs a JSON Schema validator. Add the dependency "
				+ "com.networknt:json-schema-validator, in version 3.0.9 or a later 3.x.");
		return false;
	}

	private static PayloadCheck read(List<Use> uses) {
		List<JsonSchemaCheck.Payload> payloads = new ArrayList<>();
		Set<List<Object>> seen = new HashSet<>();
		int idBytes = Integer.BYTES;
		for (Use use : uses) {
			List<Message> messages = Message.of(use);
			if (messages.isEmpty()) {
				use.node()
					.problem(PROPERTY + " needs the messages of " + Text.quote(use.id())
							+ ", and it has none. Add them, or set it to false for the operation.");
			}
			for (Message message : messages) {
				if (hasJsonPayload(message, use.channel().root()) && seen.add(message.schema().definitions())) {
					payloads.add(new JsonSchemaCheck.Payload(message.id(), message.schema(), message.schemaFormat()));
				}
				if (message.hasLongSchemaId()) {
					idBytes = Long.BYTES;
				}
			}
		}
		return new JsonSchemaCheck(payloads, idBytes);
	}

	private static boolean hasJsonPayload(Message message, Node document) {
		Node own = message.node().get("contentType");
		Node contentType = own.isPresent() ? own : document.get("defaultContentType");
		String type = contentType.text();
		if (type != null && !type.toLowerCase(Locale.ROOT).contains("json")) {
			contentType.problem(PROPERTY + " checks JSON, but the message " + Text.quote(message.id()) + " is "
					+ Text.quote(type) + ". Set it to false for the operation.");
			return false;
		}
		if (!message.schema().isPresent()) {
			message.schema()
				.problem(PROPERTY + " needs the schema of the message " + Text.quote(message.id())
						+ ". Give it a payload; 'payload: {}' takes any JSON.");
		}
		return message.schema().isPresent();
	}

}
