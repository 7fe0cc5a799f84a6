package io.github.asyncapikafka.internal.journal;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.timing.Schedulers;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The right to act on the letters of an operation, which one action has at a time. Each
 * action writes its intent, and the first in the journal that has neither ended nor
 * fallen silent holds the lease. It keeps it by reporting, and calls no listener unless a
 * report has just been read back. So a frozen instance has stopped long before another
 * may take over.
 */
public final class Lease {

	private static final Log logger = LogFactory.getLog(Lease.class);

	private static final Duration SAVE_INTERVAL = Duration.ofMillis(50);

	private static final Duration REPORT_INTERVAL = Duration.ofMillis(500);

	/** For how long after a report the listener may be called. */
	private static final Duration FRESH = Duration.ofSeconds(2);

	/** A longer gap between reports ends the lease, well within {@link Entry#EXPIRY}. */
	private static final Duration LAPSE = Duration.ofSeconds(15);

	/** How long the end of an action waits for a cluster that is away. */
	public static final Duration LAST_SAVE = Duration.ofMinutes(5);

	private final OffsetSet marked = new OffsetSet();

	private final OffsetSet unsaved = new OffsetSet();

	private final Journal journal;

	private final Intent intent;

	private volatile Moment reported = Moment.now();

	private volatile Contents contents = Contents.ABSENT;

	private volatile @Nullable String stoppedBy;

	private volatile boolean lost;

	/** Whether the journal no longer has the action, since it was deleted. */
	private volatile boolean forgotten;

	private volatile boolean ending;

	private Lease(Journal journal, Intent intent) {
		this.journal = journal;
		this.intent = intent;
	}

	/**
	 * Ask for the lease.
	 * @param journal the journal, just read
	 * @param intent the action
	 * @param rivals the scopes whose actions must not run beside it
	 * @param recovery closes those that have fallen silent
	 * @param refusal makes what is thrown if another action holds the lease
	 * @return the lease, which must be ended
	 */
	public static Lease acquire(Journal journal, Intent intent, Predicate<Scope> rivals, Recovery recovery,
			Function<Intent, RuntimeException> refusal) {
		Lease lease = new Lease(journal, intent);
		Note claim = Note.of(intent);
		Journal.Written written = journal.append(List.of(claim));
		try {
			for (Entry earlier : written.contents().about(rivals).entries()) {
				if (earlier.intent().id().equals(intent.id())) {
					break;
				}
				if (earlier.isSilent(written.time())) {
					recovery.close(earlier);
				}
				else if (!earlier.ended) {
					throw refusal.apply(earlier.intent());
				}
			}
			lease.report(ActionStatus.BEGUN);
			return lease;
		}
		catch (RuntimeException ex) {
			journal.append(List.of(claim.deleted()));
			throw ex;
		}
	}

	/**
	 * Save and report on a thread of its own, until the end. That goes on after a lapse,
	 * so that no other action takes a letter whose call has yet to return.
	 */
	public void keep(Supplier<ActionStatus> status) {
		Schedulers.runOnce("asyncapi-dead-letter-journal", () -> {
			while (!this.ending && !this.forgotten) {
				LockSupport.parkNanos(SAVE_INTERVAL.toNanos());
				try {
					if (!this.ending && (saveMarks() || this.reported.isOlderThan(REPORT_INTERVAL))) {
						report(status.get());
					}
				}
				catch (RuntimeException ex) {
					logger.debug("The journal cannot be written, so the action waits", ex);
				}
			}
		});
	}

	/** Return the journal as of the last report, which has every earlier action whole. */
	public Contents contents() {
		return this.contents;
	}

	public boolean isHeld() {
		return !this.lost && !this.reported.isOlderThan(FRESH);
	}

	public boolean isLost() {
		if (this.reported.isOlderThan(LAPSE)) {
			this.lost = true;
		}
		return this.lost;
	}

	/** Return who has asked, on any instance, for the action to stop. */
	public @Nullable String stoppedBy() {
		return this.stoppedBy;
	}

	public synchronized void mark(int partition, long offset) {
		this.marked.add(partition, offset);
		this.unsaved.add(partition, offset);
	}

	public synchronized void markAll(OffsetSet letters) {
		this.marked.addAll(letters);
		this.unsaved.addAll(letters);
	}

	public synchronized OffsetSet marked() {
		return this.marked.copy();
	}

	/** Return the marks that the journal is not known to have. */
	public synchronized OffsetSet unsaved() {
		return this.unsaved.copy();
	}

	/**
	 * Give the lease up. A mark that is not saved would let its letter run again, so this
	 * waits for a cluster that is away.
	 * @param status how the action has ended
	 * @return what the journal says, which differs if another instance closed it first
	 */
	public ActionStatus end(ActionStatus status) {
		this.ending = true;
		return Deadline.in(LAST_SAVE).retrying(REPORT_INTERVAL, () -> {
			saveMarks();
			Entry own = report(status);
			return (own != null) ? own.status() : status.ended(Progress.State.FAILED, "Its journal was deleted.");
		});
	}

	private boolean saveMarks() {
		// Saves run one at a time, or an older block could overwrite a newer one
		synchronized (this.marked) {
			OffsetSet saving;
			List<Block> blocks;
			synchronized (this) {
				saving = this.unsaved.copy();
				blocks = this.marked.blocksOf(saving, this.intent.dlqId());
			}
			if (!blocks.isEmpty()) {
				this.journal.append(blocks.stream().map((block) -> Note.of(this.intent.id(), block)).toList());
				synchronized (this) {
					this.unsaved.removeAll(saving);
				}
			}
			return !blocks.isEmpty();
		}
	}

	private @Nullable Entry report(ActionStatus status) {
		Moment began = Moment.now();
		Contents contents = this.journal.append(List.of(Note.of(this.intent.id(), status))).contents();
		Entry own = contents.find(this.intent.id());
		this.forgotten = own == null;
		if (own == null || own.abandoned || isLost()) {
			this.lost = true;
		}
		else {
			this.contents = contents;
			this.stoppedBy = own.stoppedBy;
			this.reported = began;
		}
		return own;
	}

	/**
	 * A time by two clocks. The monotonic one stands still in a suspended machine, and
	 * the wall clock can be set back, so either may show that time has passed.
	 */
	private record Moment(long nanos, long millis) {

		static Moment now() {
			return new Moment(System.nanoTime(), System.currentTimeMillis());
		}

		boolean isOlderThan(Duration age) {
			return System.nanoTime() - this.nanos > age.toNanos()
					|| System.currentTimeMillis() - this.millis > age.toMillis();
		}

	}

}
