package io.github.asyncapikafka.internal.container;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.call.CallContext;
import io.github.asyncapikafka.internal.call.CallHost;
import io.github.asyncapikafka.internal.call.Dispatcher;
import io.github.asyncapikafka.internal.consumer.ConsumerSetup;
import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.consumer.RepeatingError;
import io.github.asyncapikafka.internal.consumer.ReplayControl;
import io.github.asyncapikafka.internal.consumer.SettlingConsumer;
import io.github.asyncapikafka.internal.consumer.Wakeups;
import io.github.asyncapikafka.internal.consumer.WireConsumer;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.forward.TransactionFailures;
import io.github.asyncapikafka.internal.settle.Assignment;
import io.github.asyncapikafka.internal.settle.State;
import io.github.asyncapikafka.internal.timing.Ticker;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnreleasedInstanceIdException;
import org.apache.kafka.common.errors.WakeupException;

import org.springframework.context.ApplicationEvent;
import org.springframework.core.log.LogAccessor;
import org.springframework.kafka.core.ConsumerPostProcessor;
import org.springframework.kafka.event.ConsumerRetryAuthEvent;
import org.springframework.kafka.event.ConsumerRetryAuthSuccessfulEvent;
import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.support.TopicPartitionOffset;
import org.springframework.scheduling.TaskScheduler;

/**
 * The thread of one consumer: it polls, has the records called, and follows its
 * container's pauses and stop. This class serves retries and replays, of which the
 * application sees only the calls.
 *
 * @see MainLoop
 * @see RetryLoop
 */
public class ConsumerLoop implements CallHost {

	static final LogAccessor logger = new LogAccessor(ConsumerLoop.class);

	final ChildContainer child;

	final ContainerProperties properties;

	final ConsumerRole role;

	final WireConsumer wire;

	final PollLoop loop;

	/** The application's post-processors around the {@link SettlingConsumer}. */
	final Consumer<Object, Object> consumer;

	final ListenerThreads threads;

	final Pauses pauses;

	final ConsumerStatus status;

	private final SettlingConsumer settling;

	private final Dispatcher dispatcher;

	private final CountDownLatch stopRequest = new CountDownLatch(1);

	private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

	/** Completes when the other listeners have started, or this one stops. */
	private final CompletableFuture<Boolean> mayBegin;

	private final AtomicBoolean polling = new AtomicBoolean();

	private final AtomicInteger workers = new AtomicInteger();

	private volatile long stopDeadline;

	private volatile boolean failed;

	private volatile boolean calling;

	private boolean retriesAuthentication;

	private boolean metered;

	ConsumerLoop(ChildContainer child, ConsumerRole role, String clientIdSuffix) {
		this.child = child;
		this.properties = child.getContainerProperties();
		this.role = role;
		this.mayBegin = child.parent.allStarted.copy();
		this.threads = new ListenerThreads(child);
		ListenerSetup listener = child.parent.setup;
		Forwarder forwarder = listener.shared().forwarder();
		this.wire = role.connect(child, clientIdSuffix);
		Forwarder.Sender sender = forwarder.senderFor(this.wire.properties());
		ConsumerSetup setup = new ConsumerSetup("%s in group '%s'".formatted(listener.name(), role.groupId()),
				role.attempts(), role.commits(), listener.shared().budget(), Ticker.SYSTEM,
				forwarder.topics(this.wire.properties()), sender::journal, listener.shared().removals(), role.replay(),
				listener.parallelism().limit(), child.settings().batching());
		this.settling = new SettlingConsumer(this.wire, setup);
		this.loop = this.settling.loop();
		try {
			Consumer<Object, Object> processed = this.settling.asConsumer();
			for (ConsumerPostProcessor<Object, Object> postProcessor : listener.consumers().getPostProcessors()) {
				processed = postProcessor.apply(processed);
			}
			this.consumer = processed;
			this.dispatcher = new Dispatcher(new CallContext(setup.name(), child.settings(), this.loop, this), setup,
					this.wire, sender, role.permits());
		}
		catch (RuntimeException ex) {
			this.settling.close();
			throw ex;
		}
		this.loop.setCallbacks(this.dispatcher);
		this.pauses = new Pauses(child, this.consumer, this::isPauseRequested, this::publish);
		this.status = new ConsumerStatus(setup.name(), this.loop, this.dispatcher,
				new RepeatingError(Ticker.SYSTEM, "The consumer of " + setup.name() + " fails"));
	}

	final void start() {
		this.child.parent.loops.add(this);
		try {
			if (this.role.partitions().isEmpty()) {
				this.consumer.subscribe(List.copyOf(this.role.attempts().keySet()), rebalanceListener());
			}
			else {
				this.consumer
					.assign(this.role.partitions().stream().map(TopicPartitionOffset::getTopicPartition).toList());
			}
			launch(this::run);
		}
		catch (RuntimeException ex) {
			release();
			end();
			throw ex;
		}
	}

	/**
	 * Start the thread. It leaves the CPU to the listeners that have yet to start, but
	 * for no longer than a poll could take.
	 */
	void launch(Runnable thread) {
		this.threads.start(this.role.name() + "-C-", false, () -> {
			this.mayBegin.completeOnTimeout(true, this.properties.getPollTimeout(), TimeUnit.MILLISECONDS).join();
			thread.run();
		});
	}

	ConsumerRebalanceListener rebalanceListener() {
		return this.pauses;
	}

	boolean isPauseRequested(TopicPartition partition) {
		return this.child.isPartitionPauseRequested(partition);
	}

	/** Commit where reading begins in those partitions that have no offset. */
	final void commitFirstPositions(Collection<TopicPartition> partitions) {
		Map<TopicPartition, OffsetAndMetadata> committed = Wakeups
			.ignoring(() -> this.consumer.committed(Set.copyOf(partitions)));
		this.loop.commitAt(partitions.stream()
			.filter((partition) -> committed.get(partition) == null)
			.collect(Collectors.toMap(Function.identity(),
					(partition) -> new OffsetAndMetadata(Wakeups.ignoring(() -> this.consumer.position(partition))))));
	}

	private void run() {
		try {
			this.threads.setUp();
			starting();
			while (!isStopping()) {
				pollOnce();
			}
		}
		catch (RuntimeException | Error ex) {
			fail(ex);
		}
		finally {
			logFailureOf(this::stopping);
			logFailureOf(() -> this.dispatcher.cancelResults(this.failed ? 0 : this.stopDeadline));
			if (!this.failed) {
				logFailureOf(this.consumer::unsubscribe);
			}
			release();
			logFailureOf(this::stopped);
			end();
		}
	}

	private void release() {
		logFailureOf(this.consumer::close);
		logFailureOf(this.dispatcher::close);
	}

	private void end() {
		this.child.parent.loops.remove(this);
		this.ended.complete(true);
	}

	private void logFailureOf(Runnable step) {
		try {
			step.run();
		}
		catch (WakeupException ex) {
			logger.debug(ex, "A wake-up that was meant for a poll came late");
		}
		catch (RuntimeException | Error ex) {
			logger.error(ex, "The consumer of " + this.status.name() + " did not stop cleanly");
		}
	}

	private void pollOnce() {
		try {
			beforePoll();
			this.pauses.apply();
			if (!isStopping()) {
				this.child.settings().withThreadState(this.consumer, this::pollAndCall);
			}
			this.status.error().succeeded();
			if (this.retriesAuthentication) {
				this.retriesAuthentication = false;
				this.child.parent.publish(new ConsumerRetryAuthSuccessfulEvent(this.child, this.child.parent));
			}
		}
		catch (WakeupException ex) {
			logger.trace("The container has something for its consumer to do");
		}
		catch (RuntimeException ex) {
			recover(ex);
		}
	}

	private void pollAndCall() {
		ConsumerRecords<Object, Object> records = poll();
		this.calling = !records.isEmpty();
		try {
			if (this.calling && !this.metered) {
				bindMeters();
			}
			afterPoll(records);
			this.dispatcher.dispatch();
			while (!isHalted() && this.loop.hasCalls(this.loop.now())) {
				this.loop.betweenCalls();
				this.pauses.apply();
				this.dispatcher.dispatch();
			}
		}
		finally {
			this.calling = false;
		}
	}

	/**
	 * Have Kafka's client meters bound in the background. Consumers can only do that one
	 * after the other, and no record should wait for it.
	 */
	final void bindMeters() {
		this.metered = true;
		TaskScheduler scheduler = this.child.parent.setup.shared().scheduler();
		this.child.parent.allStarted.thenRun(() -> scheduler.schedule(this.wire.meters(), Instant.now()));
	}

	private ConsumerRecords<Object, Object> poll() {
		ConsumerRecords<Object, Object> records = null;
		this.polling.set(true);
		try {
			// A request that came just now has found no poll to wake
			boolean requested = isStopping() || this.pauses.isPaused() != this.child.isPauseRequested();
			records = this.consumer
				.poll(requested ? Duration.ZERO : this.pauses.isPaused() ? this.properties.getPollTimeoutWhilePaused()
						: Duration.ofMillis(this.properties.getPollTimeout()));
			return records;
		}
		finally {
			this.polling.set(false);
			this.settling.admit(records);
		}
	}

	/**
	 * Deal with an exception that concerns no record, or throw it if the consumer cannot
	 * go on.
	 */
	private void recover(RuntimeException failure) {
		ConsumerStoppedEvent.Reason reason = reason(failure);
		Duration interval = this.properties.getAuthExceptionRetryInterval();
		if (reason == ConsumerStoppedEvent.Reason.AUTH && interval != null) {
			this.status.error().failed(failure);
			this.retriesAuthentication = true;
			this.child.parent.publish(new ConsumerRetryAuthEvent(this.child, this.child.parent,
					(failure instanceof AuthenticationException) ? ConsumerRetryAuthEvent.Reason.AUTHENTICATION
							: ConsumerRetryAuthEvent.Reason.AUTHORIZATION));
			sleep(interval.toMillis());
			return;
		}
		if (reason != ConsumerStoppedEvent.Reason.ABNORMAL) {
			throw failure;
		}
		// If the flag stayed set, every further call of the consumer would throw
		Thread.interrupted();
		this.status.error().failed(failure);
		CommonErrorHandler handler = this.child.getCommonErrorHandler();
		try {
			if (handler != null) {
				handler.handleOtherException(failure, this.consumer, this.child.parent, false);
			}
		}
		catch (RuntimeException ex) {
			// DefaultErrorHandler throws whatever it is given, and that has been logged
			logger.debug(handler + " did not handle the error: " + ex);
		}
		sleep(Math.min(this.status.error().retryAt() - this.loop.now(), this.loop.limits().patienceMillis()));
	}

	private static ConsumerStoppedEvent.Reason reason(Throwable failure) {
		if (failure instanceof AuthenticationException || failure instanceof AuthorizationException) {
			return ConsumerStoppedEvent.Reason.AUTH;
		}
		if (failure instanceof UnreleasedInstanceIdException || TransactionFailures.isFence(failure)) {
			return ConsumerStoppedEvent.Reason.FENCED;
		}
		return (failure instanceof NoOffsetForPartitionException) ? ConsumerStoppedEvent.Reason.NO_OFFSET
				: (failure instanceof Error) ? ConsumerStoppedEvent.Reason.ERROR : ConsumerStoppedEvent.Reason.ABNORMAL;
	}

	private void sleep(long millis) {
		try {
			this.stopRequest.await(millis, TimeUnit.MILLISECONDS);
		}
		catch (InterruptedException ex) {
			logger.debug(ex, "The consumer was interrupted, and polls again");
		}
	}

	void starting() {
		this.threads.registerSeekCallback();
		this.role.partitions().forEach((partition) -> Seeks.toStart(partition, this.consumer));
	}

	void beforePoll() {
	}

	void afterPoll(ConsumerRecords<Object, Object> records) {
	}

	void stopping() {
	}

	void stopped() {
		this.threads.tearDown();
	}

	void publish(ApplicationEvent event) {
	}

	/**
	 * Let the loop end after the call in progress.
	 * @return completes when it has
	 */
	public final CompletableFuture<?> stop() {
		if (!isStopping()) {
			this.stopDeadline = this.loop.now() + this.properties.getShutdownTimeout();
			this.stopRequest.countDown();
			this.mayBegin.complete(true);
			wake();
		}
		return this.ended;
	}

	final void wake() {
		if (this.polling.getAndSet(false)) {
			this.consumer.wakeup();
		}
	}

	public final boolean isStopping() {
		return this.stopRequest.getCount() == 0;
	}

	/**
	 * Return whether it has paused, and the calls on its workers have returned.
	 */
	final boolean isPaused() {
		Assignment assignment = this.loop.settlement().assignment();
		return this.pauses.isPaused()
				&& !assignment.hasInFlight(assignment.assigned(), (delivery) -> delivery.state() == State.RUNNING);
	}

	final boolean isIdle() {
		return !this.calling && this.loop.isIdle();
	}

	final String clientId() {
		return String.valueOf(this.wire.clientId());
	}

	@Override
	public final Consumer<Object, Object> consumer() {
		return this.consumer;
	}

	@Override
	public final String mainClientId() {
		return this.child.loop().map(ConsumerLoop::clientId).orElseGet(this::clientId);
	}

	@Override
	public final boolean isHalted() {
		return isStopping() || this.child.isPauseRequested();
	}

	@Override
	public final void startThread(Runnable worker) {
		this.threads.start("-P" + this.workers.incrementAndGet() + "-", false, () -> {
			try {
				this.threads.setUp();
				this.threads.registerSeekCallback();
				worker.run();
			}
			catch (RuntimeException | Error ex) {
				fail(ex);
			}
			finally {
				logFailureOf(this.threads::tearDown);
			}
		});
	}

	@Override
	public final void fail(Throwable failure) {
		logger.error(failure, "The consumer of " + this.status.name() + " cannot go on, and stops");
		this.failed = true;
		if (this.role.replay() != ReplayControl.NONE) {
			// Only the replay ends, and the listener goes on
			stop();
		}
		else if (!isStopping()) {
			this.child.parent.fail(reason(failure));
		}
	}

	@Override
	public final void nacked(long until) {
		this.pauses.nacked(until, this.loop.now());
	}

}
