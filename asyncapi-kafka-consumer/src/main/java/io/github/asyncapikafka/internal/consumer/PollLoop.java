package io.github.asyncapikafka.internal.consumer;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

import io.github.asyncapikafka.internal.forward.Hop;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.Intake;
import io.github.asyncapikafka.internal.settle.Mode;
import io.github.asyncapikafka.internal.settle.Outlook;
import io.github.asyncapikafka.internal.settle.Positions;
import io.github.asyncapikafka.internal.settle.Settlement;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

/**
 * What one consumer's thread does between calls of the listener: it sends the copies of
 * failed records, commits, stays in its group, and fetches or waits until a record can
 * run.
 */
public final class PollLoop {

	/** How long a partition's copies are waited for before it is given up. */
	private static final long COPY_HANDOVER_MILLIS = 4000;

	private final Semaphore signal = new Semaphore(0);

	final Fetcher fetcher;

	final Committer committer;

	private final Settlement settlement;

	private final TransactionOffsets transactionOffsets;

	private final PollLimits limits;

	private final long handoverMillis;

	/** How long manual acknowledgments are waited for then. Some never come. */
	private final long acknowledgmentMillis;

	private @Nullable Chores chores;

	private final boolean ordered;

	private long leaseEnd;

	private boolean idle = true;

	private volatile boolean woken;

	PollLoop(Consumer<ByteBuffer, ByteBuffer> kafka, WireConsumer wire, ConsumerSetup setup) {
		this.limits = PollLimits.of(wire.properties());
		this.settlement = new Settlement(setup.budget(),
				new Mode(this.limits.records(), setup.parallelism(), setup.batching()), setup::reportOutcome);
		TopicIds topicIds = new TopicIds(setup.hops().keySet(), setup.topics(), this.limits);
		wire.relay().add((ClusterResourceListener) (cluster) -> topicIds.metadataUpdated());
		this.fetcher = new Fetcher(kafka, this.settlement, topicIds, this.limits, setup.name());
		this.committer = new Committer(kafka, this.settlement, topicIds, setup, this.limits, wire.decoder()::committed);
		this.transactionOffsets = new TransactionOffsets(kafka, this.settlement.positions(), this.fetcher,
				this.committer, setup.replay());
		this.ordered = ConsumerSetup.isMain(setup.hops()) && setup.hops().values().stream().anyMatch(Hop::isOrdered);
		long handover = Math.min(setup.commits().handover().toMillis(), this.limits.patienceMillis());
		// No group waits for a replay, and a letter that it gave up in mid-call could be
		// replayed again or discarded
		boolean replay = setup.replay() != ReplayControl.NONE;
		this.handoverMillis = replay ? this.limits.intervalMillis() : handover;
		this.acknowledgmentMillis = replay ? handover : 0;
	}

	public Settlement settlement() {
		return this.settlement;
	}

	public PollLimits limits() {
		return this.limits;
	}

	public void setChores(Chores chores) {
		this.chores = chores;
	}

	private Chores chores() {
		return Objects.requireNonNull(this.chores);
	}

	public long lastPoll() {
		return this.fetcher.lastPoll();
	}

	public TransactionOffsets transactionOffsets() {
		return this.transactionOffsets;
	}

	public @Nullable String offsetProblem() {
		String problem = this.committer.problem();
		return (problem != null) ? problem : this.fetcher.problem();
	}

	/**
	 * Return whether this thread has the application's code to call, so that a poll
	 * should return.
	 * @param now the time
	 * @return whether it has
	 */
	public boolean hasCalls(long now) {
		return chores().hasCalls() || (!this.settlement.mode().isParallel() && this.settlement.canStart(now));
	}

	/**
	 * Return whether no record waited when the last poll ended.
	 * @return whether the consumer is idle
	 */
	public boolean isIdle() {
		return this.idle;
	}

	/**
	 * Say, from any thread, that an outcome has been reported.
	 */
	public void signal() {
		if (this.signal.availablePermits() == 0) {
			this.signal.release();
		}
	}

	void wakeUp() {
		this.woken = true;
		signal();
	}

	/**
	 * Commit after a call, if the acknowledgment mode asks for that.
	 * @param now the time
	 */
	public void afterCall(long now) {
		if (this.committer.commitsBetweenCalls()) {
			Wakeups.ignoring(() -> this.committer.commitIfDue(CommitPolicy.Load.MID_POLL, now));
		}
	}

	/**
	 * Wait until a record can run.
	 * @return the records that have yet to be decoded for that
	 */
	List<Delivery> await(long timeoutMillis) {
		long deadline = System.currentTimeMillis() + timeoutMillis;
		while (true) {
			if (this.woken) {
				this.woken = false;
				throw new WakeupException();
			}
			round(deadline);
			long now = System.currentTimeMillis();
			List<Delivery> offered = this.settlement.offer(now);
			if (!offered.isEmpty() || hasCalls(now) || now >= deadline) {
				return offered;
			}
		}
	}

	private void round(long deadline) {
		// A long call has left no time for anything else
		keepAliveAfter(2 * this.limits.patienceMillis());
		renewLease();
		Outlook outlook = this.settlement.outlook(System.currentTimeMillis());
		this.idle = outlook.idle();
		long until = Math.min(Math.min(deadline, outlook.until()), chores().run());
		until = Math.min(until, this.committer.commitIfDue(load(outlook), System.currentTimeMillis()));
		long now = System.currentTimeMillis();
		Intake intake = (outlook.busy() || chores().hasCalls()) ? null : this.settlement.intake(now);
		if (intake != null && !intake.congested()) {
			this.fetcher.fetch(intake, Math.min(until, intake.until()) - now);
			return;
		}
		if (!outlook.runnable() && !chores().hasCalls()) {
			awaitSignal(Math.min(until - now, this.limits.sliceMillis()));
		}
		keepAliveAfter(this.limits.sliceMillis() / 2);
	}

	/**
	 * In key order, an instance that was frozen must not run what it had polled, since a
	 * new owner may be further on. A poll would not tell in time.
	 */
	private void renewLease() {
		long now = System.currentTimeMillis();
		if (this.ordered && (now < this.leaseEnd || this.committer.confirmMembership(now))) {
			this.leaseEnd = now + this.limits.sessionMillis() / 2;
			this.settlement.lease(this.leaseEnd);
		}
	}

	private CommitPolicy.Load load(Outlook outlook) {
		if (outlook.busy()) {
			return CommitPolicy.Load.MID_POLL;
		}
		return this.fetcher.hasMore() ? CommitPolicy.Load.BACKLOG
				: this.fetcher.wasEmpty() ? CommitPolicy.Load.IDLE : CommitPolicy.Load.CAUGHT_UP;
	}

	private void keepAliveAfter(long millis) {
		if (System.currentTimeMillis() - lastPoll() >= millis) {
			this.fetcher.keepAlive();
		}
	}

	/**
	 * Let no further call of some partitions begin, and wait for those on other threads.
	 */
	void pause(Collection<TopicPartition> partitions) {
		Positions positions = this.settlement.positions();
		partitions.forEach((partition) -> positions.setPaused(partition, true));
		long deadline = System.currentTimeMillis() + this.handoverMillis;
		while (this.settlement.mode().isParallel() && System.currentTimeMillis() < deadline
				&& positions.hasRecent(partitions, Delivery.State.RUNNING, 0)) {
			awaitSignal(this.limits.sliceMillis());
		}
	}

	/**
	 * Let what is under way end, and commit it, before partitions are given up.
	 */
	void handOver(Collection<TopicPartition> partitions) {
		Positions positions = this.settlement.positions();
		long start = System.currentTimeMillis();
		if (this.settlement.mode().isParallel()) {
			pause(partitions.stream().filter(positions.assigned()::contains).toList());
		}
		for (long now = System.currentTimeMillis(); now < start + this.handoverMillis
				+ COPY_HANDOVER_MILLIS; now = System.currentTimeMillis()) {
			this.settlement.outlook(now);
			chores().run();
			if (chores().finishCalls()
					&& !positions.hasRecent(partitions, Delivery.State.PENDING, now - this.handoverMillis)
					&& !awaitsAcknowledgments(partitions, now - start)
					&& !positions.hasRecent(partitions, Delivery.State.FORWARDING, now - COPY_HANDOVER_MILLIS)) {
				break;
			}
			awaitSignal(this.limits.sliceMillis());
		}
		this.fetcher.restartRecreated();
		this.committer.commitLast();
	}

	private boolean awaitsAcknowledgments(Collection<TopicPartition> partitions, long waited) {
		return waited < this.acknowledgmentMillis
				&& this.settlement.positions().hasRecent(partitions, Delivery.State.UNACKNOWLEDGED, 0);
	}

	private void awaitSignal(long millis) {
		try {
			this.signal.tryAcquire(millis, TimeUnit.MILLISECONDS);
		}
		catch (InterruptedException ex) {
			throw new InterruptException(ex);
		}
	}

}
