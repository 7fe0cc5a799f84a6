package io.github.asyncapikafka.internal.call;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.consumer.RepeatingError;
import io.github.asyncapikafka.internal.consumer.TransactionOffsets;
import io.github.asyncapikafka.internal.forward.Forward;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.forward.TransactionFailures;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.settle.ReturnedCall;
import io.github.asyncapikafka.internal.settle.ReturnedCalls;
import org.jspecify.annotations.Nullable;

/**
 * Writes one consumer's shared transactions and the copies of its failed records, while
 * the calls go on. A transaction begins only when it is due, with calls that have
 * returned, so no call keeps it open. After a failure the same outputs are sent again,
 * half as many at a time.
 */
final class TransactionThread extends TransactionalOutbox {

	/** A replay has no room for further letters only until its journal has the last. */
	private static final long ROOM_MILLIS = 5;

	private static final long CLOSE_MILLIS = 2000;

	private final Thread thread = new Thread(this::run, "asyncapi-transactions");

	private final AtomicBoolean urgent = new AtomicBoolean();

	private final CallContext context;

	private final PollLoop loop;

	private final ReturnedCalls calls;

	private final TransactionOffsets offsets;

	private final SharedProducer producer;

	private final RepeatingError error;

	private volatile boolean closed;

	private boolean started;

	private int mostRecords = Integer.MAX_VALUE;

	/**
	 * The call whose outputs the broker seems to refuse, until it has been tried alone.
	 */
	private @Nullable ReturnedCall suspect;

	TransactionThread(CallContext context, Forwarder.Sender sender, SharedProducer producer, String idPrefix,
			DeadLetterHandling handling) {
		super(context, sender, idPrefix, handling);
		this.context = context;
		this.loop = context.loop();
		this.calls = this.loop.settlement().returned();
		this.offsets = this.loop.transactionOffsets();
		this.producer = producer;
		this.error = context.error("The shared transactions of %s fail, so the outputs of its calls wait");
		this.thread.setDaemon(true);
		this.calls.whenDueSooner(this::wake);
	}

	private void wake() {
		LockSupport.unpark(this.thread);
	}

	@Nullable String commitProblem() {
		return this.error.problem();
	}

	@Override
	void send(Forward forward) {
		super.send(forward);
		wake();
	}

	@Override
	long flush(boolean urgent) {
		if (!this.started) {
			this.started = true;
			this.thread.start();
		}
		collect();
		if (urgent) {
			this.urgent.set(true);
			wake();
		}
		return Long.MAX_VALUE;
	}

	private void run() {
		try {
			// A transaction that a crash has left open holds readers up until then
			boolean initialized = false;
			while (!this.closed) {
				initialized = initialized || (this.loop.now() >= this.error.retryAt() && initialize());
				long commit = initialized ? commitIfDue() : this.error.retryAt();
				boolean urgent = this.urgent.getAndSet(false);
				if (urgent || nextCopy() <= this.loop.now()) {
					this.offsets.exclusively(() -> write(urgent));
				}
				// Waiting for a lock or a broker may have used a wake-up
				long until = Math.min(nextCopy(), Math.max(commit, initialized ? this.calls.dueAt() : 0));
				if (!this.urgent.get() && !this.closed) {
					LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(until - this.loop.now()));
				}
			}
		}
		catch (RuntimeException | Error ex) {
			if (!this.closed) {
				this.context.host().fail(ex);
			}
		}
		finally {
			Thread.interrupted();
			super.close();
		}
	}

	private boolean initialize() {
		try {
			this.producer.initialized();
			this.error.succeeded();
			return true;
		}
		catch (RuntimeException ex) {
			this.producer.discard();
			failed(ex);
			return false;
		}
	}

	/**
	 * Commit the next transaction if it is due.
	 * @return the time before which no further one may begin
	 */
	private long commitIfDue() {
		long now = this.loop.now();
		if (now < Math.max(this.calls.dueAt(), this.error.retryAt())) {
			return this.error.retryAt();
		}
		int room = this.offsets.room();
		List<ReturnedCall> next = this.calls.next(Math.min(room, this.mostRecords), this.suspect);
		if (next.isEmpty()) {
			this.error.succeeded();
		}
		else if (next.get(0).records().size() > room) {
			this.calls.hurry();
			return now + ROOM_MILLIS;
		}
		else {
			commit(next);
		}
		this.loop.signal();
		return this.error.retryAt();
	}

	private void commit(List<ReturnedCall> next) {
		SharedCommit commit = new SharedCommit(next, this.producer, this.loop, this::awaitRetry);
		RuntimeException failure = commit.run();
		boolean hadLargeBatches = commit.hadTooLargeBatch() && this.producer.giveUpLargeBatches();
		if (failure == null) {
			this.mostRecords = (int) Math.min(Integer.MAX_VALUE, 2L * this.mostRecords);
			this.error.succeeded();
			return;
		}
		SharedSends.Refusal refusal = commit.refusal();
		if (next.size() > 1 && (refusal != null || TransactionFailures.wasEnded(failure))) {
			this.mostRecords = Math.max(1, commit.records() / 2);
		}
		if (refusal == null) {
			failed(failure);
		}
		else if (next.size() > 1 || hadLargeBatches) {
			this.suspect = refusal.call();
		}
		else {
			this.suspect = null;
			this.error.succeeded();
			this.calls.refused(HeldOutputs.of(refusal.call()).refused(refusal.call().records().get(0), refusal.cause()),
					this.loop.now());
			collect();
		}
		this.calls.hurry();
	}

	private void awaitRetry(RuntimeException failure) {
		failed(failure);
		Deadline.in(Duration.ofMillis(this.error.retryAt() - this.loop.now())).pause(Duration.ofMinutes(1));
	}

	private void failed(RuntimeException failure) {
		if (this.closed) {
			throw failure;
		}
		this.error.failed(failure);
		if (this.context.settings().properties().isStopContainerWhenFenced() && TransactionFailures.isFence(failure)) {
			this.context.host().fail(failure);
			this.closed = true;
		}
	}

	@Override
	void close() {
		this.closed = true;
		if (!this.started) {
			super.close();
		}
		this.thread.interrupt();
		this.producer.close();
		try {
			this.thread.join(CLOSE_MILLIS);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

}
