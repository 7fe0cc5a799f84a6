package io.github.asyncapikafka.internal.topology;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.topology.Ownership;
import io.github.asyncapikafka.topology.Topic;
import org.jspecify.annotations.Nullable;

/**
 * An answer to who owns a topic.
 *
 * @param basis the rule that gave it
 * @param ownership the answer
 * @param reason the rule in words
 */
record Claim(Basis basis, Ownership ownership, String reason) {

	static Claim ofChannel(Declarations.Channel channel, Node binding, Overrides overrides) {
		Ownership property = Overrides.find(overrides.channels(), channel.id(), (ownership) -> ownership).orElse(null);
		Claim implied;
		if (!channel.node().isOwn()) {
			implied = new Claim(Basis.OTHER_DOCUMENT, Ownership.EXTERNAL, "defined in another application's document");
		}
		else if (Keys.SIZING.stream().anyMatch((key) -> binding.get(key).isPresent())) {
			implied = new Claim(Basis.SIZED, Ownership.OWNED, "sized in its channel's Kafka binding");
		}
		else {
			implied = new Claim(Basis.NOT_SIZED, Ownership.EXTERNAL, "not sized in its channel's Kafka binding");
		}
		return decide(implied, binding, overrides, property,
				Overrides.property("channels", channel.id()) + ".ownership");
	}

	static Claim ofErrorTopic(String operationId, Topic.Role role, Node block, Overrides overrides) {
		boolean dlq = role == Topic.Role.DLQ;
		String kind = dlq ? "dlq" : "retry";
		Ownership property = overrides
			.operation(operationId, (given) -> dlq ? given.dlqOwnership() : given.retryOwnership())
			.orElse(null);
		Claim implied;
		if (dlq && block.get("x-address").isPresent()) {
			implied = new Claim(Basis.ADDRESSED, Ownership.EXTERNAL, "named by x-address");
		}
		else if (block.isPresent()) {
			implied = new Claim(Basis.SIZED, Ownership.OWNED, "has a " + kind + " block");
		}
		else {
			implied = new Claim(Basis.NOT_SIZED, Ownership.EXTERNAL, "has no " + kind + " block");
		}
		return decide(implied, block, overrides, property,
				Overrides.property("operations", operationId) + "." + kind + "-ownership");
	}

	static Claim ofJournal(Overrides overrides) {
		return (overrides.ownership() == Ownership.EXTERNAL) ? allExternal()
				: new Claim(Basis.SIZED, Ownership.OWNED, "created at the first dead-letter action");
	}

	private static Claim allExternal() {
		return new Claim(Basis.PROPERTY, Ownership.EXTERNAL, "set by " + Overrides.PREFIX + "ownership");
	}

	private static Claim decide(Claim implied, Node settings, Overrides overrides, @Nullable Ownership property,
			String propertyName) {
		Ownership declared = (implied.basis != Basis.OTHER_DOCUMENT)
				? settings.get(Keys.OWNERSHIP).either(Ownership.OWNED, Ownership.EXTERNAL) : null;
		if (overrides.ownership() == Ownership.EXTERNAL) {
			return allExternal();
		}
		if (property != null) {
			return new Claim(Basis.PROPERTY, property, "set by " + Text.printable(propertyName));
		}
		return (declared != null) ? new Claim(Basis.DECLARED, declared, "set by " + Keys.OWNERSHIP) : implied;
	}

	boolean isExplicitlyOwned() {
		return this.ownership == Ownership.OWNED && this.basis != Basis.SIZED;
	}

	/**
	 * The rules, strongest first.
	 */
	enum Basis {

		PROPERTY, OTHER_DOCUMENT, DECLARED, ADDRESSED, SIZED, NOT_SIZED

	}

}
