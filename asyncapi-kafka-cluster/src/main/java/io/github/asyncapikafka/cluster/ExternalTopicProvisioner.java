package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.Inspection;
import io.github.asyncapikafka.internal.inspection.UsedTopic;
import io.github.asyncapikafka.topology.Topology;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.SmartLifecycle;

/**
 * Plays the platform team in a test: it creates the topology's missing external topics
 * just before the {@link StartupCheck} asks for them. It is never auto-configured. Name
 * it in an {@code @Import} on a test that runs against a throwaway broker.
 *
 * @since 0.1.0
 */
public final class ExternalTopicProvisioner implements SmartLifecycle {

	private static final Log logger = LogFactory.getLog(ExternalTopicProvisioner.class);

	private static final Duration TIMEOUT = Duration.ofSeconds(30);

	private final Supplier<List<Cluster>> clusters;

	private volatile boolean running;

	public ExternalTopicProvisioner(Topology topology, ClusterAdmin admin, ObjectProvider<StartupCheck> check) {
		// The check is looked up late, since Spring would start a dependency before this
		// bean
		this.clusters = () -> Cluster.of(topology, admin, check.getObject().clients.get(), true);
	}

	@Override
	public void start() {
		this.clusters.get().forEach(ExternalTopicProvisioner::provision);
		this.running = true;
	}

	private static void provision(Cluster cluster) {
		Inspection inspection = cluster.inspect(Inspection.NONE, TIMEOUT);
		List<String> created = new ArrayList<>();
		new TopicCreator(cluster.admin()).create(missing(inspection), inspection, TIMEOUT, created::add);
		if (!created.isEmpty()) {
			logger.info("Created the external topics " + created + " for a test");
		}
		// The startup check would take a topic that not every broker knows yet for
		// missing
		Deadline deadline = Deadline.in(TIMEOUT);
		while (!missing(inspection).isEmpty() && !deadline.hasPassed()) {
			deadline.pause(Duration.ofMillis(20));
			inspection = cluster.inspect(inspection, TIMEOUT);
		}
	}

	private static List<UsedTopic> missing(Inspection inspection) {
		return inspection.where((used, state) -> !used.topic().isOwned() && state.isMissing());
	}

	@Override
	public void stop() {
		this.running = false;
	}

	@Override
	public boolean isRunning() {
		return this.running;
	}

	@Override
	public int getPhase() {
		return StartupCheck.PHASE - 1;
	}

}
