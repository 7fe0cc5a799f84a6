package io.github.asyncapikafka.actuate;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import io.github.asyncapikafka.cluster.ClusterMonitor;
import io.github.asyncapikafka.cluster.ClusterStatus;
import io.github.asyncapikafka.inspection.Drift;
import io.github.asyncapikafka.inspection.TopicState;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.plan.Acl;
import io.github.asyncapikafka.internal.plan.Plan;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/**
 * Shows the plan beside the latest inspection of the cluster.
 *
 * @since 0.1.0
 */
@Endpoint(id = "asyncapi")
public class AsyncApiEndpoint {

	private final Plan plan;

	private final ClusterMonitor monitor;

	public AsyncApiEndpoint(Topology topology, ClusterMonitor monitor) {
		this.plan = Plan.of(topology);
		this.monitor = monitor;
	}

	@ReadOperation
	public Descriptor describe() {
		ClusterStatus status = this.monitor.status();
		return new Descriptor(this.plan.topics(), this.plan.operations(), this.plan.acls(), this.plan.skipped(),
				this.plan.warnings(), (status != null) ? Live.of(status) : null,
				(status != null) ? status.drift() : List.of());
	}

	/**
	 * The fields of the {@link Plan}, and what the cluster says.
	 *
	 * @param topics the planned topics
	 * @param operations the planned operations
	 * @param acls the planned ACLs
	 * @param skipped the channels that the plan leaves out
	 * @param warnings the plan's warnings
	 * @param live the cluster's state, or {@code null} while the application is not
	 * running
	 * @param drift where the cluster differs from the plan, or cannot be compared with it
	 */
	public record Descriptor(List<Plan.TopicEntry> topics, List<Plan.OperationEntry> operations, List<Acl> acls,
			List<Topology.Skipped> skipped, List<String> warnings, @Nullable Live live,
			List<Drift> drift) implements OperationResponseBody {
	}

	/**
	 * The latest inspection.
	 *
	 * @param inspectedAt when the cluster last answered
	 * @param topics the topics that the application owns or uses, by name
	 * @param problems what keeps the application from using them
	 * @param warnings error topics that are too small or could lose records
	 * @param recreated the topics that were deleted and created again since startup
	 */
	public record Live(String inspectedAt, Map<String, LiveTopic> topics, List<String> problems, List<String> warnings,
			List<String> recreated) {

		static Live of(ClusterStatus status) {
			Map<String, LiveTopic> topics = new TreeMap<>();
			status.topics().forEach((name, state) -> topics.put(name, LiveTopic.of(state)));
			return new Live(status.inspectedAt().toString(), topics, status.problems(), status.warnings(),
					status.recreated());
		}

	}

	/**
	 * A topic on the cluster. What is not known is {@code null} or empty.
	 *
	 * @param state {@code present}, {@code missing} or {@code denied}
	 * @param id its id
	 * @param partitions its number of partitions
	 * @param replicas its replication factor
	 * @param leaderless its partitions that have no leader
	 * @param config the declared settings, and those that matter to a chain
	 */
	public record LiveTopic(String state, @Nullable String id, @Nullable Integer partitions, @Nullable Integer replicas,
			List<Integer> leaderless, Map<String, String> config) {

		static LiveTopic of(TopicState topic) {
			return new LiveTopic(Text.lowerCase(topic.presence()), (topic.id() != null) ? topic.id().toString() : null,
					topic.isPresent() ? topic.partitions() : null, topic.isPresent() ? topic.replicas() : null,
					topic.leaderless(), (topic.config() != null) ? new TreeMap<>(topic.config()) : Map.of());
		}

	}

}
