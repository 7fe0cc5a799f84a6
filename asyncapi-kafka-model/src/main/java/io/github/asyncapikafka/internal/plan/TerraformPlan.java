package io.github.asyncapikafka.internal.plan;

import java.util.List;
import java.util.regex.Pattern;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.schema.SchemaType;
import io.github.asyncapikafka.internal.topology.Subject;

import org.springframework.util.StringUtils;

/**
 * Writes a plan as a module for the Mongey/kafka and cultureamp/schemaregistry providers.
 */
final class TerraformPlan {

	private static final String TOPIC = """

			resource "kafka_topic" "%s" {
			  name               = %s
			  partitions         = %s
			  replication_factor = %s
			%s%s}
			""";

	private static final String ACL = """

			resource "kafka_acl" "%s" {
			  resource_name                = %s
			  resource_type                = "%s"
			  resource_pattern_type_filter = "%s"
			  acl_principal                = %s
			  acl_host                     = "*"
			  acl_operation                = "%s"
			  acl_permission_type          = "Allow"
			}
			""";

	private static final String SUBJECT = """

			resource "schemaregistry_schema" "%s" {
			  subject     = %s
			  schema_type = "%s"
			  schema      = %s
			%s%s}
			""";

	private static final Pattern SUBJECT_NAME = Pattern.compile("[A-Za-z0-9._-]{1,249}");

	private TerraformPlan() {
	}

	static String write(Plan plan, PlanNotes notes) {
		List<Plan.TopicEntry> topics = plan.ownedTopics();
		List<Subject> subjects = plan.subjectsToProvision()
			.stream()
			.filter((subject) -> fitsProvider(subject, notes))
			.toList();
		StringBuilder module = new StringBuilder(notes.lines("# "))
			.append(Hcl.providers(subjects.isEmpty() ? List.of("Mongey/kafka")
					: List.of("Mongey/kafka", "cultureamp/schemaregistry")))
			.append(Hcl.partitionsVariable(topics))
			.append(Hcl.replicasVariable(topics));
		for (Plan.TopicEntry topic : topics) {
			module.append(TOPIC.formatted(Hcl.name(topic), Hcl.string(topic.name()), Hcl.partitions(topic),
					Hcl.replicas(topic), Hcl.config(topic.config()), Hcl.lifecycle(topic)));
		}
		for (Acl acl : plan.acls()) {
			module.append(ACL.formatted(Hcl.name(acl), Hcl.string(acl.name()), resourceType(acl),
					StringUtils.capitalize(acl.patternType()), Hcl.string(acl.principal()), acl.operation()));
		}
		for (Subject subject : subjects) {
			String compatibility = (subject.compatibility() != null)
					? "\n  compatibility_level = " + Hcl.string(subject.compatibility()) + "\n" : "";
			module.append(SUBJECT.formatted(Hcl.name(subject), Hcl.string(subject.name()), subject.schemaType(),
					Hcl.string(subject.schema()), compatibility, Hcl.PROTECTED));
		}
		return module.toString();
	}

	private static String resourceType(Acl acl) {
		return acl.resourceType().equals(Acl.TRANSACTIONAL_ID) ? "TransactionalID"
				: StringUtils.capitalize(acl.resourceType());
	}

	// One resource that fails the provider's validation would stop the whole module.
	private static boolean fitsProvider(Subject subject, PlanNotes notes) {
		boolean json = subject.schemaType() != SchemaType.PROTOBUF;
		boolean fits = json && SUBJECT_NAME.matcher(subject.name()).matches();
		if (!fits) {
			notes.warn("The subject " + Text.quote(subject.name())
					+ " is left out, since the cultureamp/schemaregistry provider takes only "
					+ (json ? "names of up to 249 letters, digits, '.', '_' and '-'"
							: "schemas that are written in JSON")
					+ ". Register it another way, or use terraform-confluent.");
		}
		return fits;
	}

}
