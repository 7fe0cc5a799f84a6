package io.github.asyncapikafka.internal.plan;

import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.json.JsonMapper;

/**
 * Writes a plan as JSON with one value to a line, so that it diffs.
 */
final class JsonPlan {

	private JsonPlan() {
	}

	static String write(Plan plan) {
		DefaultIndenter indenter = new DefaultIndenter("  ", "\n");
		Separators separators = Separators.createDefaultInstance()
			.withObjectNameValueSpacing(Separators.Spacing.AFTER)
			.withArrayEmptySeparator("")
			.withObjectEmptySeparator("");
		return JsonMapper.shared()
			.writer()
			.with(new DefaultPrettyPrinter(separators).withObjectIndenter(indenter).withArrayIndenter(indenter))
			.writeValueAsString(plan) + "\n";
	}

}
