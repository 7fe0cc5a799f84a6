package io.github.asyncapikafka.plan;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

/**
 * A right to allow on a literal resource, from any host.
 *
 * @param principal the principal with its type, such as {@code User:billing}
 * @param resourceType {@code topic} or {@code group}
 * @param name the resource's name
 * @param operation {@code Read} or {@code Write}, either of which implies Describe, or
 * {@code DescribeConfigs}
 */
public record Acl(String principal, String resourceType, String name, String operation) {

	static final String USER = "User:";

	private static final Pattern TYPED = Pattern.compile("[A-Z][a-zA-Z]*:");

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
		return List.copyOf(acls);
	}

	private static void add(Set<Acl> acls, String principal, Operation operation, @Nullable String groupId) {
		boolean receives = operation.action() == Operation.Action.RECEIVE;
		acls.add(new Acl(principal, "topic", operation.topic(), receives ? "Read" : "Write"));
		// Without it, the startup check cannot see a topic's size limit, retention or
		// drift.
		acls.add(new Acl(principal, "topic", operation.topic(), "DescribeConfigs"));
		Chain chain = operation.chain();
		for (String topic : (chain != null) ? chain.topics() : List.<String>of()) {
			acls.add(new Acl(principal, "topic", topic, "DescribeConfigs"));
			acls.add(new Acl(principal, "topic", topic, "Read"));
			acls.add(new Acl(principal, "topic", topic, "Write"));
		}
		if (receives && groupId != null) {
			acls.add(new Acl(principal, "group", groupId, "Read"));
			if (chain != null) {
				acls.add(new Acl(principal, "group", Operation.dlqGroup(groupId), "Read"));
			}
			if (chain != null && !chain.retries().isEmpty()) {
				acls.add(new Acl(principal, "group", Operation.retryGroup(groupId), "Read"));
			}
		}
	}

}
