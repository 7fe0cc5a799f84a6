package io.github.asyncapikafka.internal.document;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/**
 * Reads JSON into values that know their line.
 *
 * @param tree the file that is read
 */
record JsonReader(TreeReader tree) {

	// Jackson's messages end in hints on its own settings, which users cannot change.
	private static final Pattern PARSER_ADVICE = Pattern
		.compile(": enable `.*| \\(not recognized as one .*|Source: [^;]*; ");

	Value read(String text) {
		// Avro's own parser allows comments.
		JsonFactory factory = JsonFactory.builder()
			.configure(JsonReadFeature.ALLOW_JAVA_COMMENTS, this.tree.file().endsWith(".avsc"))
			.build();
		try (JsonParser parser = factory.createParser(ObjectReadContext.empty(), text)) {
			if (parser.nextToken() == null) {
				return Value.scalar(1, null);
			}
			Value root = value(parser, line(parser), 1);
			if (parser.nextToken() != null) {
				throw new UnreadableException(line(parser), "Text follows the end of the JSON document. Remove it.");
			}
			return root;
		}
		catch (JacksonException ex) {
			TokenStreamLocation location = ex.getLocation();
			throw new UnreadableException((location != null) ? location.getLineNr() : 0,
					FalseSpaces.describe(ex.getOriginalMessage())
						.orElse("Not valid JSON: " + PARSER_ADVICE.matcher(ex.getOriginalMessage()).replaceAll("")));
		}
	}

	private Value value(JsonParser parser, int line, int depth) {
		Limits.checkDepth(line, depth);
		this.tree.limits().countValues(line, 1);
		if (parser.isExpectedStartObjectToken()) {
			Map<String, Value> entries = new HashMap<>();
			for (String key = parser.nextName(); key != null; key = parser.nextName()) {
				int keyLine = line(parser);
				parser.nextToken();
				this.tree.put(entries, key, value(parser, keyLine, depth + 1));
			}
			return Value.mapping(line, entries);
		}
		if (parser.isExpectedStartArrayToken()) {
			List<Value> items = new ArrayList<>();
			while (parser.nextToken() != JsonToken.END_ARRAY) {
				items.add(value(parser, line(parser), depth + 1));
			}
			return Value.list(line, items);
		}
		return Value.scalar(line, parser.hasToken(JsonToken.VALUE_NULL) ? null : parser.getString(),
				!parser.hasToken(JsonToken.VALUE_STRING));
	}

	private static int line(JsonParser parser) {
		return parser.currentTokenLocation().getLineNr();
	}

}
