package io.github.asyncapikafka.internal.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;

/**
 * Reads a Protobuf schema far enough to name its message and see its imports.
 */
final class ProtobufSchemaReader {

	// Comments and strings are tokens, so that nothing in them counts.
	private static final Pattern TOKEN = Pattern
		.compile("//.*+|/\\*(?s:.*?)\\*/|\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'|[\\w.]++|[{};]");

	private static final Pattern KNOWN_TO_REGISTRIES = Pattern.compile(".(google/protobuf|google/type|confluent)/.*");

	private ProtobufSchemaReader() {
	}

	static Optional<Schema> read(Node node, String messageId) {
		String text = node.content();
		if (text == null) {
			return Optional.empty();
		}
		String prefix = "";
		List<String> messages = new ArrayList<>();
		for (List<String> statement : topLevelStatements(text)) {
			String last = statement.get(statement.size() - 1);
			if (statement.get(0).equals("import") && !KNOWN_TO_REGISTRIES.matcher(last).matches()) {
				node.problem("The schema imports " + last
						+ ", but a subject's schema must stand alone. Copy those types into it.");
				return Optional.empty();
			}
			if (statement.get(0).equals("package")) {
				prefix = last + ".";
			}
			if (statement.get(0).equals("message")) {
				messages.add(last);
			}
		}
		if (messages.isEmpty()) {
			node.problem("The schema of " + Text.quote(messageId)
					+ " defines no Protobuf message. Give it the text of a .proto file, or a $ref to one.");
			return Optional.empty();
		}
		return Optional.of(new Schema(text, prefix + (messages.contains(messageId) ? messageId : messages.get(0))));
	}

	private static List<List<String>> topLevelStatements(String text) {
		List<List<String>> statements = new ArrayList<>();
		List<String> words = new ArrayList<>();
		int depth = 0;
		for (String token : TOKEN.matcher(text).results().map(MatchResult::group).toList()) {
			if (List.of("{", "}", ";").contains(token)) {
				if (depth == 0 && !words.isEmpty()) {
					statements.add(List.copyOf(words));
				}
				words.clear();
				depth += token.equals("{") ? 1 : token.equals("}") ? -1 : 0;
			}
			else if (!token.startsWith("/")) {
				words.add(token);
			}
		}
		return statements;
	}

}
