package io.github.asyncapikafka.cluster;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import io.github.asyncapikafka.inspection.Drift;
import io.github.asyncapikafka.inspection.TopicState;
import io.github.asyncapikafka.internal.inspection.ErrorTopicRules;
import io.github.asyncapikafka.internal.inspection.Inspection;
import io.github.asyncapikafka.internal.inspection.KafkaCommands;
import io.github.asyncapikafka.internal.inspection.UsedTopic;

/**
 * What the latest inspection says about the application's topics.
 *
 * @param inspectedAt when the cluster last answered
 * @param topics the state of each topic that the application owns or uses, by name
 * @param problems what keeps the application from working, one sentence each
 * @param warnings error topics that are too small or could lose records
 * @param drift where topics differ from the document, or cannot be compared with it
 * @param recreated the topics that were deleted and created again since startup
 * @since 0.1.0
 */
public record ClusterStatus(Instant inspectedAt, Map<String, TopicState> topics, List<String> problems,
		List<String> warnings, List<Drift> drift, List<String> recreated) {

	static ClusterStatus of(Inspection inspection, KafkaCommands commands, Collection<String> recreated) {
		List<String> problems = new ArrayList<>();
		List<String> warnings = new ArrayList<>();
		List<Drift> drift = new ArrayList<>();
		for (UsedTopic topic : inspection.inspected()) {
			TopicState state = inspection.of(topic.topic());
			if (topic.isUsed() && state.isMissing()) {
				problems.add(
						"Topic " + topic.label() + " is missing. Provision it again at " + commands.bootstrapServers());
			}
			if (topic.isUsed() && state.isDenied()) {
				problems
					.add("Describe is denied on topic " + topic.label() + ". Grant it to the application's principal");
			}
			if (topic.isUsed() && !state.leaderless().isEmpty()) {
				problems.add("Topic " + topic.label() + " has no leader for partitions " + state.leaderless()
						+ ". Bring back a broker that holds them");
			}
			ErrorTopicRules.losesRecords(topic, inspection, commands)
				.forEach((finding) -> warnings.add("Topic " + finding.inOneLine()));
			ErrorTopicRules.tooShortForAnOutage(topic, inspection, commands)
				.ifPresent((finding) -> warnings.add(finding.inOneLine()));
			ErrorTopicRules.tooSmall(topic, inspection, commands)
				.ifPresent((finding) -> warnings.add(finding.inOneLine()));
			commands.drift(topic.topic(), state)
				.stream()
				.filter((found) -> !ErrorTopicRules.isDerived(topic, found.setting()))
				.forEach(drift::add);
		}
		return new ClusterStatus(Instant.now(), inspection.topics(), List.copyOf(problems), List.copyOf(warnings),
				List.copyOf(drift), List.copyOf(recreated));
	}

	/**
	 * Add what another cluster says. Of a topic that both have, this one's state is kept.
	 */
	ClusterStatus and(ClusterStatus other) {
		Map<String, TopicState> all = new HashMap<>(other.topics);
		all.putAll(this.topics);
		return new ClusterStatus(Collections.min(List.of(this.inspectedAt, other.inspectedAt)), all,
				both(this.problems, other.problems), both(this.warnings, other.warnings), both(this.drift, other.drift),
				both(this.recreated, other.recreated));
	}

	private static <T> List<T> both(List<T> first, List<T> second) {
		return Stream.concat(first.stream(), second.stream()).toList();
	}

	ClusterStatus withProblems(List<String> problems) {
		return new ClusterStatus(this.inspectedAt, this.topics, problems, this.warnings, this.drift, this.recreated);
	}

	/** Everything that deserves a line in the log. */
	Set<String> remarks() {
		Set<String> remarks = new LinkedHashSet<>(this.problems);
		remarks.addAll(this.warnings);
		this.drift.stream().filter(Drift::differs).forEach((drift) -> remarks.add("Drift: " + drift.describe()));
		return remarks;
	}

}
