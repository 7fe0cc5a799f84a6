package io.github.asyncapikafka.internal.settle;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

/**
 * Tells from the outcomes of one operation's calls whether something that it needs is
 * down. While it is, one record at a time is tried.
 */
public final class Outage {

	static final long FIRST_BACK_OFF_MILLIS = 100;

	private static final long LAST_BACK_OFF_MILLIS = 5000;

	/** An outage that is over this soon may have been a few unreachable customers. */
	private static final long BRIEF_MILLIS = 1000;

	private static final long FORGET_TOLERANCE_MILLIS = 10_000;

	private static final int MOST_TOLERANCE = 4096;

	/** How long a consumer waits for the others to find a better probe. */
	private static final long COURTESY_MILLIS = 30;

	private final Queue<Change> changes = new ConcurrentLinkedQueue<>();

	private final AtomicBoolean reporting = new AtomicBoolean();

	private final AtomicInteger waiting = new AtomicInteger();

	private final int after;

	private final long maxHoldMillis;

	private volatile @Nullable Streak streak;

	/** When the latest call began that has succeeded. It never goes back. */
	private final AtomicLong lastSuccess = new AtomicLong();

	private int tolerance;

	private long lastFailure;

	private long backOff;

	/** The wait after a probe that has failed for another reason. */
	private long declinedBackOff;

	private long nextProbe;

	private @Nullable Delivery probe;

	/**
	 * Create an instance.
	 * @param after the failures in a row that begin an outage
	 * @param maxHoldMillis how long one holds records
	 */
	public Outage(int after, long maxHoldMillis) {
		this.after = after;
		this.maxHoldMillis = maxHoldMillis;
	}

	/**
	 * Return the outage that holds records now.
	 * @return the outage, or {@code null} if there is none
	 */
	public @Nullable Status status() {
		Streak streak = this.streak;
		return (streak != null && streak.holds) ? new Status(streak.since, streak.cause, this.waiting.get()) : null;
	}

	/**
	 * Pass on each beginning and end once, in order, unless another thread is doing so.
	 * @param reporter is given them, under no lock that a record needs
	 */
	public void report(java.util.function.Consumer<Change> reporter) {
		while (!this.changes.isEmpty() && this.reporting.compareAndSet(false, true)) {
			try {
				Stream.ofNullable(this.changes.poll()).forEach(reporter);
			}
			finally {
				this.reporting.set(false);
			}
		}
	}

	boolean holds() {
		Streak streak = this.streak;
		return streak != null && streak.holds;
	}

	void addWaiting(int change) {
		this.waiting.addAndGet(change);
	}

	void started(Delivery delivery, long now) {
		delivery.since = now;
		delivery.hasSuccessSincePreviousAttempt = this.lastSuccess.get() > Math
			.max(delivery.attempt().previousFailure(delivery.due), delivery.failedAt);
		Streak streak = this.streak;
		delivery.start = (streak != null) ? new Mark(streak, streak.length) : null;
	}

	void succeeded(Delivery delivery, long now) {
		if (this.streak != null) {
			endStreak(delivery, now);
		}
		else if (delivery.since > this.lastSuccess.get()) {
			this.lastSuccess.accumulateAndGet(delivery.since, Math::max);
		}
	}

	private synchronized void endStreak(Delivery success, long now) {
		Streak streak = this.streak;
		if (streak == null) {
			this.lastSuccess.accumulateAndGet(success.since, Math::max);
			return;
		}
		Mark start = success.start;
		if (start == null || start.streak() != streak) {
			// It was under way when the failures began, so it does not show that they are
			// over
			streak.failures = 0;
			return;
		}
		// Later than the failures before it, even within one millisecond
		this.lastSuccess.accumulateAndGet(
				Math.max(success.since, (start.number() == streak.length) ? Math.min(this.lastFailure, now) + 1 : 0),
				Math::max);
		streak.outlived = start.number();
		this.streak = null;
		streak.brief = !streak.wasOutage || now - streak.outageSince < BRIEF_MILLIS;
		if (streak.holds) {
			this.changes.add(new Change(Change.Kind.ENDED, streak.since, now, streak.cause));
		}
		streak.holds = false;
		streak.ended = true;
	}

	/**
	 * Return a failure's time, which is never before a success that came before it.
	 */
	long failureTime(long now) {
		return Math.max(now, this.lastSuccess.get());
	}

	/**
	 * Count a failure to reach something.
	 * @param again whether the record was held in an outage before, which others survived
	 * @return its place in its run, or {@code null} if records are no longer held
	 */
	synchronized @Nullable Mark failed(Throwable cause, boolean again, long now) {
		Streak streak = this.streak;
		if (streak == null) {
			streak = new Streak(now, cause);
			this.streak = streak;
		}
		if (now - this.lastFailure > FORGET_TOLERANCE_MILLIS) {
			this.tolerance = this.after;
		}
		if (again && !streak.selective) {
			// Only some records fail, and each few of them would begin an outage
			streak.selective = true;
			this.tolerance = Math.min(4 * this.tolerance, MOST_TOLERANCE);
		}
		this.lastFailure = now;
		this.declinedBackOff = FIRST_BACK_OFF_MILLIS;
		streak.failures++;
		streak.length++;
		if (!streak.wasOutage && streak.failures >= this.after
				&& (streak.failures >= this.tolerance || now - streak.since >= BRIEF_MILLIS)) {
			streak.wasOutage = true;
			streak.outageSince = now;
			streak.holds = true;
			this.backOff = FIRST_BACK_OFF_MILLIS;
			this.changes.add(new Change(Change.Kind.BEGAN, streak.since, now, streak.cause));
		}
		this.nextProbe = now + this.backOff;
		expire(now);
		return streak.expired ? null : new Mark(streak, streak.length);
	}

	/**
	 * Let the chain go on if records have been held for too long.
	 */
	synchronized void expire(long now) {
		Streak streak = this.streak;
		if (streak != null && streak.holds && now - streak.since >= this.maxHoldMillis) {
			streak.holds = false;
			streak.expired = true;
			this.changes.add(new Change(Change.Kind.EXPIRED, streak.since, now, streak.cause));
		}
	}

	/**
	 * Return when a consumer may try a record.
	 * @param fresh whether it has one that has not failed yet
	 * @param probedLast whether the latest probe was its own
	 */
	synchronized long nextProbe(boolean fresh, boolean probedLast, long now) {
		if (this.probe != null && (this.probe.state.isOffered() || this.probe.state.isInCall())) {
			return now + FIRST_BACK_OFF_MILLIS;
		}
		return this.nextProbe + ((fresh ? 0 : 2) + (probedLast ? 1 : 0)) * COURTESY_MILLIS;
	}

	/**
	 * Make a record the probe, unless another consumer was quicker.
	 * @param offer puts the record in a state that shows the probe to be under way
	 */
	synchronized boolean claimProbe(Delivery delivery, Runnable offer, long now) {
		if (nextProbe(true, false, now) > now) {
			return false;
		}
		offer.run();
		this.probe = delivery;
		this.backOff = Math.min(2 * this.backOff, LAST_BACK_OFF_MILLIS);
		this.nextProbe = now + this.backOff;
		return true;
	}

	synchronized boolean isProbe(Delivery delivery) {
		return this.probe == delivery;
	}

	/**
	 * Note that a record ended without reaching out, so that the next need not wait.
	 */
	void inconclusive(Delivery delivery) {
		if (holds()) {
			synchronized (this) {
				if (this.probe == delivery) {
					this.nextProbe = 0;
				}
			}
		}
	}

	/**
	 * Note that a record has failed for another reason. The outage may be over, so the
	 * next probe comes soon. A run of these backs off, since each spends an attempt.
	 */
	void declined(Delivery delivery, long now) {
		if (holds()) {
			synchronized (this) {
				if (this.probe == delivery) {
					this.nextProbe = Math.min(this.nextProbe, now + this.declinedBackOff);
					this.declinedBackOff = Math.min(2 * this.declinedBackOff, LAST_BACK_OFF_MILLIS);
				}
			}
		}
	}

	/**
	 * An outage under way.
	 *
	 * @param since when its first call failed, in milliseconds
	 * @param cause that call's exception
	 * @param waiting the records that it holds in this instance's memory
	 */
	public record Status(long since, Throwable cause, int waiting) {
	}

	/**
	 * The beginning or the end of an outage.
	 *
	 * @param kind which of them
	 * @param since when its first call failed, in milliseconds
	 * @param time when the change happened
	 * @param cause the first call's exception
	 */
	public record Change(Kind kind, long since, long time, Throwable cause) {

		/**
		 * What has happened.
		 */
		public enum Kind {

			BEGAN, ENDED, EXPIRED

		}

	}

	/**
	 * One failure of a run.
	 *
	 * @param streak the run
	 * @param number its number there, from 1
	 */
	record Mark(Streak streak, int number) {

		/**
		 * Return whether a call that began after it has succeeded.
		 */
		boolean isOutlived() {
			return this.streak.ended && this.number <= this.streak.outlived;
		}

	}

	/**
	 * Failures to reach something, with no success between them.
	 */
	static final class Streak {

		final long since;

		final Throwable cause;

		volatile boolean holds;

		volatile boolean wasOutage;

		volatile boolean expired;

		volatile boolean brief;

		volatile boolean ended;

		volatile int length;

		/** How many of its failures came before the call that ended it began. */
		volatile int outlived;

		private boolean selective;

		private long outageSince;

		private int failures;

		private Streak(long since, Throwable cause) {
			this.since = since;
			this.cause = cause;
		}

	}

}
