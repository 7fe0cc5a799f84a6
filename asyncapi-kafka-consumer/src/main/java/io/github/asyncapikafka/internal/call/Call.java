package io.github.asyncapikafka.internal.call;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.forward.Failure;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.FailedCall;
import io.github.asyncapikafka.internal.settle.Settlement;
import io.github.asyncapikafka.internal.settle.State;
import io.github.asyncapikafka.retry.Verdict;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.util.Assert;

/**
 * One call of a listener, and the acknowledgment that it is given. It reports an outcome
 * once the listener has returned and nothing that it has set going is outstanding.
 */
class Call implements Acknowledgment {

	final PollLoop loop;

	final Acknowledging acknowledging;

	/** The records that this call has to settle. */
	List<Delivery> deliveries;

	/**
	 * Those that have got past the interceptors and filters, as the listener has them.
	 */
	List<Delivery> given = List.of();

	/** How many of those come before one that the listener has asked for again. */
	int beforeNack;

	/** What the listener has returned, if that is asynchronous. */
	volatile @Nullable CompletableFuture<?> result;

	/** What it has sent, if it has succeeded and shares its transaction. */
	@Nullable HeldOutputs outputs;

	/** Its time-out, if it has one. */
	@Nullable CallTimer timer;

	private final CallHost host;

	private CallMeters.@Nullable Measurement measurement;

	private volatile boolean cancelled;

	private boolean reached;

	private boolean running = true;

	private int outstanding;

	private boolean concluded;

	private boolean acknowledged;

	/** Whether its records may already be in another call. */
	private boolean givenBack;

	/** Whether something other than an acknowledgment says that the records are done. */
	private boolean complete;

	private long nackMillis = -1;

	private @Nullable Runnable onConcluded;

	private volatile @Nullable RuntimeException failure;

	Call(List<Delivery> deliveries, CallContext context, Acknowledging acknowledging) {
		this.deliveries = deliveries;
		this.loop = context.loop();
		this.host = context.host();
		this.acknowledging = acknowledging;

	}

	/**
	 * Return what the listener's code has thrown, as a container would report it.
	 */
	static RuntimeException wrap(Throwable thrown, @Nullable String groupId) {
		Failure.rethrowIfFatal(thrown);
		return (thrown instanceof ListenerExecutionFailedException failure) ? failure
				: new ListenerExecutionFailedException("Listener failed", groupId, thrown);
	}

	/**
	 * Run the listener, and return why this call has failed so far, or {@code null}.
	 */
	@Nullable RuntimeException listen(Runnable listening, @Nullable String groupId) {
		try {
			if (this.timer != null) {
				this.timer.around(listening);
			}
			else {
				listening.run();
			}
			return this.failure;
		}
		catch (Exception | Error ex) {
			return wrap(ex, groupId);
		}
	}

	void begin(CallMeters.Measurement measurement) {
		this.measurement = measurement;
	}

	/**
	 * Give the records back, since the call will not begin.
	 * @param notBefore until when no call is to begin
	 */
	synchronized void withdraw(long notBefore) {
		this.running = false;
		this.concluded = true;
		if (this.onConcluded != null) {
			this.onConcluded.run();
		}
		this.loop.settlement().giveBack(this.deliveries, notBefore);
	}

	/**
	 * Give the records back, so that the call's failure is not held against them.
	 * @param notBefore until when no call is to begin
	 */
	synchronized void giveBack(long notBefore) {
		this.givenBack = true;
		this.loop.settlement().giveBack(this.deliveries, notBefore);
	}

	CallMeters.Measurement measurement() {
		return Objects.requireNonNull(this.measurement);
	}

	@Nullable RuntimeException failure() {
		return this.failure;
	}

	/**
	 * Note that the listener method is about to be called with some of the records.
	 */
	void reached(List<Delivery> given) {
		this.reached = true;
		this.given = given;
	}

	/**
	 * Return the records that are done if the call ends well now.
	 */
	synchronized List<Delivery> finishing() {
		return (this.nackMillis < 0) ? this.deliveries : this.given.subList(0, this.beforeNack);
	}

	/**
	 * Leave the records to their next owner, and cancel the result.
	 */
	void cancel() {
		this.cancelled = true;
		this.loop.settlement().giveBack(this.deliveries, Long.MAX_VALUE);
		Objects.requireNonNull(this.result).cancel(true);
	}

	boolean isCancelled() {
		return this.cancelled;
	}

	boolean hasTimedOut() {
		return this.timer != null && this.timer.isExpired();
	}

	/**
	 * Return whether its consumer has gone on without it, so that it must not use that.
	 */
	boolean isAbandoned() {
		return this.timer != null && this.timer.shift.isAbandoned();
	}

	void overdue(RuntimeException timeout, long now) {
		this.loop.settlement()
			.overdue(this.deliveries, new FailedCall(timeout, Verdict.unavailable(), true, Runnable::run), now);
	}

	void whenConcluded(Runnable action) {
		this.onConcluded = action;
	}

	/**
	 * Return whether the listener may still be at work on its records.
	 */
	synchronized boolean isOpen() {
		return this.running || (!this.concluded && this.deliveries.get(0).state() != State.RELEASED);
	}

	/**
	 * Note that the records need no acknowledgment, since the result has completed or the
	 * listener's error handler has accepted them.
	 */
	synchronized void complete() {
		this.complete = true;
	}

	/**
	 * Hold the outcome back until {@link #arrived} is called.
	 */
	synchronized void expect() {
		this.outstanding++;
	}

	synchronized boolean expectsMore() {
		return this.outstanding > 0;
	}

	void arrived(@Nullable RuntimeException failure) {
		synchronized (this) {
			this.outstanding--;
			this.failure = (this.failure != null) ? this.failure : failure;
		}
		concludeLater();
	}

	synchronized void returned(@Nullable RuntimeException failure, long now) {
		this.running = false;
		if (failure != null) {
			this.failure = failure;
		}
		if (!conclude(now)) {
			this.loop.settlement().pending(this.deliveries, this.outstanding > 0);
		}
	}

	@Override
	public void acknowledge() {
		synchronized (this) {
			if (this.concluded) {
				this.loop.settlement().acknowledged(this.given, this.acknowledging == Acknowledging.CUMULATIVE);
			}
			this.acknowledged = true;
		}
		concludeLater();
	}

	@Override
	public synchronized void nack(Duration sleep) {
		Assert.state(this.running, "nack() can only be called before the listener returns");
		Assert.isTrue(!sleep.isNegative(), "sleep cannot be negative");
		this.nackMillis = sleep.toMillis();
	}

	@Override
	public boolean isOutOfOrderCommit() {
		return this.acknowledging == Acknowledging.EACH;
	}

	private synchronized void concludeLater() {
		if (!this.running) {
			conclude(this.loop.now());
			this.loop.signal();
		}
	}

	private boolean conclude(long now) {
		RuntimeException failure = this.failure;
		boolean done = this.acknowledging == Acknowledging.AUTOMATIC || this.acknowledged || this.complete;
		boolean awaitsAcknowledgment = !done && !this.given.isEmpty() && this.nackMillis < 0
				&& this.acknowledging == Acknowledging.EACH;
		if (this.concluded || (failure == null && (this.outstanding > 0 || awaitsAcknowledgment))) {
			return this.concluded;
		}
		this.concluded = true;
		if (this.onConcluded != null) {
			this.onConcluded.run();
		}
		if (this.timer != null) {
			this.timer.stop();
			failure = (failure != null && hasTimedOut()) ? this.timer.failure(failure) : failure;
		}
		measurement().ended(failure);
		if (this.givenBack) {
			return true;
		}
		Settlement settlement = this.loop.settlement();
		if (failure != null && !this.reached) {
			this.given = this.deliveries;
		}
		// A filter may have sent something too, so its records wait for the same commit
		HeldOutputs outputs = (failure == null) ? this.outputs : null;
		if (outputs != null) {
			settlement.returned().add(finishing(), outputs, !this.given.isEmpty(), now);
			if (this.nackMillis < 0) {
				return true;
			}
		}
		if (this.given.size() < this.deliveries.size()) {
			Set<Delivery> kept = new HashSet<>(this.given);
			this.deliveries.stream().filter((delivery) -> !kept.contains(delivery)).forEach(settlement::dropped);
		}
		if (failure != null) {
			fail(failure, now);
		}
		else if (this.nackMillis >= 0) {
			succeed(this.given.subList(0, this.beforeNack), now);
			settlement.giveBack(this.given.subList(this.beforeNack, this.given.size()), now + this.nackMillis);
			this.host.nacked(now + this.nackMillis);
		}
		else if (this.acknowledged && !this.complete) {
			succeed(this.given, now);
		}
		else {
			settlement.succeeded(this.given, done, now);
		}
		return true;
	}

	/**
	 * Settle records that the listener has acknowledged.
	 */
	void succeed(List<Delivery> acknowledged, long now) {
		this.loop.settlement().succeeded(acknowledged, true, now);
		if (this.acknowledging == Acknowledging.CUMULATIVE) {
			this.loop.settlement().acknowledged(acknowledged, true);
		}
	}

	void fail(RuntimeException failure, long now) {
		this.loop.settlement().failed(this.deliveries.get(0), failedCall(this.deliveries.get(0), failure), now);
	}

	final FailedCall failedCall(Delivery delivery, RuntimeException failure) {
		return OperationAttempt.of(delivery).judge(delivery.shown(), failure, measurement().scope(delivery));
	}

}
