package io.github.asyncapikafka.internal.settle;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import io.github.asyncapikafka.internal.position.CommitMetadata;
import io.github.asyncapikafka.internal.settle.SimulatedTopic.Kind;
import io.github.asyncapikafka.internal.settle.SimulatedTopic.Order;
import io.github.asyncapikafka.internal.wire.MemoryBudget;
import io.github.asyncapikafka.retry.Verdict;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * One seeded schedule of everything that can happen to the consumers of one operation,
 * which share its outage and their memory. It plays the broker, the listener and the
 * consumers' threads, and checks the core against its own record of the truth.
 */
public final class Simulation {

	private static final int BUDGET = 120_000;

	private static final int POLL = SimulatedReader.POLL;

	private static final int STEPS = 300;

	private static final int MAX_HOLD = 60_000;

	private static final RuntimeException FAILURE = new IllegalStateException();

	private final MemoryBudget budget = new MemoryBudget(BUDGET);

	private final Map<Delivery, Order> orders = new IdentityHashMap<>();

	/** Results and manual acknowledgments that are on their way. */
	private final List<Runnable> results = new ArrayList<>();

	private final List<Delivery> copies = new ArrayList<>();

	/** The failed records whose copy takes their place. */
	private final Set<Delivery> leaving = new HashSet<>();

	private final Random random;

	private final SimulatedTopic topic;

	private final SimulatedReader reader;

	private final long delay;

	private final boolean manual;

	private final boolean lastAttempt;

	private final CallMode mode;

	private final boolean ordered;

	private final int metadataLimit;

	private final SimulatedTicker ticker = new SimulatedTicker();

	private final KeyWatch keys = new KeyWatch();

	/** Whether a seek or a new topic has voided the order of what ran before. */
	private boolean moved;

	/** Whether the schedule has neither, so that order is checked to its end. */
	private final boolean spared;

	private Attempt attempt;

	private final List<Settlement> consumers = new ArrayList<>();

	private final Map<TopicPartition, Settlement> owners = new HashMap<>();

	private final Map<Delivery, Settlement> holders = new IdentityHashMap<>();

	private final Map<Settlement, Checkpoints> checkpoints = new HashMap<>();

	private long now = 1_000_000;

	private boolean copiesRejected;

	private long downUntil;

	private boolean calm;

	private Simulation(long seed) {
		this.random = new Random(seed);
		this.topic = new SimulatedTopic(1 + this.random.nextInt(12));
		this.reader = new SimulatedReader(this.topic, this.random);
		this.delay = new long[] { 0, 0, 300, 20_000 }[this.random.nextInt(4)];
		this.manual = this.random.nextInt(4) == 0;
		this.lastAttempt = this.random.nextBoolean();
		this.mode = any(List.of(new CallMode(POLL, 1, CallMode.Batching.NONE),
				new CallMode(POLL, 1, CallMode.Batching.NONE), new CallMode(POLL, 4, CallMode.Batching.NONE),
				new CallMode(POLL, 4, CallMode.Batching.NONE), new CallMode(POLL, 1, CallMode.Batching.BY_OPERATION),
				new CallMode(POLL, 1, CallMode.Batching.BY_PARTITION)));
		this.ordered = this.delay == 0 && !this.mode.isBatch() && this.random.nextInt(3) > 0;
		this.spared = this.random.nextInt(4) > 0;
		this.topic.journal.denied = this.random.nextInt(5) == 0;
		// Without a journal, the metadata must have room for the calls in flight
		this.metadataLimit = this.topic.journal.denied ? 500
				: this.random.nextBoolean() ? CommitMetadata.LEAST_LIMIT : 4000;
		startInstance();
	}

	public static void run(long seed) {
		try {
			new Simulation(seed).run();
		}
		catch (AssertionError | RuntimeException ex) {
			throw new AssertionError("Seed " + seed + ": " + ex.getMessage(), ex);
		}
	}

	private void run() {
		for (int step = 0; step < STEPS; step++) {
			if (this.random.nextInt(12) == 0) {
				disturb();
			}
			else if (this.random.nextInt(5) == 0) {
				this.topic.produce(this.random, this.delay, this.now);
			}
			work();
		}
		this.calm = true;
		this.ticker.now = this.now;
		this.copiesRejected = false;
		this.topic.journal.denied = false;
		this.topic.partitions.forEach((partition) -> owner(partition).setPaused(partition, false));
		for (int step = 0; !isDrained(); step++) {
			check(step < 20_000,
					() -> "The work does not end: " + this.topic.all().filter((o) -> !o.finished).toList());
			this.now += step;
			work();
		}
		long vanished = this.topic.all().filter((order) -> order.named && !order.finished).count();
		check(this.moved || this.reader.reported >= vanished, () -> "Waiting records have vanished unseen");

	}

	private boolean isDrained() {
		return heldBytes() == 0 && this.results.isEmpty() && this.copies.isEmpty()
				&& this.topic.partitions.stream()
					.allMatch((partition) -> Math.max(this.topic.committed(partition),
							this.topic.start(partition)) == this.topic.log(partition).size());
	}

	private long heldBytes() {
		return this.consumers.stream().mapToLong(Settlement::heldBytes).sum();
	}

	private Assignment owner(TopicPartition partition) {
		return this.owners.get(partition).assignment();
	}

	private void advance(Settlement consumer) {
		consumer.advance(this.now);
		this.reader.report(consumer);
		for (Delivery failed = consumer.takeFailed(); failed != null; failed = consumer.takeFailed()) {
			this.copies.add(failed);
			this.holders.put(failed, consumer);
			order(failed);
			if (failed.state() == State.FORWARDING) {
				this.leaving.add(failed);
			}
		}
	}

	private void work() {
		this.now += this.random.nextInt(30);
		Settlement consumer = any(this.consumers);
		advance(consumer);
		Workload workload = consumer.workload(this.now);
		if (this.random.nextInt(3) == 0) {
			commit(consumer, this.checkpoints.get(consumer).uncommitted(true, this.now),
					this.calm || this.random.nextInt(8) > 0);
		}
		this.topic.journal.answer(this.random.nextInt(4));
		this.reader.reread(consumer.retention(), this.now);
		consumer.makeRoom(this.now);
		Intake intake = consumer.intake(this.now);
		if (!workload.busy() && !intake.congested() && this.owners.containsValue(consumer)) {
			this.reader.fetch(consumer.assignment(),
					any(this.topic.partitions.stream().filter(consumer.assignment().assigned()::contains).toList()),
					intake, this.now);
		}
		decode(consumer);
		for (int calls = this.random.nextInt(POLL + 2); calls > 0; calls--) {
			List<Delivery> call = consumer.start(POLL, this.now);
			call(consumer, call);
		}
		for (int events = this.random.nextInt(4); events > 0; events--) {
			completeOne();
		}
		// A fetch may overshoot, and each record in memory may yet gain failure headers
		check(heldBytes() <= (1 + this.consumers.size()) * BUDGET, () -> "Memory is over budget");
	}

	/**
	 * Return a record's truth. It is first asked for while its topic exists.
	 */
	private Order order(Delivery delivery) {
		return this.orders.computeIfAbsent(delivery,
				(same) -> this.topic.log(delivery.partition()).get((int) delivery.offset()));
	}

	private void decode(Settlement consumer) {
		List<Delivery> offered = consumer.offer(this.now);
		int decoded = Math.min(offered.size(), (this.random.nextInt(5) == 0) ? 1 : POLL);
		if (this.mode.isParallel() && this.random.nextBoolean()) {
			// Other threads go on while records are decoded
			call(consumer, consumer.start(1, this.now));
		}
		consumer.admit(offered, Collections.nCopies(decoded, new ConsumerRecord<>("", 0, 0, null, null)));
	}

	private void call(Settlement settlement, List<Delivery> call) {
		if (call.isEmpty()) {
			return;
		}
		for (Delivery delivery : call) {
			this.holders.put(delivery, settlement);
			Order order = order(delivery);
			check(delivery.wire().timestamp() == order.due, () -> order + " ran after its topic was deleted");
			check(!order.finished || order.mayRepeat, () -> order + " ran again without a fault");
			check(order.due <= this.now && (order.notBefore <= this.now || order.mayRepeat)
					&& delivery.due() <= this.now, () -> order + " ran early");
			check(!owner(order.partition).paused().contains(order.partition), () -> order + " ran while paused");
			check(delivery.wire().offset() == order.offset, () -> order + " ran without its bytes");
			if ((this.ordered || this.mode.isParallel()) && !this.moved) {
				this.keys.runs(delivery, order, this.topic.log(order.partition), this.ordered);
			}
		}
		boolean down = this.now < this.downUntil;
		if (!this.calm && this.random.nextInt(30) == 0) {
			settlement.giveBack(call, this.now + this.random.nextInt(50));
		}
		else if (this.random.nextInt(4) == 0) {
			settlement.pending(call, true);
			this.results.add(() -> conclude(call, down));
		}
		else if (this.random.nextInt(40) == 0) {
			settlement.overdue(call, new FailedCall(FAILURE, Verdict.unavailable(), true, Runnable::run), this.now);
			this.results.add(() -> conclude(call, down));
		}
		else if (this.mode.isParallel()) {
			this.results.add(() -> conclude(call, down));
		}
		else {
			conclude(call, down);
		}
	}

	private void conclude(List<Delivery> call, boolean down) {
		Settlement settlement = this.holders.get(call.get(0));
		List<Delivery> given = new ArrayList<>();
		for (Delivery delivery : call) {
			if (this.orders.get(delivery).kind == Kind.FILTERED) {
				finish(delivery, this.orders.get(delivery));
				settlement.dropped(delivery);
			}
			else {
				given.add(delivery);
			}
		}
		int culprit = IntStream.range(0, given.size())
			.filter((i) -> down || this.orders.get(given.get(i)).kind != Kind.HEALTHY)
			.findFirst()
			.orElse(-1);
		if (culprit >= 0) {
			Order order = order(given.get(culprit));
			int named = (this.random.nextInt(4) == 0) ? this.random.nextInt(8000) : 0;
			Verdict verdict = (order.kind == Kind.BAD) ? Verdict.retry()
					: Verdict.unavailableFor(Duration.ofMillis(named));
			if (order.kind != Kind.BAD && given.get(culprit).state().isInCall()) {
				order.notBefore = (this.now - Math.min(order.waitsSince, this.now) < MAX_HOLD / 2 && given.size() == 1)
						? this.now + named : 0;
			}
			given.forEach((each) -> order(each).waitsSince = Math.min(order(each).waitsSince, this.now));
			FailedCall failure = new FailedCall(FAILURE, verdict, named % 5 == 1, Runnable::run);
			if (this.mode.isBatch()) {
				settlement.failed(given, (given.size() == 1 || this.random.nextInt(3) == 0) ? culprit : -1, failure,
						this.now);
			}
			else {
				settlement.failed(given.get(0), failure, this.now);
			}
			return;
		}
		given.forEach((delivery) -> this.orders.get(delivery).succeeded = true);
		Runnable finish = () -> given.forEach((delivery) -> finish(delivery, this.orders.get(delivery)));
		if (this.manual) {
			settlement.succeeded(given, false, this.now);
			this.results.add(() -> {
				finish.run();
				settlement.acknowledged(given, true);
				// An acknowledgment holds for the earlier records of its partition too
				this.orders
					.forEach((each, order) -> order.finished |= order.succeeded && each.state() == State.HANDLED);
			});
		}
		else {
			finish.run();
			settlement.succeeded(given, true, this.now);
		}
	}

	private void finish(Delivery delivery, Order order) {
		order.finished = true;
		order.mayRepeat |= delivery.state() == State.RELEASED;
	}

	private void completeOne() {
		if (!this.results.isEmpty()) {
			this.results.remove(this.random.nextInt(this.results.size())).run();
		}
		if (!this.copies.isEmpty() && !this.copiesRejected) {
			Delivery delivery = any(this.copies);
			Order order = this.orders.get(delivery);
			if (this.leaving.contains(delivery)) {
				finish(delivery, order);
			}
			check(order.kind == Kind.BAD || order.removed || !delivery.ledger.order.letsRecordsWait()
					|| delivery.failedAt() - order.waitsSince >= MAX_HOLD,
					() -> order + " has spent an attempt in an outage");
			// The acknowledgment may be lost, and the copy is then sent again
			if (this.random.nextInt(6) > 0) {
				this.copies.remove(delivery);
				this.holders.get(delivery).forwarded(delivery);
			}
		}
	}

	private void commit(Settlement consumer, Map<TopicPartition, OffsetAndMetadata> commits, boolean stored) {
		Checkpoints checkpoints = this.checkpoints.get(consumer);
		commits.values()
			.forEach((commit) -> check(commit.metadata().length() <= this.metadataLimit,
					() -> "The metadata is too long"));
		checkpoints.sent(commits);
		if (stored) {
			commits.forEach(this.topic::commit);
			checkpoints.stored(commits);
		}
		else {
			checkpoints.failed(commits);
		}
	}

	private void disturb() {
		this.ticker.now = this.now;
		TopicPartition partition = any(this.topic.partitions);
		int kind = this.random.nextInt(15);
		if (this.ordered && this.spared && (kind == 4 || kind == 7)) {
			return;
		}
		switch (kind) {
			case 0 -> crash();
			case 1 -> {
				this.topic.log(partition).forEach(Order::fault);
				reassign(partition);
			}
			case 2, 3 -> rebalanceGracefully(partition);
			case 4 -> seek(partition);
			case 5, 6 -> owner(partition).setPaused(partition, this.random.nextBoolean());
			case 7 -> {
				if (this.random.nextInt(3) == 0) {
					this.moved = true;
					this.topic.recreate();
					this.reader.positions.clear();
					this.topic.partitions.forEach((each) -> owner(each).recreated(each));
				}
			}
			case 8, 9 -> this.copiesRejected = !this.copiesRejected;
			case 10 -> {

				this.downUntil = this.now + this.random.nextInt(3000);
			}
			case 11 -> this.topic.compact(partition);
			case 12 -> this.topic.removeBefore(partition, this.random.nextInt(this.topic.log(partition).size() + 1));
			case 13 -> {
				// A failover: the metadata is copied unchanged onto an earlier offset
				this.topic.committed.computeIfPresent(partition,
						(same, commit) -> new OffsetAndMetadata(Math.max(0, commit.offset() - this.random.nextInt(9)),
								commit.metadata()));
				this.topic.log(partition).forEach((order) -> order.named = false);
				crash();
			}
			default -> this.now += this.random.nextInt(3000);
		}
	}

	private void crash() {
		this.consumers.forEach(this.reader::report);
		this.consumers.forEach((consumer) -> consumer.close(this.now));
		this.topic.all().forEach(Order::fault);
		this.results.clear();
		this.copies.forEach((delivery) -> order(delivery).mayRepeat = true);
		startInstance();
	}

	/**
	 * Hand a partition over as a healthy group does, which must repeat nothing.
	 */
	private void rebalanceGracefully(TopicPartition partition) {
		if (this.copiesRejected || this.topic.log(partition).stream().anyMatch((order) -> order.mayRepeat)) {
			return;
		}
		do {
			completeOne();
			this.consumers.forEach(this::advance);
		}
		while (!this.results.isEmpty() || !this.copies.isEmpty());
		Settlement owner = this.owners.get(partition);
		this.checkpoints.get(owner).storeAll(this.now).forEach((each, commit) -> {
			this.topic.journal.answerAll();
			check(!commit.isCompletedExceptionally(), () -> "The position has outgrown its commit without a journal");
			commit(owner, Map.of(each, commit.join()), true);
		});
		reassign(partition);
	}

	private void reassign(TopicPartition partition) {
		this.reader.report(this.owners.get(partition));
		owner(partition).revoke(partition);
		assign(partition);
	}

	private void assign(TopicPartition partition) {
		this.reader.positions.remove(partition);
		this.owners.put(partition, any(this.consumers));
		owner(partition).assign(partition, this.attempt);
	}

	private void seek(TopicPartition partition) {
		List<Order> log = this.topic.log(partition);
		if (!log.isEmpty()) {
			this.moved = true;
			int target = this.random.nextInt(log.size());
			Set<Order> failed = this.copies.stream()
				.filter((delivery) -> delivery.state() != State.RELEASED && this.leaving.contains(delivery))
				.map(this.orders::get)
				.collect(Collectors.toSet());
			for (Order order : log) {
				order.mayRepeat = true;
				// What is skipped need not run, but a failed record still needs its copy
				order.finished |= order.offset < target && !failed.contains(order);
			}
			owner(partition).seek(partition);
			this.reader.positions.put(partition, (long) target);
		}
	}

	private void startInstance() {
		this.attempt = new SimulatedAttempt((this.delay > 0) ? 2 : 1, this.lastAttempt ? 1 : 3, this.delay,
				this.ordered, new Outage(3, MAX_HOLD),
				(this.random.nextInt(6) == 0) ? new RateLimit(4000) : RateLimit.NONE);
		this.ticker.wallOffset = SimulatedAttempt.WALL_OFFSET;
		this.consumers.clear();
		for (int count = 1 + this.random.nextInt(3); count > 0; count--) {
			Settlement consumer = new Settlement(this.budget, this.ticker, this.mode, (attempt) -> this.topic.journal,
					(delivery) -> {
					});
			this.consumers.add(consumer);
			this.checkpoints.put(consumer, new Checkpoints(consumer, (name) -> this.topic.id(), this.metadataLimit));
		}
		this.topic.partitions.forEach(this::assign);
	}

	private <T> T any(List<T> list) {
		return list.get(this.random.nextInt(list.size()));
	}

	static void check(boolean condition, Supplier<String> problem) {
		if (!condition) {
			throw new AssertionError(problem.get());
		}
	}

}
