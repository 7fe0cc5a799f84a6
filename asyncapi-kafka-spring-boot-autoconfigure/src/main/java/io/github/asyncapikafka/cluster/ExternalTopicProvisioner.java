package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

import io.github.asyncapikafka.inspection.Deadline;
import io.github.asyncapikafka.inspection.Inspection;
import io.github.asyncapikafka.inspection.UsedTopic;
import io.github.asyncapikafka.topology.Topology;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.context.SmartLifecycle;

/**
 * Plays the platform team in a test: it creates the topology's missing external topics
 * just before the {@link StartupCheck} asks for them. It is never auto-configured. Name
 * it in an {@code @Import} on a test that runs against a throwaway broker.
 */
public final class ExternalTopicProvisioner implements SmartLifecycle {

	private static final Log logger = LogFactory.getLog(ExternalTopicProvisioner.class);

	private static final Duration TIMEOUT = Duration.ofSeconds(30);

	private final Cluster cluster;

	private volatile boolean running;

	public ExternalTopicProvisioner(Topology topology, ClusterAdmin admin) {
		this.cluster = new Cluster(admin, UsedTopic.in(topology), true);
	}

	@Override
	public void start() {
		Inspection inspection = this.cluster.inspect(Inspection.NONE, TIMEOUT);
		List<String> created = new ArrayList<>();
		new TopicCreator(this.cluster.admin()).create(missing(inspection), inspection, TIMEOUT, created::add);
		if (!created.isEmpty()) {
			logger.info("Created the external topics " + created + " for a test");
		}
		// The startup check would take a topic that not every broker knows yet for
		// missing
		Deadline deadline = Deadline.in(TIMEOUT);
		while (!missing(inspection).isEmpty() && !deadline.hasPassed()) {
			deadline.pause(Duration.ofMillis(20));
			inspection = this.cluster.inspect(inspection, TIMEOUT);
		}
		this.running = true;
	}

	private List<UsedTopic> missing(Inspection inspection) {
		return this.cluster.topics()
			.stream()
			.filter((used) -> !used.topic().isOwned() && inspection.of(used.topic()).isMissing())
			.toList();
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
