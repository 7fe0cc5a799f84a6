package io.github.asyncapikafka.internal.topology;

import java.util.List;

import io.github.asyncapikafka.internal.document.Node;

/**
 * Merges the traits of an operation or a message into it.
 */
final class Traits {

	private Traits() {
	}

	// Later traits win. In AsyncAPI 2 they also win over their owner.
	static Node merge(Node owner, boolean version2) {
		List<Node> traits = owner.get("traits").items();
		Node merged = owner;
		for (int i = 0; i < traits.size(); i++) {
			merged = version2 ? traits.get(i).over(merged) : merged.over(traits.get(traits.size() - 1 - i));
		}
		return merged;
	}

}
