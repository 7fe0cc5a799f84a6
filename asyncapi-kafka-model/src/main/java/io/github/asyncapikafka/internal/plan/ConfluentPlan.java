package io.github.asyncapikafka.internal.plan;

import java.util.List;
import java.util.Locale;

import io.github.asyncapikafka.internal.topology.Subject;
import io.github.asyncapikafka.topology.Topic;

/**
 * Writes a plan as a module for the confluentinc/confluent provider. The cluster, the
 * registry and their keys are left to the provider's configuration.
 */
final class ConfluentPlan {

	private static final int CLOUD_MAX_MESSAGE_BYTES = 2_097_164;

	private static final String TOPIC = """

			resource "confluent_kafka_topic" "%s" {
			  topic_name       = %s
			  partitions_count = %s
			%s%s}
			""";

	private static final String ACL = """

			resource "confluent_kafka_acl" "%s" {
			  resource_name = %s
			  resource_type = "%s"
			  pattern_type  = "%s"
			  principal     = %s
			  host          = "*"
			  operation     = "%s"
			  permission    = "ALLOW"
			}
			""";

	private static final String COMPATIBILITY = """

			resource "confluent_subject_config" "%s" {
			  subject_name        = %s
			  compatibility_level = "%s"
			}
			""";

	private static final String SCHEMA = """

			resource "confluent_schema" "%s" {
			  subject_name = %s
			  format       = "%s"
			  schema       = %s
			%s%s}
			""";

	private ConfluentPlan() {
	}

	static String write(Plan plan, PlanNotes notes) {
		List<Plan.TopicEntry> topics = plan.ownedTopics();
		StringBuilder module = new StringBuilder(notes.lines("# "))
			.append(Hcl.providers(List.of("confluentinc/confluent")))
			.append(Hcl.partitionsVariable(topics));
		for (Plan.TopicEntry topic : topics) {
			module.append(TOPIC.formatted(Hcl.name(topic), Hcl.string(topic.name()), Hcl.partitions(topic),
					Hcl.config(topic.configGuessingAtLeast(CLOUD_MAX_MESSAGE_BYTES + Topic.FAILURE_HEADROOM)),
					Hcl.lifecycle(topic)));
		}
		for (Acl acl : plan.acls()) {
			module.append(ACL.formatted(Hcl.name(acl), Hcl.string(acl.name()), constant(acl.resourceType()),
					constant(acl.patternType()), Hcl.string(acl.principal()), constant(acl.operation())));
		}
		plan.subjectsToProvision().forEach((subject) -> module.append(subject(subject)));
		return module.toString();
	}

	private static String subject(Subject subject) {
		String resource = Hcl.name(subject);
		String name = Hcl.string(subject.name());
		boolean configured = subject.compatibility() != null;
		// The level comes first, so that it judges the version that is registered with
		// it.
		return (configured ? COMPATIBILITY.formatted(resource, name, subject.compatibility()) : "") + SCHEMA.formatted(
				resource, name, subject.schemaType(), Hcl.string(subject.schema()),
				configured ? "\n  depends_on = [confluent_subject_config." + resource + "]\n" : "", Hcl.PROTECTED);
	}

	private static String constant(String camelCase) {
		return camelCase.replaceAll("(?<=[a-z])(?=[A-Z])", "_").toUpperCase(Locale.ROOT);
	}

}
