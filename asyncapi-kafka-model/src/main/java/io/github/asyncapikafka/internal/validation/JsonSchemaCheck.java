package io.github.asyncapikafka.internal.validation;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

import com.networknt.schema.Error;
import com.networknt.schema.Schema;
import com.networknt.schema.path.NodePath;
import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Checks values against the JSON schemas of an operation's messages. The validator's own
 * messages quote the value, so a violation is put together from the schema alone.
 */
public final class JsonSchemaCheck implements PayloadCheck {

	private static final int MAX_MESSAGES = 3;

	private static final int MAX_RULE_CHARS = 60;

	/** The rules that fail for one property, which the validator names apart. */
	private static final Set<String> PROPERTY_RULES = Set.of("required", "additionalProperties",
			"unevaluatedProperties", "propertyNames");

	private final List<Compiled> messages = new ArrayList<>();

	private final Set<String> names = new HashSet<>();

	private final int idBytes;

	/**
	 * Create a check, and report each schema that cannot be used.
	 * @param messages the operation's messages
	 * @param idBytes the length of a Schema Registry's id before a value
	 */
	public JsonSchemaCheck(List<Payload> messages, int idBytes) {
		this.idBytes = idBytes;
		messages.stream().filter((each) -> SchemaBundle.isJson(each.format(), each.schema())).forEach(this::add);
	}

	private void add(Payload message) {
		SchemaBundle bundle = new SchemaBundle(message.schema());
		JsonNode schema = bundle.schema();
		try {
			if (schema != null) {
				this.messages.add(new Compiled(message.id(), SchemaValidators.compile(schema)));
				this.names.addAll(bundle.names());
			}
		}
		catch (RuntimeException | StackOverflowError ex) {
			message.schema().problem("The validator cannot use this schema (" + ex + "). Simplify it.");
		}
	}

	@Override
	public @Nullable String violation(ByteBuffer value) {
		try {
			return violation(ExactJson.read(withoutSchemaId(value)), value.remaining());
		}
		catch (ExactJson.NotJsonException ex) {
			return "The value " + ex.getMessage();
		}
		catch (RuntimeException | StackOverflowError ex) {
			return "The value cannot be checked, since the validator fails on it with " + ex.getClass().getName();
		}
	}

	/**
	 * A registry's serializer writes a zero byte and an id, and no JSON begins with zero.
	 */
	private ByteBuffer withoutSchemaId(ByteBuffer value) {
		return (value.remaining() > this.idBytes && value.get(value.position()) == 0)
				? value.duplicate().position(value.position() + 1 + this.idBytes) : value;
	}

	private @Nullable String violation(JsonNode value, int bytes) {
		String undecided = null;
		List<Map.Entry<String, List<Error>>> mismatches = new ArrayList<>();
		for (Compiled message : this.messages) {
			try {
				List<Error> errors = new PatternBudget(bytes).spendOn(() -> message.schema().validate(value));
				if (errors.isEmpty()) {
					return null;
				}
				mismatches.add(Map.entry(message.id(), errors));
			}
			catch (PatternBudget.LimitException ex) {
				undecided = "The value cannot be checked against the message %s, since the pattern %s %s"
					.formatted(Text.quote(message.id()), Text.printable(shortened(ex.pattern)), ex.getMessage());
			}
		}
		if (undecided != null) {
			return undecided;
		}
		// The message that was meant is likely to have the fewest errors
		return mismatches.stream()
			.sorted(Comparator.comparingInt((mismatch) -> mismatch.getValue().size()))
			.limit(MAX_MESSAGES)
			.map((mismatch) -> Text.quote(mismatch.getKey()) + " (" + describe(mismatch.getValue()) + ")")
			.collect(Collectors.joining(" or ", "The value does not match the message ",
					(mismatches.size() > MAX_MESSAGES) ? " or any other" : ""));
	}

	private String describe(List<Error> errors) {
		return errors.stream()
			.limit(SchemaValidators.MAX_VIOLATIONS)
			.map((error) -> Text.printable(path(error) + " breaks " + rule(error)))
			.distinct()
			.collect(Collectors.joining("; ", "", (errors.size() > SchemaValidators.MAX_VIOLATIONS) ? "; ..." : ""));
	}

	/**
	 * Return a JSON pointer, with a star for each name that only the value has.
	 */
	private String path(Error error) {
		NodePath location = error.getInstanceLocation();
		if (error.getProperty() != null && PROPERTY_RULES.contains(error.getKeyword())) {
			location = location.append(error.getProperty());
		}
		StringBuilder path = new StringBuilder();
		for (; location.getParent() != null; location = location.getParent()) {
			Object step = location.getElement(-1);
			path.insert(0, "/" + ((step instanceof String name)
					? (this.names.contains(name) ? name.replace("~", "~0").replace("/", "~1") : "*") : step));
		}
		return path.isEmpty() ? "the root" : path.toString();
	}

	private static String rule(Error error) {
		String keyword = error.getKeyword();
		JsonNode limit = error.getSchemaNode();
		if (limit == null || keyword.equals("required") || keyword.equals("false") || limit.isObject()
				|| limit.valueStream().anyMatch(JsonNode::isContainer)) {
			return keyword;
		}
		return keyword + ": " + shortened(limit.isString() ? limit.stringValue() : ExactJson.write(limit));
	}

	private static String shortened(String rule) {
		return (rule.length() > MAX_RULE_CHARS) ? rule.substring(0, MAX_RULE_CHARS) + "..." : rule;
	}

	/**
	 * The payload of a message.
	 *
	 * @param id the message's id
	 * @param schema its schema
	 * @param format its {@code schemaFormat}
	 */
	public record Payload(String id, Node schema, @Nullable String format) {
	}

	private record Compiled(String id, Schema schema) {
	}

}
