package io.github.asyncapikafka.internal.consumer;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.settle.Assignment;
import io.github.asyncapikafka.internal.settle.Attempt;
import io.github.asyncapikafka.internal.settle.CallMode;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.Intake;
import io.github.asyncapikafka.internal.settle.Settlement;
import io.github.asyncapikafka.internal.settle.Workload;
import io.github.asyncapikafka.internal.timing.Ticker;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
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

	/**
	 * How soon a consumer with unfinished records notices what an operator has asked for.
	 */
	private static final long STEERING_MILLIS = 250;

	private final Semaphore signal = new Semaphore(0);

	final Fetcher fetcher;

	final Committer committer;

	private final Settlement settlement;

	private final Rereader rereader;

	private final RetentionWatch retentionWatch;

	private final TransactionOffsets transactionOffsets;

	private final PollLimits limits;

	private final Ticker ticker;

	private final long handoverMillis;

	/** How long manual acknowledgments are waited for then. Some never come. */
	private final long acknowledgmentMillis;

	private @Nullable PollCallbacks callbacks;

	private final boolean ordered;

	private final boolean replays;

	private long leaseEnd;

	private volatile boolean idle = true;

	private volatile boolean woken;

	volatile @Nullable String memberId;

	PollLoop(Consumer<ByteBuffer, ByteBuffer> kafka, WireConsumer wire, ConsumerSetup setup) {
		this.limits = PollLimits.of(wire.properties());
		this.ticker = setup.ticker();
		this.settlement = new Settlement(setup.budget(), this.ticker,
				new CallMode(this.limits.records(), setup.parallelism(), setup.batching(), setup.sharing()),
				setup.journals(), setup::reportOutcome);
		TopicIds topicIds = new TopicIds(setup, this.limits);
		wire.relay().add((ClusterResourceListener) (cluster) -> topicIds.metadataUpdated());
		this.fetcher = new Fetcher(kafka, wire.properties(), this.settlement, topicIds, this.limits, setup);
		this.committer = new Committer(kafka, this.settlement, topicIds, setup, this.limits, wire.decoder()::committed);
		this.transactionOffsets = new TransactionOffsets(kafka, this, setup.replay(), wire.decoder()::committed);
		this.rereader = new Rereader(this.settlement, wire.properties(), setup, this::signal);
		this.retentionWatch = new RetentionWatch(this.settlement, setup);
		this.ordered = setup.keepsKeyOrder();
		long handover = Math.min(setup.commits().handover().toMillis(), this.limits.patienceMillis());
		// No group waits for a replay, and a letter that it gave up in mid-call could be
		// replayed again or discarded
		boolean replay = setup.replay() != ReplayControl.NONE;
		this.handoverMillis = replay ? this.limits.intervalMillis() : handover;
		this.replays = replay;
		this.acknowledgmentMillis = replay ? handover : 0;
	}

	public Settlement settlement() {
		return this.settlement;
	}

	public Ticker ticker() {
		return this.ticker;
	}

	public long now() {
		return this.ticker.now();
	}

	public PollLimits limits() {
		return this.limits;
	}

	public void setCallbacks(PollCallbacks callbacks) {
		this.callbacks = callbacks;
	}

	private PollCallbacks callbacks() {
		return Objects.requireNonNull(this.callbacks);
	}

	/**
	 * Return, on any thread, the id by which the consumer's group knows it.
	 * @return the id, or {@code null} if it has joined none
	 */
	public @Nullable String memberId() {
		return this.memberId;
	}

	public long lastPoll() {
		return this.fetcher.lastPoll();
	}

	public TransactionOffsets transactionOffsets() {
		return this.transactionOffsets;
	}

	public Stream<@Nullable String> problems() {
		return Stream.of(this.committer.problem(), this.fetcher.problem(), this.rereader.problem());
	}

	/**
	 * Say, without blocking, which waiting records retention is about to remove.
	 * @return a sentence for each topic
	 */
	public Stream<String> warnings() {
		List<TopicPartition> full = this.settlement.full();
		return Stream.concat(this.retentionWatch.warnings().stream(), full.isEmpty() ? Stream.empty() : Stream
			.of("So many records wait for a dependency that %s are not read any further until some of them have run."
				.formatted(full)));
	}

	/**
	 * Return whether this thread has the application's code to call, so that a poll
	 * should return.
	 * @param now the time
	 * @return whether it has
	 */
	public boolean hasCalls(long now) {
		return callbacks().hasCalls() || (!this.settlement.mode().isParallel() && this.settlement.canStart(now));
	}

	/**
	 * Return, on any thread, whether no call runs and no record waits for one.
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
		long deadline = now() + timeoutMillis;
		while (true) {
			if (this.woken) {
				this.woken = false;
				throw new WakeupException();
			}
			round(deadline);
			long now = now();
			List<Delivery> offered = this.settlement.offer(now);
			this.idle &= offered.isEmpty();
			if (!offered.isEmpty() || hasCalls(now) || now >= deadline) {
				return offered;
			}
		}
	}

	private void round(long deadline) {
		Workload workload = tend();
		long until = Math.min(deadline, workload.until());
		boolean calls = callbacks().hasCalls();
		if (!workload.busy() && !calls && fetch(until)) {
			return;
		}
		if (!workload.runnable() && !calls) {
			awaitSignal(until);
		}
		keepAliveAfter(this.limits.sliceMillis() / 2);
	}

	private boolean fetch(long until) {
		long now = now();
		this.settlement.makeRoom(now);
		Intake intake = this.settlement.intake(now);
		if (intake.congested()) {
			return false;
		}
		this.fetcher.fetch(intake, Math.min(until, intake.until()) - now);
		if (!this.fetcher.wasEmpty()) {
			this.committer.fetched(now());
		}
		return true;
	}

	/**
	 * Send the copies of failed records, and commit if it is time to.
	 */
	private Workload tend() {
		// A long call has left no time for anything else
		keepAliveAfter(2 * this.limits.patienceMillis());
		this.transactionOffsets.serve();
		renewLease();
		long now = now();
		if (!this.replays) {
			this.retentionWatch.look(now, this.fetcher::logBeginsAt);
		}
		this.settlement.advance(now);
		if (this.settlement.needsRereading()) {
			this.rereader.wake();
		}
		Workload workload = this.settlement.workload(now);
		this.idle = workload.idle();
		long until = Math.min(workload.until(), callbacks().run());
		until = this.settlement.assignment().hasUnfinished() ? Math.min(until, now + STEERING_MILLIS) : until;
		return new Workload(workload.runnable(), workload.busy(), workload.idle(),
				Math.min(until, this.committer.commitIfDue(load(workload), now())));
	}

	/**
	 * Do what cannot wait until the last poll's calls are made, and stay in the group.
	 */
	public void betweenCalls() {
		tend();
		keepAliveAfter(this.limits.sliceMillis() / 2);
	}

	/**
	 * Fetch nothing for a while, but go on committing, forwarding and staying in the
	 * group.
	 * @param deadline when to return at the latest
	 * @param done says whether to return now
	 */
	public void rest(long deadline, BooleanSupplier done) {
		while (now() < deadline && !done.getAsBoolean()) {
			awaitSignal(Math.min(deadline, tend().until()));
			keepAliveAfter(this.limits.sliceMillis() / 2);
		}
	}

	/**
	 * In key order, an instance that was frozen must not run what it had polled, since a
	 * new owner may be further on. A poll would not tell in time.
	 */
	private void renewLease() {
		long now = now();
		if (this.ordered && (now < this.leaseEnd || this.committer.confirmMembership(now))) {
			this.leaseEnd = now + this.limits.sessionMillis() / 2;
			this.settlement.lease(this.leaseEnd);
		}
	}

	private CommitPolicy.Load load(Workload workload) {
		if (workload.busy()) {
			return CommitPolicy.Load.MID_POLL;
		}
		return this.fetcher.hasMore() ? CommitPolicy.Load.BACKLOG
				: this.fetcher.wasEmpty() ? CommitPolicy.Load.IDLE : CommitPolicy.Load.CAUGHT_UP;
	}

	private void keepAliveAfter(long millis) {
		if (now() - lastPoll() >= millis) {
			this.fetcher.keepAlive();
		}
	}

	/**
	 * Let no further call of some partitions begin.
	 */
	void pause(Collection<TopicPartition> partitions) {
		partitions.forEach((partition) -> this.settlement.assignment().setPaused(partition, true));
	}

	void adopt(Collection<TopicPartition> partitions, Function<TopicPartition, Attempt> attempts) {
		this.transactionOffsets.noteGroup();
		this.retentionWatch.reset();
		this.fetcher.adopt(partitions, attempts);
	}

	void close() {
		this.rereader.close();
		this.settlement.close(now());
	}

	/**
	 * Give partitions up once what is under way has ended and is committed.
	 * @param revoking is run between the two
	 */
	void handOver(Collection<TopicPartition> partitions, Runnable revoking) {
		try {
			drain(partitions, true);
			revoking.run();
		}
		finally {
			commitNow();
			this.fetcher.revoke(partitions);
		}
	}

	/**
	 * Let what is under way end, and commit it, before the consumer leaves.
	 */
	void finish() {
		Set<TopicPartition> partitions = this.settlement.assignment().assigned();
		if (!partitions.isEmpty()) {
			drain(partitions, this.ordered || this.settlement.mode().isParallel());
			commitNow();
		}
	}

	/**
	 * Commit all that is finished, and wait for the answer.
	 */
	public void commitNow() {
		this.committer.commitLast();
	}

	/**
	 * Commit the offsets at which reading begins.
	 * @param offsets the offsets of partitions from which nothing was read
	 */
	public void commitAt(Map<TopicPartition, OffsetAndMetadata> offsets) {
		Wakeups.ignoring(() -> this.committer.commitAt(offsets));
	}

	/**
	 * Wait for the work in flight. A call is waited for as long as it could have kept a
	 * plain consumer from polling, but past its time-out only for the sake of key order.
	 * @param awaitsResults whether the same holds for its asynchronous result
	 */
	private void drain(Collection<TopicPartition> partitions, boolean awaitsResults) {
		Assignment assignment = this.settlement.assignment();
		long start = now();
		pause(partitions.stream().filter(assignment.assigned()::contains).toList());
		long deadline = start + this.limits.intervalMillis() + COPY_HANDOVER_MILLIS;
		while (now() < deadline) {
			this.transactionOffsets.serve();
			long now = now();
			this.settlement.advance(now);
			callbacks().run();
			this.settlement.returned().hurry();
			if (callbacks().finishCalls()
					&& !assignment.hasInFlight(partitions, (delivery) -> now < switch (delivery.state()) {
						case RUNNING -> delivery.since() + this.limits.intervalMillis();
						case OVERDUE ->
							delivery.since() + (this.ordered ? this.limits.intervalMillis() : this.handoverMillis);
						case PENDING -> delivery.since() + ((awaitsResults && delivery.awaitsResult())
								? this.limits.intervalMillis() : this.handoverMillis);
						case UNACKNOWLEDGED -> start + this.acknowledgmentMillis;
						case UNCOMMITTED -> commitDue(delivery, start) + this.handoverMillis + COPY_HANDOVER_MILLIS;
						default -> delivery.since() + COPY_HANDOVER_MILLIS;
					})) {
				break;
			}
			awaitSignal(deadline);
		}
		this.transactionOffsets.serve();
		this.retentionWatch.report();
		this.fetcher.restartRecreated();
	}

	/**
	 * Return when a returned call's transaction was due, given that a handover hurries
	 * it. One that has been failing for long is not waited for again by each handover.
	 */
	private long commitDue(Delivery delivery, long hurriedAt) {
		long interval = Objects.requireNonNull(this.settlement.mode().sharing()).intervalMillis();
		return Math.min(Math.max(hurriedAt, delivery.since()), delivery.since() + interval);
	}

	private void awaitSignal(long until) {
		try {
			this.signal.tryAcquire(Math.min(until - now(), this.limits.sliceMillis()), TimeUnit.MILLISECONDS);
		}
		catch (InterruptedException ex) {
			throw new InterruptException(ex);
		}
	}

}
