package io.github.asyncapikafka.internal.call;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.consumer.ConsumerSetup;
import io.github.asyncapikafka.internal.consumer.PollCallbacks;
import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.consumer.RepeatingError;
import io.github.asyncapikafka.internal.consumer.ReplayControl;
import io.github.asyncapikafka.internal.consumer.WireConsumer;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.Settlement;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one consumer's ready records: on its own thread, for as long as that may stay away
 * from polling, or on its {@link Workers}.
 */
public final class Dispatcher implements PollCallbacks {

	/**
	 * A permit that is passed on after every quick call would cost more than the calls.
	 */
	private static final long PERMIT_MILLIS = 2;

	private final CallHost host;

	private final ListenerSettings settings;

	private final PollLoop loop;

	private final Settlement settlement;

	private final CallPermits permits;

	private final ReplayControl replay;

	private final DeadLetterHandling handling;

	private final CommitBoundary boundary;

	private final Outbox outbox;

	private final OutageEvents outages;

	private final Caller caller;

	private final RepeatingError threadStateError;

	private final ConsumerView view;

	private final @Nullable Workers workers;

	private final boolean timed;

	/** The consumer's own thread is never replaced. */
	private final Shift ownShift = new Shift(() -> {
	});

	private @Nullable StandIn standIn;

	public Dispatcher(CallContext context, ConsumerSetup setup, WireConsumer wire, Forwarder.Sender sender,
			CallPermits permits) {
		this.host = context.host();
		this.settings = context.settings();
		this.loop = context.loop();
		this.settlement = this.loop.settlement();
		this.permits = permits;
		this.replay = setup.replay();
		this.handling = new DeadLetterHandling(this.settings, this.loop, wire.decoder(), sender.observer());
		this.boundary = CommitBoundary.of(context, sender);
		this.outbox = this.boundary.outbox(context, sender, this.handling);
		this.outages = new OutageEvents(setup.attempts().values(), this.settings.context());
		this.caller = new Caller(context, new CallMeters(context, wire, sender.observer()), this.boundary);
		this.threadStateError = context.error("The interceptor of %s cannot set up a thread");
		this.timed = setup.attempts()
			.values()
			.stream()
			.anyMatch((attempt) -> attempt.policy().settings().callTimeout() != null);
		this.view = new ConsumerView(this.host.consumer());
		this.workers = this.settlement.mode().isParallel() ? new Workers(context,
				() -> !this.host.isHalted() && this.settlement.canStart(this.loop.now()), this::work, permits::release)
				: null;
	}

	public Stream<@Nullable String> stalls() {
		return Stream.of(this.caller.problem(), this.boundary.problem(), this.threadStateError.problem());
	}

	public @Nullable String forwardingProblem() {
		return this.outbox.problem();
	}

	@Override
	public long run() {
		long until = Math.min(this.caller.checkTimers(), this.outbox.flush(false));
		this.outages.publish();
		wakeWorkers();
		return until;
	}

	private void wakeWorkers() {
		if (this.workers != null) {
			this.view.refresh();
			this.workers.wake();
		}
	}

	@Override
	public boolean hasCalls() {
		return this.handling.isPending();
	}

	@Override
	public boolean finishCalls() {
		this.outbox.flush(true);
		callDeadLetterHandler(this.loop.now() + this.loop.limits().sliceMillis());
		return !this.handling.isPending();
	}

	private void callDeadLetterHandler(long deadline) {
		if (this.handling.isPending() && this.permits.take(deadline - this.loop.now())) {
			try {
				this.handling.callUntil(deadline, this.host.consumer());
			}
			finally {
				this.permits.release();
			}
		}
	}

	/**
	 * Make calls until the consumer has to show again that it is alive.
	 */
	public void dispatch() {
		long deadline = this.loop.lastPoll() + this.loop.limits().sliceMillis();
		callDeadLetterHandler(deadline);
		wakeWorkers();
		if (this.workers == null && !this.timed) {
			callUntil(deadline, this.host.consumer(), this.ownShift, this.loop::afterCall, null);
		}
		else if (this.workers == null && this.settlement.canStart(this.loop.now())) {
			StandIn standIn = (this.standIn != null && !this.standIn.shift.isAbandoned()) ? this.standIn
					: new StandIn(this.host, this.permits::release);
			this.standIn = standIn;
			standIn.run(
					(lent) -> this.settings.withThreadState(lent,
							() -> callUntil(deadline, lent, standIn.shift, this.loop::afterCall, null)),
					() -> this.caller.checkTimers() - this.loop.now());
		}
	}

	/**
	 * Run calls on a worker's thread while there are any.
	 */
	private void work(Runnable wakeAnother, Shift shift) {
		Consumer<Object, Object> consumer = this.view.asConsumer();
		Runnable beforeCall = () -> {
			wakeAnother.run();
			if (this.settlement.runsLow()) {
				this.loop.signal();
			}
		};
		try {
			this.settings.withThreadState(consumer, () -> {
				this.threadStateError.succeeded();
				boolean more = true;
				while (more) {
					more = callUntil(this.loop.now() + this.loop.limits().sliceMillis(), consumer, shift, (end) -> {
					}, beforeCall);
				}
			});
		}
		catch (RuntimeException ex) {
			this.threadStateError.failed(ex);
			LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(this.threadStateError.retryAt() - this.loop.now()));
		}
		finally {
			this.loop.signal();
		}
	}

	/**
	 * Run calls until a deadline, or until another consumer waits for the permit.
	 * @return whether there may be more to run
	 */
	private boolean callUntil(long deadline, Consumer<Object, Object> consumer, Shift shift, LongConsumer afterCall,
			@Nullable Runnable beforeCall) {
		long now = this.loop.now();
		if (now > deadline || this.host.isHalted() || !this.settlement.canStart(now)) {
			return false;
		}
		if (!this.permits.take(deadline - now)) {
			return true;
		}
		try {
			now = this.loop.now();
			long yieldAt = now + PERMIT_MILLIS;
			for (int most = mostRecords(); most > 0; most = mostRecords()) {
				List<Delivery> deliveries = this.host.isHalted() ? List.of() : this.settlement.start(most, now);
				if (deliveries.isEmpty()) {
					return false;
				}
				if (beforeCall != null) {
					beforeCall.run();
				}
				now = this.caller.call(deliveries, consumer, shift, now);
				if (shift.isAbandoned()) {
					this.loop.signal();
					return false;
				}
				this.outbox.collect();
				afterCall.accept(now);
				if (now > deadline || (now >= yieldAt && this.permits.hasQueuedThreads())) {
					return true;
				}
			}
		}
		finally {
			shift.unlessAbandoned(this.permits::release);
		}
		// A replay is pacing its calls
		LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
		return true;
	}

	private int mostRecords() {
		int most = this.boundary.mostRecords();
		return (this.replay != ReplayControl.NONE)
				? this.replay.permit(Math.min(most, Math.max(1, this.settlement.ready()))) : most;
	}

	/**
	 * Cancel the results that outlast a stop, if the application has asked for that.
	 * @param deadline until when they are waited for
	 */
	public void cancelResults(long deadline) {
		this.caller.cancelResults(deadline);
	}

	public void close() {
		if (this.workers != null) {
			this.workers.close();
		}
		if (this.standIn != null) {
			this.standIn.close();
		}
		this.outbox.close();
	}

}
