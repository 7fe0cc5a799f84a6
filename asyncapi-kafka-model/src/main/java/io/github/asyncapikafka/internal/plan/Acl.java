package io.github.asyncapikafka.internal.plan;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.github.asyncapikafka.internal.topology.DltGroup;
import io.github.asyncapikafka.internal.topology.TopicNames;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

/**
 * A right to allow on a resource, from any host.
 *
 * @param principal the principal with its type, such as {@code User:billing}
 * @param resourceType {@code topic}, {@code group} or {@code transactionalId}
 * @param name the resource's name, or the prefix of the transactional ids
 * @param operation {@code Read} or {@code Write}, either of which implies Describe,
 * {@code Describe} or {@code DescribeConfigs}
 */
public record Acl(String principal, String resourceType, String name, String operation) {

	static final String USER = "User:";

	static final String TRANSACTIONAL_ID = "transactionalId";

	private static final Pattern TYPED = Pattern.compile("[A-Z][a-zA-Z]*:");

	/**
	 * Return how the name is matched.
	 * @return {@code literal} or {@code prefixed}
	 */
	@JsonProperty
	public String patternType() {
		return isPrefixed() ? "prefixed" : "literal";
	}

	boolean isPrefixed() {
		return this.resourceType.equals(TRANSACTIONAL_ID);
	}

	String readableName() {
		return isPrefixed() ? this.name + " (prefix)" : this.name;
	}

	static List<Acl> neededBy(Topology topology) {
		Set<Acl> acls = new TreeSet<>(Comparator.comparing(Acl::principal)
			.thenComparing(Acl::resourceType, Comparator.reverseOrder())
			.thenComparing(Acl::name)
			.thenComparing(Acl::operation));
		for (Operation operation : topology.operations()) {
			String principal = operation.principal();
			if (principal != null) {
				add(acls, TYPED.matcher(principal).lookingAt() ? principal : USER + principal, operation,
						(operation.groupId() != null) ? operation.groupId() : topology.defaultGroupId());
			}
		}
		String prefix = topology.transactionalIdPrefix();
		if (prefix != null && !prefix.isEmpty()) {
			for (String principal : acls.stream().map(Acl::principal).distinct().toList()) {
				acls.add(new Acl(principal, TRANSACTIONAL_ID, prefix, "Describe"));
				acls.add(new Acl(principal, TRANSACTIONAL_ID, prefix, "Write"));
			}
		}
		return List.copyOf(acls);
	}

	private static void add(Set<Acl> acls, String principal, Operation operation, @Nullable String groupId) {
		boolean receives = operation.action() == Operation.Action.RECEIVE;
		acls.add(new Acl(principal, "topic", operation.topic(), receives ? "Read" : "Write"));
		// Without it, the startup check cannot see a topic's size limit, retention or
		// drift.
		acls.add(new Acl(principal, "topic", operation.topic(), "DescribeConfigs"));
		Chain chain = operation.chain();
		for (String topic : (chain != null)
				? Stream.concat(chain.topics().stream(), Stream.of(chain.journal())).toList() : List.<String>of()) {
			acls.add(new Acl(principal, "topic", topic, "DescribeConfigs"));
			acls.add(new Acl(principal, "topic", topic, "Read"));
			acls.add(new Acl(principal, "topic", topic, "Write"));
		}
		if (receives && groupId != null) {
			acls.add(new Acl(principal, "group", groupId, "Read"));
			if (chain != null) {
				acls.add(new Acl(principal, "group", Operation.dlqGroup(groupId), "Read"));
			}
			TopicNames.retries(operation)
				.forEach((retry) -> acls.add(new Acl(principal, "group", retry.readBy(groupId), "Read")));
			String dltGroup = DltGroup.of(operation, groupId);
			if (dltGroup != null) {
				acls.add(new Acl(principal, "group", dltGroup, "Read"));
			}
		}
	}

}
