package io.github.asyncapikafka.internal.topology;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import io.github.asyncapikafka.internal.document.Node;
import io.github.asyncapikafka.internal.document.Problems;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.topology.Ownership;
import io.github.asyncapikafka.topology.Topic;
import org.jspecify.annotations.Nullable;

/**
 * Gathers every mention of a topic, and makes one topic of those that share a name.
 */
final class TopicTable {

	private static final int MAX_TOPICS = 50_000;

	private static final int MAX_SETTINGS = 500_000;

	private final Map<String, Mention> topics = new TreeMap<>();

	private final Map<String, Mention> byCollisionKey = new HashMap<>();

	private final Map<String, Mention> disputed = new HashMap<>();

	private final Problems problems;

	private int settings;

	TopicTable(Problems problems) {
		this.problems = problems;
	}

	void add(Mention mention) {
		// Kafka refuses to hold two topics whose names differ only in '.' and '_'.
		Mention first = this.byCollisionKey.putIfAbsent(mention.name().replace('.', '_'), mention);
		if (first != null && !mayCoexist(first, mention)) {
			mention.node().problem(collision(first, mention));
			return;
		}
		this.topics.merge(mention.name(), mention, this::combine);
		this.settings += mention.sizing().config().size();
		if (this.topics.size() > MAX_TOPICS || this.settings > MAX_SETTINGS) {
			mention.node()
				.problem("The documents describe more than the limit of " + MAX_TOPICS + " topics or " + MAX_SETTINGS
						+ " topic settings. Use fewer retry topics.");
			this.problems.throwIfAny();
		}
	}

	private static boolean mayCoexist(Mention first, Mention second) {
		if (first.role() != second.role() || first.role() == Topic.Role.RETRY) {
			return false;
		}
		// Two spellings of other people's topics are for the startup check to judge.
		return first.name().equals(second.name()) || (first.role() == Topic.Role.MAIN
				&& first.claim().ownership() == Ownership.EXTERNAL && second.claim().ownership() == Ownership.EXTERNAL);
	}

	private static String collision(Mention first, Mention second) {
		String clash = first.name().equals(second.name()) ? " is also "
				: " differs only in '.' and '_', which Kafka forbids, from " + Text.quote(first.name()) + ", ";
		return "The " + TopicNames.noun(second.role()) + " " + Text.quote(second.name()) + clash + "the "
				+ TopicNames.noun(first.role()) + " of " + first.node().place() + ". "
				+ ((second.role() == Topic.Role.MAIN) ? "Rename one of them."
						: "Give it a name of its own, with ${groupId}, ${channel.address} and ${suffix} in addressTemplate.");
	}

	private Mention combine(Mention first, Mention second) {
		List<String> disagreements = new ArrayList<>();
		Sizing sizing = first.sizing().with(second.sizing(), disagreements);
		if (!disagreements.isEmpty()) {
			second.node()
				.problem("Shares the topic " + Text.quote(first.name()) + " with " + first.node().place() + ", but "
						+ String.join(", ", disagreements) + ". Make them agree, or give the settings once.");
		}
		int order = second.claim().basis().compareTo(first.claim().basis());
		if (order < 0) {
			this.disputed.remove(first.name());
		}
		else if (order == 0 && first.claim().ownership() != second.claim().ownership()) {
			// Not a problem yet: a later mention with a stronger rule would settle it.
			this.disputed.put(first.name(), second);
		}
		Mention stronger = (order < 0) ? second : first;
		return new Mention(first.name(), first.role(), stronger.claim(), sizing,
				first.recordSize().max(second.recordSize()), stronger.node());
	}

	Sizing sizing(String name) {
		Mention mention = this.topics.get(name);
		return (mention != null) ? mention.sizing() : new Sizing(null, null, Map.of());
	}

	List<Topic> topics(@Nullable Integer replicas) {
		return this.topics.values().stream().map((mention) -> topic(mention, replicas)).toList();
	}

	private Topic topic(Mention mention, @Nullable Integer replicasOverride) {
		Mention rival = this.disputed.get(mention.name());
		if (rival != null) {
			rival.node()
				.problem("Shares the topic " + Text.quote(mention.name()) + " with " + mention.node().place()
						+ ", but only one of them is owned (" + rival.claim().reason()
						+ "). Give both the same ownership.");
		}
		Sizing sizing = mention.sizing();
		Map<String, String> config = new HashMap<>(sizing.config());
		if (mention.role() == Topic.Role.RETRY || mention.role() == Topic.Role.DLQ) {
			config.putIfAbsent(Sizing.MAX_MESSAGE_BYTES, Long.toString(mention.recordSize().bytes()));
		}
		if (mention.role() == Topic.Role.DLQ && mention.claim().ownership() == Ownership.OWNED
				&& config.getOrDefault("retention.bytes", "-1").equals("-1")) {
			// A broker's default would delete pending dead letters after a week
			config.putIfAbsent("retention.ms", "-1");
		}
		if (sizing.number(Sizing.MAX_MESSAGE_BYTES, Long.MAX_VALUE) < mention.recordSize().bytes()) {
			this.problems.warn("The " + TopicNames.noun(mention.role()) + " " + Text.quote(mention.name())
					+ " is too small for the largest records of its main topic. Raise its max.message.bytes to "
					+ mention.recordSize().bytes() + ", or leave it out.");
		}
		return new Topic(mention.name(), mention.role(), mention.claim().ownership(), mention.claim().reason(),
				sizing.partitions(), (replicasOverride != null) ? replicasOverride : sizing.replicas(), config,
				mention.recordSize().guessed() && !sizing.config().containsKey(Sizing.MAX_MESSAGE_BYTES),
				mention.role() == Topic.Role.DLQ && config.containsKey("retention.ms")
						&& !sizing.config().containsKey("retention.ms"));
	}

	/**
	 * What one place says about a topic.
	 *
	 * @param name the topic's name
	 * @param role what it is for
	 * @param claim who owns it
	 * @param sizing its settings
	 * @param recordSize the size of the failed records that it must take
	 * @param node the place
	 */
	record Mention(String name, Topic.Role role, Claim claim, Sizing sizing, FailedRecordSize recordSize, Node node) {
	}

}
