package io.github.asyncapikafka.plan;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import org.springframework.util.StringUtils;

/**
 * Writes a plan's owned topics and ACLs as a module for the Mongey/kafka provider.
 */
final class TerraformPlan {

	private static final String PROVIDER = """
			terraform {
			  required_providers {
			    kafka = {
			      source = "Mongey/kafka"
			    }
			  }
			}
			""";

	private static final String VARIABLE = """

			variable "%s" {
			  description = "For topics whose document gives no %s."
			  type        = number
			}
			""";

	// The provider re-creates a topic to lower its partitions, which deletes its records.
	private static final String TOPIC = """

			resource "kafka_topic" "%s" {
			  name               = %s
			  partitions         = %s
			  replication_factor = %s
			%s
			  lifecycle {
			    prevent_destroy = true
			%s  }
			}
			""";

	// A guess is good enough to create a topic, but not to change one.
	private static final String KEEP_SIZE = "    ignore_changes  = [config[\"max.message.bytes\"]]\n";

	private static final String ACL = """

			resource "kafka_acl" "%s" {
			  resource_name                = %s
			  resource_type                = "%s"
			  resource_pattern_type_filter = "Literal"
			  acl_principal                = %s
			  acl_host                     = "*"
			  acl_operation                = "%s"
			  acl_permission_type          = "Allow"
			}
			""";

	private static final Pattern SYNTAX = Pattern.compile("[\"\\\\\\p{Cc}]|[$%](?=\\{)");

	private TerraformPlan() {
	}

	static String write(Plan plan, Notes notes) {
		List<Plan.TopicEntry> topics = plan.ownedTopics();
		StringBuilder module = new StringBuilder(notes.lines("# ")).append(PROVIDER);
		// The provider requires both numbers, and a guess could not be taken back.
		if (topics.stream().anyMatch((topic) -> topic.partitions() == null)) {
			module.append(VARIABLE.formatted("default_partitions", "partitions"));
		}
		if (topics.stream().anyMatch((topic) -> topic.replicas() == null)) {
			module.append(VARIABLE.formatted("default_replication_factor", "replicas"));
		}
		for (Plan.TopicEntry topic : topics) {
			// Unique, since owned topics never differ in '.' and '_' alone.
			module.append(TOPIC.formatted(identifier("topic_" + topic.name()), string(topic.name()),
					Objects.toString(topic.partitions(), "var.default_partitions"),
					Objects.toString(topic.replicas(), "var.default_replication_factor"), config(topic.config()),
					topic.sizeGuessed() ? KEEP_SIZE : ""));
		}
		for (Acl acl : plan.acls()) {
			String name = String.join("_", acl.operation().toLowerCase(Locale.ROOT), acl.resourceType(), acl.name(),
					Identifiers.fingerprint(acl.principal() + "\n" + acl.name()));
			module.append(ACL.formatted(identifier(name), string(acl.name()),
					StringUtils.capitalize(acl.resourceType()), string(acl.principal()), acl.operation()));
		}
		return module.toString();
	}

	private static String config(Map<String, String> config) {
		if (config.isEmpty()) {
			return "";
		}
		int width = config.keySet().stream().mapToInt((key) -> string(key).length()).max().orElse(1);
		return config.entrySet()
			.stream()
			.map((entry) -> ("    %-" + width + "s = %s").formatted(string(entry.getKey()), string(entry.getValue())))
			.collect(Collectors.joining("\n", "\n  config = {\n", "\n  }\n"));
	}

	private static String identifier(String name) {
		return name.replaceAll("[^a-zA-Z0-9-]", "_");
	}

	private static String string(String text) {
		return '"' + SYNTAX.matcher(text).replaceAll((match) -> Matcher.quoteReplacement(switch (match.group()) {
			case "$", "%" -> match.group().repeat(2);
			case "\"", "\\" -> "\\" + match.group();
			default -> "\\u%04x".formatted(match.group().codePointAt(0));
		})) + '"';
	}

}
