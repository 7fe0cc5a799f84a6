package io.github.asyncapikafka.cluster;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;

import io.github.asyncapikafka.internal.inspection.Inspection;
import io.github.asyncapikafka.internal.timing.Schedulers;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.context.SmartLifecycle;

/**
 * Verifies and creates the document's topics before anything reads or writes them, and
 * then has the {@link ClusterMonitor} keep watch.
 *
 * @since 0.1.0
 */
public final class StartupCheck implements SmartLifecycle {

	/**
	 * The phase of the check: before listener containers, and before any other lifecycle
	 * bean whose first send could auto-create an owned topic with the broker's defaults.
	 */
	public static final int PHASE = Integer.MIN_VALUE + 100;

	private static final Log logger = LogFactory.getLog(StartupCheck.class);

	private final ClusterMonitor monitor;

	final Supplier<Clients> clients;

	private final Duration timeout;

	private final boolean allowAutoCreate;

	private boolean enabled = true;

	private volatile boolean running;

	/**
	 * Create an instance.
	 * @param monitor the monitor of the topics to check
	 * @param clients supplies the application's clients once all beans exist
	 * @param timeout how long to wait for the cluster
	 * @param allowAutoCreate whether to start on a broker that would auto-create an
	 * external error topic
	 */
	public StartupCheck(ClusterMonitor monitor, Supplier<Clients> clients, Duration timeout, boolean allowAutoCreate) {
		this.monitor = monitor;
		this.clients = clients;
		this.timeout = timeout;
		this.allowAutoCreate = allowAutoCreate;
	}

	/**
	 * Set whether to go to the cluster at all. A check that is off creates nothing, and
	 * does not start the monitor.
	 * @param enabled {@code false} for an application that has no broker
	 */
	public void setEnabled(boolean enabled) {
		this.enabled = enabled;
	}

	@Override
	public void start() {
		if (this.enabled) {
			Clients clients = this.clients.get();
			List<Cluster> clusters = this.monitor.clusters(clients);
			this.monitor.start(clusters,
					clusters.stream().map((cluster) -> check(cluster, clients, clusters.size() > 1)).toList());
		}
		else {
			logger.info(
					"Kafka topics are not checked, created or watched, since asyncapi.kafka.startup.enabled is false");
		}
		this.running = true;
	}

	/**
	 * Closing a context interrupts its starting thread only if that thread waits without
	 * a timeout, so the timed waits happen on another.
	 */
	private Inspection check(Cluster cluster, Clients clients, boolean oneOfSeveral) {
		StartupRun run = new StartupRun(cluster, clients, this.timeout, this.allowAutoCreate);
		FutureTask<Inspection> task = new FutureTask<>(() -> run.run(oneOfSeveral));
		Schedulers.runOnce("asyncapi-kafka-startup", task);
		try {
			return task.get();
		}
		catch (InterruptedException ex) {
			task.cancel(true);
			// Not interrupted again: the context still has to close its beans on this
			// thread.
			throw new CancellationException("The application was shut down while waiting for Kafka");
		}
		catch (ExecutionException ex) {
			throw (ex.getCause() instanceof RuntimeException cause) ? cause : new IllegalStateException(ex.getCause());
		}
	}

	@Override
	public void stop() {
		this.running = false;
		this.monitor.stop();
	}

	@Override
	public boolean isRunning() {
		return this.running;
	}

	@Override
	public int getPhase() {
		return PHASE;
	}

}
