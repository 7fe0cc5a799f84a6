package io.github.asyncapikafka.plan;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import io.github.asyncapikafka.document.Text;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;
import tools.jackson.dataformat.yaml.YAMLWriteFeature;

/**
 * Writes a plan's owned topics and ACLs as Strimzi resources.
 */
final class StrimziPlan {

	private static final int MAX_NAME_LENGTH = 253;

	private static final Pattern RESOURCE_NAME = Pattern
		.compile("[a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*");

	private static final String CERTIFICATE_USER = Acl.USER + "CN=";

	private final YAMLMapper yaml = YAMLMapper.builder()
		.disable(YAMLWriteFeature.SPLIT_LINES)
		.enable(YAMLWriteFeature.INDENT_ARRAYS_WITH_INDICATOR)
		.build();

	private final String cluster;

	private StrimziPlan(String cluster) {
		this.cluster = cluster;
	}

	static String write(Plan plan, String cluster) {
		StrimziPlan strimzi = new StrimziPlan(cluster);
		StringBuilder notes = new StringBuilder(plan.notes("# "));
		StringBuilder resources = new StringBuilder();
		plan.ownedTopics().forEach((topic) -> resources.append(strimzi.topic(topic)));
		Set<String> users = new HashSet<>();
		plan.acls()
			.stream()
			.collect(Collectors.groupingBy(Acl::principal, TreeMap::new, Collectors.toList()))
			.forEach((principal, acls) -> {
				boolean certificate = principal.startsWith(CERTIFICATE_USER);
				String name = principal.startsWith(Acl.USER)
						? principal.substring((certificate ? CERTIFICATE_USER : Acl.USER).length()) : "";
				// A KafkaUser's name is its principal, so a cleaned-up name would grant
				// the rights to somebody else.
				if (isResourceName(name) && users.add(name)) {
					resources.append(strimzi.user(name, certificate, acls));
				}
				else {
					notes.append("# Warning: No KafkaUser can stand for " + Text.quote(principal) + ", so its "
							+ acls.size()
							+ " ACLs are left out. Use a unique lower-case DNS name as the principal, or grant them another way.\n");
				}
			});
		return notes.append(resources).toString();
	}

	private String topic(Plan.TopicEntry topic) {
		ObjectNode resource = resource("KafkaTopic", resourceName(topic.name()));
		ObjectNode spec = resource.putObject("spec").put("topicName", topic.name());
		if (topic.partitions() != null) {
			spec.put("partitions", topic.partitions());
		}
		if (topic.replicas() != null) {
			spec.put("replicas", topic.replicas());
		}
		topic.config().forEach((key, value) -> spec.withObjectProperty("config").put(key, value));
		return this.yaml.writeValueAsString(resource);
	}

	private String user(String name, boolean certificate, List<Acl> acls) {
		ObjectNode resource = resource("KafkaUser", name);
		ObjectNode spec = resource.putObject("spec");
		if (certificate) {
			spec.putObject("authentication").put("type", "tls-external");
		}
		ArrayNode rules = spec.putObject("authorization").put("type", "simple").putArray("acls");
		Map<List<String>, ArrayNode> operations = new HashMap<>();
		for (Acl acl : acls) {
			operations.computeIfAbsent(List.of(acl.resourceType(), acl.name()), (key) -> {
				ObjectNode rule = rules.addObject();
				rule.putObject("resource")
					.put("type", acl.resourceType())
					.put("name", acl.name())
					.put("patternType", "literal");
				return rule.putArray("operations");
			}).add(acl.operation());
		}
		return this.yaml.writeValueAsString(resource);
	}

	private ObjectNode resource(String kind, String name) {
		ObjectNode resource = this.yaml.createObjectNode().put("apiVersion", "kafka.strimzi.io/v1").put("kind", kind);
		resource.putObject("metadata").put("name", name).putObject("labels").put("strimzi.io/cluster", this.cluster);
		return resource;
	}

	private static String resourceName(String topic) {
		if (isResourceName(topic)) {
			return topic;
		}
		String readable = topic.substring(0, Math.min(topic.length(), 200)).toLowerCase(Locale.ROOT);
		return (readable + "-" + Identifiers.fingerprint(topic)).replaceAll("[^a-z0-9]+", "-").replaceFirst("^-", "");
	}

	private static boolean isResourceName(String name) {
		return name.length() <= MAX_NAME_LENGTH && RESOURCE_NAME.matcher(name).matches();
	}

}
