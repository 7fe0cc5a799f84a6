package io.github.asyncapikafka.internal.action;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.index.OperationQueue;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.journal.ActionStatus;
import io.github.asyncapikafka.internal.journal.Intent;
import io.github.asyncapikafka.internal.journal.Lease;
import io.github.asyncapikafka.internal.journal.OffsetSet;
import io.micrometer.observation.transport.Kind;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * An action that this instance runs, on a thread of its own.
 */
final class LocalAction extends JournalledAction {

	private static final Log logger = LogFactory.getLog(DeadLetterAction.class);

	private static final String LOST = "It gave up, since it could not write to the journal for too long. "
			+ "What it had not finished is as it was.";

	final Lease lease;

	final CompletableFuture<Progress> outcome = new CompletableFuture<>();

	final AtomicLong succeeded = new AtomicLong();

	final AtomicLong failed = new AtomicLong();

	private final AtomicReference<@Nullable String> stopReason = new AtomicReference<>();

	volatile long total;

	private volatile @Nullable Instant endedAt;

	LocalAction(OperationQueue queue, Intent intent, Lease lease) {
		super(queue, intent);
		this.lease = lease;
	}

	@Override
	public @Nullable Instant endedAt() {
		return this.endedAt;
	}

	@Override
	public Progress progress() {
		return this.outcome.isDone() ? this.outcome.join() : progress(status());
	}

	@Override
	public Progress await(Duration timeout) {
		try {
			return Deadline.in(timeout).await(this.outcome);
		}
		catch (TimeoutException | CancellationException ex) {
			return progress();
		}
	}

	@Override
	public void stop(String principal) {
		stopBecause("It was stopped on request of " + Text.quote(principal) + ".");
	}

	void stopBecause(String reason) {
		this.stopReason.compareAndSet(null, reason);
	}

	boolean isStopping() {
		String stoppedBy = this.lease.stoppedBy();
		if (stoppedBy != null) {
			stop(stoppedBy);
		}
		return this.stopReason.get() != null || this.lease.isLost();
	}

	/**
	 * Do the work, and record and log its result.
	 * @param work returns whether it dealt with every record
	 * @param onEnd is told the result before anybody who waits
	 */
	void run(BooleanSupplier work, java.util.function.Consumer<Progress> onEnd) {
		ActionStatus status = status().ended(Progress.State.FAILED, "It ended with an error, which the log has.");
		try {
			logger.info("Starting to %s dead letters of operation '%s', %s".formatted(Text.lowerCase(kind()),
					Text.printable(operation()), origin()));
			this.lease.keep(this::status);
			status = ended(this.queue.attempt(work::getAsBoolean));
		}
		catch (DeadLetterException ex) {
			status = status().ended(Progress.State.FAILED, ex.getMessage());
		}
		catch (RuntimeException ex) {
			logger.error("The dead letters of operation '" + operation() + "' could not be dealt with", ex);
			status = status().ended(Progress.State.FAILED, ex.toString());
		}
		finally {
			Progress result = progress(record(status));
			this.endedAt = Instant.now();
			try {
				onEnd.accept(result);
			}
			finally {
				this.outcome.complete(result);
			}
		}
	}

	private ActionStatus ended(boolean complete) {
		if (complete) {
			long records = (kind() == Kind.REPLAY) ? status().records() : this.total;
			return new ActionStatus(Progress.State.DONE, records, records, this.succeeded.get(), this.failed.get(),
					null);
		}
		return this.lease.isLost() ? status().ended(Progress.State.FAILED, LOST)
				: status().ended(Progress.State.STOPPED, this.stopReason.get());
	}

	private ActionStatus record(ActionStatus status) {
		try {
			return this.lease.end(status);
		}
		catch (RuntimeException ex) {
			return status.ended(Progress.State.FAILED,
					"Its end may be missing from the journal, so look at what is pending. "
							+ this.queue.unavailable(ex).getMessage());
		}
	}

	private ActionStatus status() {
		long succeeded = this.succeeded.get();
		long failed = this.failed.get();
		return new ActionStatus(Progress.State.RUNNING, succeeded + failed, this.total, succeeded, failed, null);
	}

	private Progress progress(ActionStatus status) {
		return status.progress((status.records() > 0) ? this.lease.marked() : new OffsetSet());
	}

}
