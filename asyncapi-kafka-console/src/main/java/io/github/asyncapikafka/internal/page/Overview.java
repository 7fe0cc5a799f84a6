package io.github.asyncapikafka.internal.page;

import java.time.Instant;
import java.util.Map;

import io.github.asyncapikafka.cluster.ClusterMonitor;
import io.github.asyncapikafka.cluster.ClusterStatus;
import io.github.asyncapikafka.inspection.Drift;
import io.github.asyncapikafka.internal.flow.Flows;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What the page shows beside the dead letters, all of it from memory.
 *
 * @param application the application's name, or empty
 * @param topology the chains
 * @param flows their states
 * @param monitor what is wrong with the topics
 */
record Overview(String application, Topology topology, Flows flows, ClusterMonitor monitor) {

	ObjectNode describe(boolean readOnly) {
		ObjectNode json = JsonMapper.shared()
			.createObjectNode()
			.put("application", this.application)
			.put("now", Instant.now().toString())
			.put("readOnly", readOnly);
		Map<String, Flows.Flow> flows = this.flows.flows();
		ArrayNode operations = json.putArray("operations");
		for (Operation operation : this.topology.operations()) {
			Chain chain = operation.chain();
			Flows.Flow flow = flows.get(operation.id());
			if (chain != null && flow != null) {
				describe(operations.addObject(), operation, chain, flow);
			}
		}
		ArrayNode missing = json.putArray("missing");
		this.monitor.missingTopics()
			.forEach((topic, command) -> missing.addObject().put("topic", topic).put("command", command));
		ArrayNode problems = json.putArray("problems");
		ArrayNode warnings = json.putArray("warnings");
		this.flows.findings().forEach(json.putArray("findings")::add);
		ArrayNode drifts = json.putArray("drift");
		ClusterStatus status = this.monitor.status();
		if (status != null) {
			status.problems().forEach(problems::add);
			status.warnings().forEach(warnings::add);
			status.drift().stream().filter(Drift::differs).forEach(drifts::addPOJO);
		}
		return json;
	}

	private void describe(ObjectNode json, Operation operation, Chain chain, Flows.Flow flow) {
		json.put("id", operation.id())
			.put("topic", operation.topic())
			.put("group", operation.groupId())
			.put("dlq", chain.dlq())
			.put("state", flow.state())
			.put("cause", flow.cause())
			.put("lag", known(flow.lag()))
			.put("behind", known(this.flows.backlog(operation)));
		ArrayNode retries = json.putArray("retries");
		for (int i = 0; i < chain.retries().size(); i++) {
			Flows.Waiting waiting = flow.retries().get(i);
			retries.addObject()
				.put("topic", waiting.topic())
				.put("delayMillis", chain.retries().get(i).delay().toMillis())
				.put("records", known(waiting.records()))
				.put("overdueMillis", waiting.overdueMillis());
		}
	}

	private static @Nullable Long known(long count) {
		return (count >= 0) ? count : null;
	}

}
