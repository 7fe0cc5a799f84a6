package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

import io.github.asyncapikafka.inspection.Deadline;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A replay or a discard, which runs on a thread of its own.
 */
public final class DeadLetterAction {

	private static final Log logger = LogFactory.getLog(DeadLetterAction.class);

	private final CompletableFuture<Progress> outcome = new CompletableFuture<>();

	private final Tally done = new Tally();

	private final Instant startedAt = Instant.now();

	private final Kind kind;

	private final OperationQueue queue;

	private volatile long total;

	private volatile @Nullable String stopReason;

	DeadLetterAction(Kind kind, OperationQueue queue) {
		this.kind = kind;
		this.queue = queue;
	}

	public Kind kind() {
		return this.kind;
	}

	public Instant startedAt() {
		return this.startedAt;
	}

	/**
	 * Return how far the action has got, without waiting.
	 * @return its progress
	 */
	public Progress progress() {
		return this.outcome.getNow(progress(Progress.State.RUNNING, null));
	}

	/**
	 * Wait for the action to end. It goes on if the wait ends first.
	 * @param timeout the longest time to wait
	 * @return its progress
	 */
	public Progress await(Duration timeout) {
		try {
			return Deadline.in(timeout).await(this.outcome);
		}
		catch (TimeoutException | CancellationException ex) {
			return progress();
		}
	}

	/**
	 * Ask the action to end after the record that the listener is working on.
	 */
	public void stop() {
		stop("It was stopped on request.");
	}

	void stop(String reason) {
		if (this.stopReason == null) {
			this.stopReason = reason;
		}
	}

	boolean isStopping() {
		return this.stopReason != null;
	}

	CompletableFuture<Progress> outcome() {
		return this.outcome;
	}

	Tally done() {
		return this.done;
	}

	void setTotal(long total) {
		this.total = total;
	}

	/**
	 * Do the work and log its result.
	 * @param work returns whether it dealt with every record
	 */
	void run(BooleanSupplier work) {
		Progress result = progress(Progress.State.FAILED, "It ended with an error, which the log has.");
		try {
			result = work.getAsBoolean() ? progress(Progress.State.DONE, null)
					: progress(Progress.State.STOPPED, this.stopReason);
		}
		catch (DeadLetterException ex) {
			result = progress(Progress.State.FAILED, ex.getMessage());
		}
		catch (RuntimeException ex) {
			logger.error("The dead letters of operation '" + this.queue.id() + "' could not be dealt with", ex);
			result = progress(Progress.State.FAILED, ex.toString());
		}
		finally {
			log(result);
			this.outcome.complete(result);
		}
	}

	void log(Progress progress) {
		String line = "%s %d of %d dead letters of operation '%s' from topic '%s' %s%s".formatted(
				(this.kind == Kind.REPLAY) ? "Replayed" : "Discarded", progress.records(), progress.total(),
				this.queue.id(), this.queue.dlq(), progress.offsets(),
				(progress.state() == Progress.State.RUNNING) ? " so far" : "");
		if (progress.problem() != null) {
			logger.warn(line + ". " + progress.problem());
		}
		else {
			logger.info(line);
		}
	}

	private Progress progress(Progress.State state, @Nullable String problem) {
		long records = this.done.count();
		return new Progress(state, records, (state == Progress.State.DONE) ? records : Math.max(records, this.total),
				this.done.offsets(), problem);
	}

	/**
	 * What an action does with dead letters.
	 */
	public enum Kind {

		/** Give them to the operation's listener, with a fresh set of attempts. */
		REPLAY,

		/** Move the cursor past them. They stay in the DLQ. */
		DISCARD

	}

}
