package io.github.asyncapikafka.internal.plan;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.topology.Subject;

/**
 * What the Terraform modules have in common. Users' text enters them only through
 * {@link #string} or as a resource's name.
 */
final class Hcl {

	// The providers re-create a topic to lower its partitions, and delete a subject with
	// all its versions.
	static final String PROTECTED = """

			  lifecycle {
			    prevent_destroy = true
			  }
			""";

	// A guess is good enough to create a topic, but not to change one.
	private static final String PROTECTED_WITH_ITS_SIZE = """

			  lifecycle {
			    prevent_destroy = true
			    ignore_changes  = [config["max.message.bytes"]]
			  }
			""";

	private static final String PROVIDER = """
			    %s = {
			      source = "%s"
			    }
			""";

	private static final String VARIABLE = """

			variable "%s" {
			  description = "For topics whose document gives no %s."
			  type        = number
			}
			""";

	private static final Pattern SYNTAX = Pattern.compile("[\"\\\\\\p{Cc}]|[$%](?=\\{)");

	private Hcl() {
	}

	static String providers(List<String> sources) {
		return sources.stream()
			.map((source) -> PROVIDER.formatted(source.substring(source.indexOf('/') + 1), source))
			.collect(Collectors.joining("", "terraform {\n  required_providers {\n", "  }\n}\n"));
	}

	// Required variables, since a guess at these numbers could not be taken back.
	static String partitionsVariable(List<Plan.TopicEntry> topics) {
		return topics.stream().anyMatch((topic) -> topic.partitions() == null)
				? VARIABLE.formatted("default_partitions", "partitions") : "";
	}

	static String replicasVariable(List<Plan.TopicEntry> topics) {
		return topics.stream().anyMatch((topic) -> topic.replicas() == null)
				? VARIABLE.formatted("default_replication_factor", "replicas") : "";
	}

	static String partitions(Plan.TopicEntry topic) {
		return Objects.toString(topic.partitions(), "var.default_partitions");
	}

	static String replicas(Plan.TopicEntry topic) {
		return Objects.toString(topic.replicas(), "var.default_replication_factor");
	}

	static String lifecycle(Plan.TopicEntry topic) {
		return topic.sizeGuessed() ? PROTECTED_WITH_ITS_SIZE : PROTECTED;
	}

	static String config(Map<String, String> config) {
		if (config.isEmpty()) {
			return "";
		}
		int width = config.keySet().stream().mapToInt((key) -> string(key).length()).max().orElse(1);
		return config.entrySet()
			.stream()
			.map((entry) -> ("    %-" + width + "s = %s").formatted(string(entry.getKey()), string(entry.getValue())))
			.collect(Collectors.joining("\n", "\n  config = {\n", "\n  }\n"));
	}

	// Unique, since owned topics never differ in '.' and '_' alone.
	static String name(Plan.TopicEntry topic) {
		return identifier("topic", topic.name());
	}

	static String name(Acl acl) {
		return identifier(acl.operation().toLowerCase(Locale.ROOT), acl.resourceType(), acl.name(),
				Plan.fingerprint(acl.principal() + "\n" + acl.name()));
	}

	static String name(Subject subject) {
		return identifier("subject", subject.name(), Plan.fingerprint(subject.name()));
	}

	private static String identifier(String... parts) {
		return String.join("_", parts).replaceAll("[^a-zA-Z0-9-]", "_");
	}

	static String string(String text) {
		return '"' + SYNTAX.matcher(text).replaceAll((match) -> Matcher.quoteReplacement(switch (match.group()) {
			case "$", "%" -> match.group().repeat(2);
			case "\"", "\\" -> "\\" + match.group();
			default -> "\\u%04x".formatted(match.group().codePointAt(0));
		})) + '"';
	}

}
