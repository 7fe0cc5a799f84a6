package io.github.asyncapikafka.internal.flow;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.internal.binding.Activity;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.forward.Failure;
import io.github.asyncapikafka.internal.settle.Outage;
import io.github.asyncapikafka.internal.settle.Retries;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * How the records of each operation with error topics are flowing. It answers from
 * memory: once somebody has asked, the waiting retries are counted every 5 s.
 */
public final class Flows {

	private static final Duration INTERVAL = Duration.ofSeconds(5);

	private final List<Operation> operations;

	private final ListenerBindings bindings;

	private final GroupLag lag;

	private volatile Map<String, Waiting> waiting = Map.of();

	private volatile Map<GroupLag.Stage, GroupLag.Lag> lags = Map.of();

	private volatile Executor thread = (task) -> {
	};

	private final AtomicBoolean asked = new AtomicBoolean();

	private volatile boolean watched;

	public Flows(Topology topology, ListenerBindings bindings, ClusterAdmin admin) {
		this.operations = topology.operations().stream().filter((operation) -> operation.chain() != null).toList();
		this.bindings = bindings;
		this.lag = new GroupLag(bindings, admin);
	}

	/**
	 * Return each operation's flow.
	 * @return the flows by the operation's id
	 */
	public Map<String, Flow> flows() {
		boolean first = this.lags.isEmpty() && !this.asked.getAndSet(true);
		watch();
		if (first) {
			this.thread.execute(this::count);
		}
		Map<String, Flow> flows = new LinkedHashMap<>();
		this.operations.forEach((operation) -> flows.put(operation.id(), flow(operation)));
		return flows;
	}

	private Flow flow(Operation operation) {
		Activity activity = this.bindings.activity(operation);
		List<Waiting> retries = retryTopics(operation).map(this::waiting).toList();
		long lag = lag(operation).records();
		Outage.Status outage = this.bindings.outages().get(operation.id());
		if (activity.isStopped() || !activity.isServed()) {
			return new Flow("stopped", activity.isServed() ? null : "No listener of this instance serves it", lag,
					retries);
		}
		return activity.forwardingProblem()
			.map((cause) -> new Flow("failing to forward", cause, lag, retries))
			.or(() -> activity.stall().map((cause) -> new Flow("stalled", cause, lag, retries)))
			.orElseGet(() -> activity.isPaused() ? new Flow("paused", activity.controls().pausedBy(), lag, retries)
					: (outage != null) ? new Flow(outage.outage() ? "outage" : "waiting",
							Failure.of(outage.cause()).summary(), lag, retries)
							: new Flow("flowing", null, lag, retries));
	}

	private GroupLag.Lag lag(Operation operation) {
		return this.lags.getOrDefault(new GroupLag.Stage(operation.id(), operation.topic()), new GroupLag.Lag(-1, -1));
	}

	/**
	 * Return the whole group's lag less what is finished or waits with a blocked key, or
	 * -1.
	 */
	public long backlog(Operation operation) {
		return lag(operation).backlog();
	}

	public List<String> findings() {
		return this.bindings.findings();
	}

	public List<Operation> operations() {
		return this.operations;
	}

	public static Stream<String> retryTopics(Operation operation) {
		return Objects.requireNonNull(operation.chain()).retries().stream().map(Chain.Retry::topic);
	}

	public Waiting waiting(String topic) {
		return this.waiting.getOrDefault(topic, new Waiting(topic, -1, 0));
	}

	/** Count the waiting retries from now on. */
	public void watch() {
		this.watched = true;
	}

	private void count() {
		if (!this.watched) {
			return;
		}
		Map<GroupLag.Stage, GroupLag.Lag> lags;
		try {
			lags = this.lag.count();
		}
		catch (CancellationException ex) {
			return;
		}
		Map<String, Waiting> waiting = new HashMap<>();
		for (Operation operation : this.operations) {
			Activity activity = this.bindings.activity(operation);
			retryTopics(operation).forEach((topic) -> {
				Retries here = activity.retries(topic);
				GroupLag.Lag lag = lags.get(new GroupLag.Stage(operation.id(), topic));
				waiting.put(topic, new Waiting(topic, (lag != null) ? lag.backlog() + here.parked() : -1,
						Math.max(0, System.currentTimeMillis() - here.earliestDue())));
			});
		}
		this.waiting = waiting;
		this.lags = lags;
	}

	/** Count on a scheduler, until that is shut down. */
	public void start(ThreadPoolTaskScheduler scheduler) {
		this.thread = scheduler;
		scheduler.scheduleWithFixedDelay(this::count, INTERVAL);
	}

	/** Forget the counts, once the scheduler is shut down. */
	public void stop() {
		this.waiting = Map.of();
		this.lags = Map.of();
	}

	/**
	 * One operation on this instance.
	 *
	 * @param state {@code flowing}, {@code paused}, {@code stopped}, {@code outage},
	 * {@code waiting}, {@code stalled} or {@code failing to forward}
	 * @param cause a sentence on why, if there is one
	 * @param lag the main topic's records beyond the group's commit, or -1 if that is not
	 * known
	 * @param retries what waits for each retry, in the chain's order
	 */
	public record Flow(String state, @Nullable String cause, long lag, List<Waiting> retries) {
	}

	/**
	 * The records that wait for one retry.
	 *
	 * @param topic the retry topic
	 * @param records how many there are, or -1 if that is not known
	 * @param overdueMillis how long ago the oldest that this instance has was due, or 0
	 */
	public record Waiting(String topic, long records, long overdueMillis) {
	}

}
