package io.github.asyncapikafka.internal.validation;

import java.time.DateTimeException;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import com.networknt.schema.Error;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaContext;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.dialect.DialectId;
import com.networknt.schema.dialect.Dialects;
import com.networknt.schema.format.DateTimeFormat;
import com.networknt.schema.keyword.AbstractKeyword;
import com.networknt.schema.keyword.KeywordValidator;
import com.networknt.schema.keyword.RefValidator;
import com.networknt.schema.path.NodePath;
import tools.jackson.databind.JsonNode;

/**
 * Sets the validator up for JSON Schema 2019-09. It is given whole schemas, and has no
 * loader that could fetch one.
 */
final class SchemaValidators {

	/** How many of the rules that a value breaks are named. */
	static final int MAX_VIOLATIONS = 5;

	private static final SchemaRegistry REGISTRY = SchemaRegistry.withDialect(
			Dialect.builder(Dialects.getDraft201909())
				.keyword(new ReferenceKeyword())
				.format(new QuietDateTime())
				.build(),
			(registry) -> registry.schemaRegistryConfig(SchemaRegistryConfig.builder()
				.regularExpressionFactory(PatternBudget::compile)
				.formatAssertionsEnabled(true)
				.preloadSchema(false)
				.build()));

	/** It comes from the validator's jar. */
	private static final Schema META_SCHEMA = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2019_09)
		.getSchema(SchemaLocation.of(DialectId.DRAFT_2019_09));

	private SchemaValidators() {
	}

	static Schema compile(JsonNode schema) {
		Schema compiled = REGISTRY.getSchema(schema);
		compiled.initializeValidators();
		return compiled;
	}

	/**
	 * Return the first fault of each keyword of a schema, by that keyword.
	 */
	static Map<String, String> faults(JsonNode schema) {
		Map<String, String> faults = new HashMap<>();
		META_SCHEMA.validate(schema)
			.forEach((error) -> faults.putIfAbsent(error.getInstanceLocation().getName(0), error.getMessage()));
		return faults;
	}

	/**
	 * Return why a regular expression cannot be used, if it cannot.
	 */
	static Optional<String> patternFault(String pattern) {
		try {
			PatternBudget.compile(pattern);
			return Optional.empty();
		}
		catch (IllegalArgumentException ex) {
			return String.valueOf(ex.getMessage()).lines().findFirst();
		}
	}

	/**
	 * The validator's own logs a value that it cannot parse.
	 */
	private static final class QuietDateTime extends DateTimeFormat {

		@Override
		public boolean matches(ExecutionContext context, String value) {
			try {
				return Ethlo.isValid(value);
			}
			catch (DateTimeException | IllegalArgumentException | IndexOutOfBoundsException ex) {
				return false;
			}
		}

	}

	private static final class ReferenceKeyword extends AbstractKeyword {

		ReferenceKeyword() {
			super("$ref");
		}

		@Override
		public KeywordValidator newValidator(SchemaLocation location, JsonNode reference, Schema parent,
				SchemaContext context) {
			return new CheckedOnce(location, reference, parent, context);
		}

	}

	/**
	 * Checks each object or array once against a definition. Otherwise a recursive
	 * {@code oneOf} would take twice as long for each level of a value.
	 */
	private static final class CheckedOnce extends RefValidator {

		CheckedOnce(SchemaLocation location, JsonNode reference, Schema parent, SchemaContext context) {
			super(location, reference, parent, context);
		}

		@Override
		public void validate(ExecutionContext context, JsonNode value, JsonNode root, NodePath path) {
			// The unevaluated keywords need to see each property and item being checked
			if (!value.isContainer() || hasUnevaluatedPropertiesInEvaluationPath(context)
					|| hasUnevaluatedItemsInEvaluationPath(context)) {
				super.validate(context, value, root, path);
				return;
			}
			Map<JsonNode, List<Error>> checked = context.getCollectorContext()
				.computeIfAbsent(this.schemaNode.asString(), (definition) -> new IdentityHashMap<>(4));
			List<Error> errors = context.getErrors();
			List<Error> known = checked.get(value);
			if (known != null) {
				errors.addAll(known);
				return;
			}
			int before = errors.size();
			super.validate(context, value, root, path);
			errors.subList(Math.min(before + MAX_VIOLATIONS + 1, errors.size()), errors.size()).clear();
			checked.put(value, List.copyOf(errors.subList(before, errors.size())));
		}

	}

}
