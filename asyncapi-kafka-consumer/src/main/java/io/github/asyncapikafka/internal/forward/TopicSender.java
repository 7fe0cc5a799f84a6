package io.github.asyncapikafka.internal.forward;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

import io.github.asyncapikafka.internal.timing.BackOffs;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;

import org.springframework.util.backoff.BackOff;
import org.springframework.util.backoff.BackOffExecution;

/**
 * The forwards to one topic. While it is open they go straight to the producer. After a
 * failure they wait here, and one at a time is tried with back-off until one gets
 * through. Before the producer hears of a topic that it may have forgotten, the topic is
 * looked up, since the producer's own request could create it.
 */
final class TopicSender {

	private static final Log logger = LogFactory.getLog(TopicSender.class);

	private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(2);

	private static final long STALLED_NANOS = TimeUnit.SECONDS.toNanos(6);

	private static final long LOG_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(60);

	private static final BackOff BACK_OFF = BackOffs.doubling(100, 3000);

	private static final int DRAIN_CHUNK = 500;

	private final Deque<Forward> waiting = new ArrayDeque<>();

	private final Set<Forward> failed = Collections.newSetFromMap(new IdentityHashMap<>());

	private final String topic;

	private final Context context;

	/**
	 * Takes the records that the topic refuses on their own, so that they hold up no
	 * other.
	 */
	private final @Nullable TopicSender refused;

	private Phase phase = Phase.OPEN;

	private int inFlight;

	private long lastProgress = System.nanoTime() - 2 * IDLE_NANOS;

	private long lastLogged;

	private BackOffExecution backOff = BACK_OFF.start();

	private @Nullable String problem;

	TopicSender(String topic, Context context) {
		this(topic, context, new TopicSender(topic, context, null));
	}

	private TopicSender(String topic, Context context, @Nullable TopicSender refused) {
		this.refused = refused;
		this.topic = topic;
		this.context = context;
	}

	void submit(Forward forward) {
		synchronized (this) {
			if (this.phase == Phase.OPEN && this.inFlight == 0 && System.nanoTime() - this.lastProgress > IDLE_NANOS) {
				lookUpAfter(0);
			}
			if (this.phase != Phase.OPEN) {
				this.waiting.add(forward);
				return;
			}
		}
		send(forward);
	}

	synchronized @Nullable String problem() {
		boolean stalled = this.inFlight > 0 && System.nanoTime() - this.lastProgress > STALLED_NANOS;
		if (this.problem == null && stalled) {
			return describe("the broker does not acknowledge records");
		}
		return (this.problem == null && this.refused != null) ? this.refused.problem() : this.problem;
	}

	private void send(Forward forward) {
		synchronized (this) {
			if (this.inFlight++ == 0) {
				this.lastProgress = System.nanoTime();
			}
		}
		if (forward.isAbandoned()) {
			completed(forward, null);
			return;
		}
		// Never under the lock: sending may wait for the thread that completes forwards
		this.context.producers().send(forward.copy(), (metadata, failure) -> {
			if (failure == null) {
				forward.acknowledge(metadata, this.context.observer());
			}
			else if (this.refused != null && (failure instanceof RecordTooLargeException
					|| failure instanceof InvalidRecordException || ForwardFailures.refusesCompression(failure))) {
				forward.delivery().refused();
				this.refused.retry(forward, failure);
				completed(forward, null);
				return;
			}
			completed(forward, failure);
		});
	}

	private synchronized void retry(Forward forward, Exception failure) {
		this.waiting.add(forward);
		fail(forward, failure);
		if (this.phase != Phase.LOOKING_UP) {
			lookUpAfter(this.backOff.nextBackOff());
		}
	}

	private synchronized void completed(Forward forward, @Nullable Exception failure) {
		this.inFlight--;
		if (failure != null) {
			retry(forward, failure);
			return;
		}
		this.lastProgress = System.nanoTime();
		if (this.phase == Phase.PROBING) {
			this.phase = Phase.DRAINING;
			this.context.later(this::drain, 0);
		}
		if (this.problem != null && this.failed.remove(forward) && this.failed.isEmpty()) {
			logger.info("Forwarding to " + this.topic + " works again");
			recover();
		}
	}

	private void lookUpAfter(long millis) {
		this.phase = Phase.LOOKING_UP;
		this.context.later(this::lookUp, millis);
	}

	private void lookUp() {
		synchronized (this) {
			this.waiting.removeIf(Forward::isAbandoned);
			this.failed.removeIf(Forward::isAbandoned);
			if (this.failed.isEmpty()) {
				recover();
			}
			if (this.waiting.isEmpty()) {
				this.phase = Phase.OPEN;
				return;
			}
		}
		CompletableFuture.completedFuture(this.topic)
			.thenCompose(this.context.topics()::describe)
			.whenComplete((result, failure) -> this.context.later(() -> lookedUp(failure), 0));
	}

	private void lookedUp(@Nullable Throwable failure) {

		Forward probe;
		synchronized (this) {
			if (failure != null && TopicLookup.forbidsSending(failure)) {
				fail(this.waiting.element(), failure);
				lookUpAfter(this.backOff.nextBackOff());
				return;
			}
			probe = (this.problem != null) ? this.waiting.poll() : null;
			this.phase = (probe != null) ? Phase.PROBING : Phase.DRAINING;
		}
		if (probe != null) {
			send(probe);
		}
		else {
			drain();
		}
	}

	private void drain() {
		for (int i = 0; i < DRAIN_CHUNK; i++) {
			Forward forward;
			synchronized (this) {
				if (this.phase != Phase.DRAINING) {
					return;
				}
				forward = this.waiting.poll();
				if (forward == null) {
					this.phase = Phase.OPEN;
					return;
				}
			}
			send(forward);
		}
		this.context.later(this::drain, 0);
	}

	private void fail(Forward forward, Throwable failure) {
		this.failed.add(forward);
		this.context.observer().forwardFailed(forward.operation());
		boolean log = this.problem == null || System.nanoTime() - this.lastLogged > LOG_INTERVAL_NANOS;
		this.problem = describe(ForwardFailures.explain(failure));
		if (log) {
			this.lastLogged = System.nanoTime();
			logger.error(this.problem);
		}
	}

	private String describe(String reason) {
		return "Forwarding to " + this.topic + " is failing: " + reason
				+ ". Nothing is committed past the records that wait, and they are sent again until it works.";
	}

	private void recover() {
		this.problem = null;
		this.backOff = BACK_OFF.start();
	}

	private enum Phase {

		OPEN, LOOKING_UP, PROBING, DRAINING

	}

	/**
	 * What the senders of one cluster share.
	 *
	 * @param producers write to it
	 * @param scheduler the one thread that sends what has waited
	 * @param topics looks topics up
	 * @param observer is told of each outcome
	 */
	record Context(Producers producers, ScheduledExecutorService scheduler, TopicLookup topics,
			ForwardingObserver observer) {

		void later(Runnable task, long millis) {
			this.scheduler.schedule(task, millis, TimeUnit.MILLISECONDS);
		}

	}

}
