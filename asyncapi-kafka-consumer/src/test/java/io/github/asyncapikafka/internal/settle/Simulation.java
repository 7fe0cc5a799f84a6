package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.settle.SimulatedSettings.Journal;
import io.github.asyncapikafka.internal.settle.SimulatedTopic.Order;
import io.github.asyncapikafka.internal.wire.MemoryBudget;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * One seeded schedule of everything that can happen to the consumers of one operation,
 * which share its outage and their memory. It plays the consumers' threads and their
 * group, and checks the core against its own record of the truth.
 */
public final class Simulation {

	private static final int BUDGET = 120_000;

	private static final int POLL = SimulatedReader.POLL;

	private static final int STEPS = 300;

	private final MemoryBudget budget = new MemoryBudget(BUDGET);

	private final SimulatedTicker ticker = new SimulatedTicker();

	private final List<Settlement> consumers = new ArrayList<>();

	private final Map<TopicPartition, Settlement> owners = new HashMap<>();

	private final Random random;

	private final SimulatedSettings settings;

	private final SimulatedTopic topic;

	private final SimulatedReader reader;

	private final SimulatedCommits commits;

	private final SimulatedOperator operator;

	private final SimulatedListener listener;

	/** Whether it has no seek and no new topic, so that order is checked to its end. */
	private final boolean spared;

	private Attempt attempt;

	private Simulation(long seed) {
		// Neighbouring seeds would begin with nearly the same numbers
		this.random = new Random(new SplittableRandom(seed).nextLong());
		this.settings = SimulatedSettings.of(this.random);
		this.topic = new SimulatedTopic(1 + this.random.nextInt(this.random.nextBoolean() ? 3 : 12));
		this.reader = new SimulatedReader(this.topic, this.random);
		this.commits = new SimulatedCommits(this.settings, this.topic, this.reader, this.ticker, this.random);
		this.operator = new SimulatedOperator(this.topic, seed);
		this.listener = new SimulatedListener(this.settings, this.topic, this.commits, this.operator, this.ticker,
				this.random);
		this.spared = (this.settings.ordered() || this.settings.strict() || this.settings.transactional())
				&& this.random.nextInt(4) > 0;
		this.topic.journal.denied = this.settings.journal() == Journal.DENIED;
		startInstance();
	}

	public static void run(long seed) {
		Simulation simulation = new Simulation(seed);
		try {
			simulation.run();
		}
		catch (AssertionError | RuntimeException ex) {
			throw new AssertionError("Seed " + seed + ": " + ex.getMessage() + ", with " + simulation.settings, ex);
		}
	}

	private void run() {
		for (int step = 0; step < STEPS; step++) {
			if (this.random.nextInt(12) == 0) {
				disturb();
			}
			else if (this.random.nextInt(5) == 0) {
				this.topic.produce(this.random, this.settings.delay(), this.ticker.now);
			}
			work();
			this.operator.act(this.consumers.get(step % this.consumers.size()));
		}
		this.operator.resume();
		this.commits.calm = true;
		this.commits.copiesRejected = false;
		this.topic.journal.denied = false;
		this.topic.partitions.forEach((partition) -> owner(partition).setPaused(partition, false));
		for (int step = 0; !isDrained(); step++) {
			check(step < 20_000,
					() -> "The work does not end: " + this.topic.all().filter((o) -> !o.finished).toList());
			this.ticker.now += step;
			work();
		}
		long vanished = this.topic.all().filter((order) -> order.named && !order.finished).count();
		check(this.topic.moved || this.reader.reported >= vanished, () -> "Waiting records have vanished unseen");
	}

	private boolean isDrained() {
		return heldBytes() == 0 && !hasWorkInFlight()
				&& this.topic.partitions.stream()
					.allMatch((partition) -> Math.max(this.topic.committed(partition),
							this.topic.start(partition)) == this.topic.log(partition).size());
	}

	private boolean hasWorkInFlight() {
		return !this.listener.results.isEmpty() || !this.commits.copies.isEmpty()
				|| this.consumers.stream().anyMatch(this.commits::isBusy);
	}

	private long heldBytes() {
		return this.consumers.stream().mapToLong(Settlement::heldBytes).sum();
	}

	private Assignment owner(TopicPartition partition) {
		return this.owners.get(partition).assignment();
	}

	private void advance(Settlement consumer) {
		consumer.advance(this.ticker.now);
		this.reader.report(consumer);
		this.commits.collectCopies(consumer);
	}

	private void work() {
		this.ticker.now += this.random.nextInt(30);
		long now = this.ticker.now;
		Settlement consumer = any(this.consumers);
		advance(consumer);
		Workload workload = consumer.workload(now);
		if (this.random.nextInt(3) == 0) {
			this.commits.commit(consumer);
		}
		this.topic.journal.answer(this.random.nextInt(4));
		this.reader.reread(consumer.retention(), now);
		consumer.makeRoom(now);
		Intake intake = consumer.intake(now);
		if (!workload.busy() && !intake.congested() && this.owners.containsValue(consumer)) {
			this.reader.fetch(consumer.assignment(),
					any(this.topic.partitions.stream().filter(consumer.assignment().assigned()::contains).toList()),
					intake, now);
		}
		decode(consumer);
		for (int calls = this.random.nextInt(POLL + 2); calls > 0; calls--) {
			this.listener.call(consumer, consumer.start(POLL, now));
		}
		for (int events = this.random.nextInt(4); events > 0; events--) {
			completeOne();
		}
		// A fetch may overshoot, and each record in memory may yet gain failure headers
		check(heldBytes() <= (1 + this.consumers.size()) * BUDGET, () -> "Memory is over budget");
	}

	private void decode(Settlement consumer) {
		List<Delivery> offered = consumer.offer(this.ticker.now);
		int decoded = Math.min(offered.size(), (this.random.nextInt(5) == 0) ? 1 : POLL);
		if (this.random.nextBoolean()) {
			// Other threads go on while records are decoded
			this.commits.advanceTransaction(consumer);
			if (this.settings.mode().isParallel()) {
				this.listener.call(consumer, consumer.start(1, this.ticker.now));
			}
		}
		consumer.admit(offered, Collections.nCopies(decoded, new ConsumerRecord<>("", 0, 0, null, null)));
	}

	private void completeOne() {
		this.listener.completeOne();
		this.commits.advanceTransaction(any(this.consumers));
		this.commits.writeOneCopy();
	}

	private void disturb() {
		TopicPartition partition = any(this.topic.partitions);
		int kind = this.random.nextInt(16);
		if (this.spared && (kind == 4 || kind == 7)) {
			return;
		}
		switch (kind) {
			case 0 -> crash();
			case 1 -> {
				this.commits.lostPartition = true;
				this.topic.log(partition).forEach(Order::fault);
				reassign(partition);
			}
			case 2, 3 -> rebalanceGracefully(partition);
			case 4 -> seek(partition);
			case 5, 6 -> owner(partition).setPaused(partition, this.random.nextBoolean());
			case 7 -> {
				if (this.random.nextInt(3) == 0) {
					this.commits.lostPartition = true;
					this.topic.moved = true;
					this.topic.recreate();
					this.reader.positions.clear();
					this.topic.partitions.forEach((each) -> owner(each).recreated(each));
				}
			}
			case 8, 9 -> this.commits.copiesRejected = !this.commits.copiesRejected;
			case 10 -> this.listener.downUntil = this.ticker.now + this.random.nextInt(3000);
			case 11 -> this.topic.compact(partition);
			case 12 -> this.topic.removeBefore(partition, this.random.nextInt(this.topic.log(partition).size() + 1));
			case 13 -> failOver(partition);
			case 14 -> this.topic.journal.denied ^= this.settings.journal() == Journal.UNSTEADY;
			default -> this.ticker.now += this.random.nextInt(3000);
		}
	}

	/**
	 * Copy the metadata unchanged onto an earlier offset, as a replicator does.
	 */
	private void failOver(TopicPartition partition) {
		this.topic.committed.computeIfPresent(partition,
				(same, commit) -> new OffsetAndMetadata(Math.max(0, commit.offset() - this.random.nextInt(9)),
						commit.metadata()));
		for (Order order : this.topic.log(partition)) {
			order.named = false;
			order.committed = false;
		}
		crash();
	}

	private void crash() {
		this.consumers.forEach(this.reader::report);
		this.consumers.forEach((consumer) -> consumer.close(this.ticker.now));
		this.topic.all().forEach(Order::fault);
		this.listener.results.clear();
		if (!this.settings.transactional()) {
			this.commits.copies.forEach((copy) -> this.topic.order(copy.delivery()).mayRepeat = true);
		}
		startInstance();
	}

	/**
	 * Hand a partition over as a healthy group does, which must repeat nothing.
	 */
	private void rebalanceGracefully(TopicPartition partition) {
		if (this.commits.copiesRejected || this.topic.log(partition).stream().anyMatch((order) -> order.mayRepeat)
				|| (this.topic.journal.denied && this.settings.journal() == Journal.UNSTEADY)) {
			return;
		}
		int steps = 0;
		do {
			check(steps++ < 20_000, () -> "The work in flight does not end");
			completeOne();
			this.consumers.forEach(this::advance);
			this.consumers.forEach((consumer) -> consumer.returned().hurry());
		}
		while (hasWorkInFlight());
		this.commits.commitLast(this.owners.get(partition));
		if (this.settings.strict() && !this.topic.moved) {
			this.topic.checkNothingIsFinishedBeyondTheCommit(partition);
		}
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
			this.topic.moved = true;
			int target = this.random.nextInt(log.size());
			Set<Order> failed = this.commits.copies.stream()
				.filter((copy) -> copy.delivery().state() != State.RELEASED && copy.leaves())
				.map((copy) -> this.topic.order(copy.delivery()))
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
		this.attempt = new SimulatedAttempt((this.settings.delay() > 0) ? 2 : 1, this.settings.attempts(),
				this.settings.delay(), this.settings.ordered(), this.settings.strict(),
				new Outage(3, SimulatedSettings.MAX_HOLD, this.operator.start()),
				(this.random.nextInt(6) == 0) ? new RateLimit(4000) : RateLimit.NONE);
		this.ticker.wallOffset = SimulatedAttempt.WALL_OFFSET;
		this.consumers.clear();
		for (int count = 1 + this.random.nextInt(3); count > 0; count--) {
			Settlement consumer = new Settlement(this.budget, this.ticker, this.settings.mode(),
					(attempt) -> this.topic.journal, (delivery) -> {
					});
			this.consumers.add(consumer);
			this.commits.add(consumer);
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
