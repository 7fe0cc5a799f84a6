package io.github.asyncapikafka.internal.settle;

import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

/**
 * One operation's breaker, which all of its consumers share. After some unavailable
 * failures in a row it lets one call at a time through, until one succeeds. It only paces
 * calls, and decides nothing about a record.
 */
public final class Outage {

	static final long LONGEST_BACK_OFF_MILLIS = 5000;

	/**
	 * A shorter outage is not reported, since some unavailable records make many such.
	 */
	private static final long REPORTED_MILLIS = 1000;

	/** How often it is logged that records wait. */
	private static final long NOTICE_MILLIS = 60_000;

	final long maxHoldMillis;

	final Controls controls;

	private final Queue<Change> changes = new ConcurrentLinkedQueue<>();

	private final AtomicBoolean reporting = new AtomicBoolean();

	private final int after;

	/** The unavailable failures since the last success. */
	private volatile int failures;

	private volatile boolean holds;

	/** How many reported outages a success has ended. */
	private volatile int recoveries;

	private boolean reported;

	private boolean expired;

	private long since;

	private @Nullable Throwable cause;

	private int failedProbes;

	private long lastFailure;

	/** The time that the latest failure has named. */
	private long namedTime;

	private long nextNotice;

	private @Nullable Delivery probe;

	private int waiting;

	private int unavailable;

	/**
	 * Create an instance.
	 * @param after the failures in a row that begin an outage
	 * @param maxHoldMillis how long a record waits for something that is unavailable
	 */
	public Outage(int after, long maxHoldMillis) {
		this(after, maxHoldMillis, new Controls());
	}

	/**
	 * Create one whose waits leave out the pauses of some controls.
	 * @param after the failures in a row that begin an outage
	 * @param maxHoldMillis how long a record waits for something that is unavailable
	 * @param controls what operators have asked of the operation
	 */
	public Outage(int after, long maxHoldMillis, Controls controls) {
		this.controls = controls;
		this.after = after;
		this.maxHoldMillis = maxHoldMillis;
	}

	/**
	 * Return what waits for a dependency now.
	 * @return the status, or {@code null} if nothing does
	 */
	public synchronized @Nullable Status status() {
		return (this.cause != null && (this.reported || this.unavailable > 0))
				? new Status(this.reported, this.since, this.cause, this.reported ? this.waiting : this.unavailable)
				: null;
	}

	/**
	 * Return how many records have failed as unavailable, and wait to run again.
	 * @return the count
	 */
	public synchronized int unavailable() {
		return this.unavailable;
	}

	/**
	 * Pass on each change once, in order, unless another thread is doing so.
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

	/** Return when a wait has lasted too long. An operator's pauses do not count. */
	long endOfHold(long since, long now) {
		return since + this.maxHoldMillis + this.controls.pausedBetween(since, now);
	}

	boolean holds() {
		return this.holds;
	}

	int recoveries() {
		return this.recoveries;
	}

	void succeeded(long now) {
		if (this.failures > 0) {
			end(Change.Kind.ENDED, now);
		}
	}

	private synchronized void end(Change.Kind kind, long now) {
		if (this.reported) {
			announce(kind, now);
			this.recoveries = this.recoveries + 1;
		}
		this.expired = kind == Change.Kind.EXPIRED;
		this.failures = this.expired ? this.failures : 0;
		this.holds = false;
		this.reported = false;
		this.failedProbes = 0;
		this.probe = null;
	}

	/**
	 * Count a call that has found something unavailable.
	 * @param paced whether it was paced by this breaker, if it was a probe
	 */
	synchronized void failed(Delivery delivery, FailedCall failure, boolean paced, long now) {
		if (this.failures == 0) {
			this.since = now;
			this.cause = failure.cause();
		}
		if (now >= this.nextNotice) {
			this.nextNotice = now + NOTICE_MILLIS;
			this.changes.add(new Change(Change.Kind.WAITING, now, now, failure.cause()));
		}
		if (paced || this.probe != delivery) {
			this.failedProbes += (this.probe == delivery) ? 1 : 0;
			this.lastFailure = now;
			this.namedTime = now + Math.min(failure.namedDelay(), LONGEST_BACK_OFF_MILLIS);
		}
		this.probe = (this.probe != delivery) ? this.probe : null;
		this.failures = Math.min(this.failures + 1, this.after);
		this.holds = this.failures == this.after && !this.expired;
		// Only a failure shows that it lasts; a throttling API may just be waited for
		if (this.holds && !this.reported && now - this.since >= REPORTED_MILLIS) {
			this.reported = true;
			announce(Change.Kind.BEGAN, now);
		}
	}

	/**
	 * Note that one consumer has more or fewer records waiting, and what time has
	 * changed.
	 * @param moreWaiting the change in all its unfinished records
	 * @param moreUnavailable the change in those that have failed as unavailable
	 */
	synchronized void review(int moreWaiting, int moreUnavailable, long now) {
		this.waiting += moreWaiting;
		this.unavailable += moreUnavailable;
		if (moreWaiting < 0 && this.waiting == 0) {
			end(Change.Kind.EMPTIED, now);
		}
		else if (this.holds && now >= endOfHold(this.since, now)) {
			end(Change.Kind.EXPIRED, now);
		}
	}

	private void announce(Change.Kind kind, long now) {
		this.changes.add(new Change(kind, this.since, now, Objects.requireNonNull(this.cause)));
	}

	/**
	 * Return when a probe may begin. The back-off doubles after each two, so that the
	 * next and the newest record have the same chance.
	 * @param paced {@code false} for one that has its own pace
	 * @param rank from 0 to 3; the consumer with the highest is let through first
	 */
	synchronized long nextProbe(boolean paced, int rank, long now) {
		if (this.probe != null && (this.probe.state.isOffered() || this.probe.state == State.RUNNING
				|| this.probe.state == State.PENDING)) {
			return now + 1;
		}
		long backOff = Math.min(1L << Math.min(this.failedProbes / 2, 13), LONGEST_BACK_OFF_MILLIS);
		return Math.max(this.namedTime, paced ? this.lastFailure + backOff - backOff * rank / 16 : 0);
	}

	/**
	 * Offer a record as the probe, unless it is not time for one.
	 */
	synchronized boolean claimProbe(Delivery delivery, boolean paced, int rank, long now) {
		if (nextProbe(paced, rank, now) > now) {
			return false;
		}
		delivery.become(State.DECODING);
		this.probe = delivery;
		return true;
	}

	synchronized boolean isProbe(Delivery delivery) {
		return this.probe == delivery;
	}

	synchronized long age(long now) {
		return now - this.since;
	}

	/**
	 * Records that wait for a dependency.
	 *
	 * @param outage whether no call succeeds, or else only some records wait
	 * @param since when the latest run of failures began, in milliseconds
	 * @param cause its first exception
	 * @param waiting how many records wait on this instance
	 */
	public record Status(boolean outage, long since, Throwable cause, int waiting) {
	}

	/**
	 * Something to log or publish.
	 *
	 * @param kind what has happened
	 * @param since when the run of failures began, in milliseconds
	 * @param time when it has happened
	 * @param cause the run's first exception
	 */
	public record Change(Kind kind, long since, long time, Throwable cause) {

		/**
		 * What has happened.
		 */
		public enum Kind {

			/** A record has begun to wait. */
			WAITING,

			/** An outage has lasted long enough to be reported. */
			BEGAN,

			/** A success has ended it. */
			ENDED,

			/** It has nothing left to wait for. */
			EMPTIED,

			/** It has outlasted the longest wait. */
			EXPIRED

		}

	}

}
