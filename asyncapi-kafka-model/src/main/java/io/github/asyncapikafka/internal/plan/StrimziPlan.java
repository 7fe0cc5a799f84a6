package io.github.asyncapikafka.internal.plan;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.plan.StrimziAuthentication;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;
import tools.jackson.dataformat.yaml.YAMLWriteFeature;

/**
 * Writes a plan's owned topics and ACLs as Strimzi resources.
 */
final class StrimziPlan {

	private static final int MAX_NAME_LENGTH = 253;

	private static final int MAX_COMMON_NAME_LENGTH = 64;

	private static final Pattern RESOURCE_NAME = Pattern
		.compile("[a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*");

	private static final String CERTIFICATE_USER = Acl.USER + "CN=";

	// The operator cannot leave a setting alone: it resets one that the resource omits.
	// So the only guess that lowers nothing is the most a broker takes by default, its
	// socket.request.max.bytes.
	private static final long LARGEST_REQUEST = 100 * 1024 * 1024;

	private static final String AUTHENTICATION = "asyncapi.kafka.plan.strimzi-authentication";

	private final YAMLMapper yaml = YAMLMapper.builder()
		.disable(YAMLWriteFeature.SPLIT_LINES)
		.enable(YAMLWriteFeature.INDENT_ARRAYS_WITH_INDICATOR)
		.build();

	private final StringBuilder comments = new StringBuilder();

	private final Set<String> users = new HashSet<>();

	private final StrimziOptions options;

	private final PlanNotes notes;

	StrimziPlan(StrimziOptions options, PlanNotes notes) {
		this.options = options;
		this.notes = notes;
	}

	String write(Plan plan) {
		if (plan.ownedTopics().stream().anyMatch(Plan.TopicEntry::sizeGuessed)) {
			this.comments.append("# Where the document gives no max.message.bytes, error topics get " + LARGEST_REQUEST
					+ ", so that none is lowered.\n");
		}
		StringBuilder resources = new StringBuilder();
		plan.ownedTopics().forEach((topic) -> resources.append(topic(topic)));
		plan.acls()
			.stream()
			.collect(Collectors.groupingBy(Acl::principal, TreeMap::new, Collectors.toList()))
			.forEach((principal, acls) -> resources.append(rights(principal, acls)));
		return this.notes.lines("# ") + this.comments + resources;
	}

	private String topic(Plan.TopicEntry topic) {
		ObjectNode resource = resource("KafkaTopic", resourceName(topic.name()));
		ObjectNode spec = resource.putObject("spec").put("topicName", topic.name());
		Optional.ofNullable(topic.partitions()).ifPresent((count) -> spec.put("partitions", count));
		Optional.ofNullable(topic.replicas()).ifPresent((count) -> spec.put("replicas", count));
		topic.configGuessingAtLeast(LARGEST_REQUEST)
			.forEach((key, value) -> spec.withObjectProperty("config").put(key, value));
		return this.yaml.writeValueAsString(resource);
	}

	private String rights(String principal, List<Acl> acls) {
		StrimziAuthentication authentication = this.options.authentication();
		boolean certificate = principal.startsWith(CERTIFICATE_USER);
		String name = principal.startsWith(Acl.USER)
				? principal.substring((certificate ? CERTIFICATE_USER : Acl.USER).length()) : "";
		// The operator deletes any credential other than the one that a KafkaUser names.
		if (authentication == null) {
			return leaveOut(principal, acls, "Set " + AUTHENTICATION
					+ " to the way it authenticates: scram-sha-512, tls, tls-external or none.");
		}
		if (certificate && !authentication.name().startsWith("TLS")) {
			return leaveOut(principal, acls,
					"It is a certificate's, so set " + AUTHENTICATION + " to tls or tls-external.");
		}
		// A KafkaUser's name is its principal, so a cleaned-up name would grant the
		// rights to somebody else.
		int maxLength = (authentication == StrimziAuthentication.TLS) ? MAX_COMMON_NAME_LENGTH : MAX_NAME_LENGTH;
		if (!isResourceName(name) || name.length() > maxLength || !this.users.add(name)) {
			return leaveOut(principal, acls, "Use a unique lower-case DNS name of at most " + maxLength
					+ " characters as the principal, or grant them another way.");
		}
		return user(name, authentication, acls);
	}

	private String leaveOut(String principal, List<Acl> acls, String advice) {
		this.notes.warn("No KafkaUser is written for " + Text.quote(principal)
				+ ", so its ACLs are only listed in a comment. " + advice);
		this.comments.append("# ACLs that " + Text.quote(principal) + " needs:\n");
		acls.forEach((acl) -> this.comments.append(
				"#   " + acl.operation() + " " + acl.resourceType() + " " + Text.printable(acl.readableName()) + "\n"));
		return "";
	}

	private String user(String name, StrimziAuthentication authentication, List<Acl> acls) {
		ObjectNode resource = resource("KafkaUser", name);
		ObjectNode spec = resource.putObject("spec");
		if (authentication != StrimziAuthentication.NONE) {
			spec.putObject("authentication").put("type", Text.lowerCase(authentication).replace('_', '-'));
		}
		ArrayNode rules = spec.putObject("authorization").put("type", "simple").putArray("acls");
		Map<List<String>, ArrayNode> operations = new HashMap<>();
		for (Acl acl : acls) {
			operations.computeIfAbsent(List.of(acl.resourceType(), acl.name()), (key) -> {
				ObjectNode rule = rules.addObject();
				rule.putObject("resource")
					.put("type", acl.resourceType())
					.put("name", acl.name())
					.put("patternType", acl.isPrefixed() ? "prefix" : "literal");
				return rule.putArray("operations");
			}).add(acl.operation());
		}
		return this.yaml.writeValueAsString(resource);
	}

	private ObjectNode resource(String kind, String name) {
		ObjectNode resource = this.yaml.createObjectNode().put("apiVersion", "kafka.strimzi.io/v1").put("kind", kind);
		ObjectNode metadata = resource.putObject("metadata").put("name", name);
		metadata.putObject("labels").put("strimzi.io/cluster", this.options.cluster());
		// Deleting the resource deletes the topic's records, or the user's password.
		metadata.putObject("annotations")
			.put("argocd.argoproj.io/sync-options", "Prune=false,Delete=false")
			.put("kustomize.toolkit.fluxcd.io/prune", "disabled")
			.put("helm.sh/resource-policy", "keep");
		return resource;
	}

	private static String resourceName(String topic) {
		if (isResourceName(topic)) {
			return topic;
		}
		String readable = topic.substring(0, Math.min(topic.length(), 200)).toLowerCase(Locale.ROOT);
		return (readable + "-" + Plan.fingerprint(topic)).replaceAll("[^a-z0-9]+", "-").replaceFirst("^-", "");
	}

	private static boolean isResourceName(String name) {
		return name.length() <= MAX_NAME_LENGTH && RESOURCE_NAME.matcher(name).matches();
	}

}
