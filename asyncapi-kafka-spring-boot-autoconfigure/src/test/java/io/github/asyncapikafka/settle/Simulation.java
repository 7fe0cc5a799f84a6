package io.github.asyncapikafka.settle;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

import io.github.asyncapikafka.settle.SimulatedTopic.Kind;
import io.github.asyncapikafka.settle.SimulatedTopic.Order;
import io.github.asyncapikafka.wire.MemoryBudget;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * One seeded schedule of everything that can happen to a consumer. It plays the broker,
 * the listener and the consumer's thread, and checks the core against its own record of
 * the truth.
 */
public final class Simulation implements Source {

	private static final int BUDGET = 120_000;

	private static final int POLL = 6;

	private static final int LARGEST = 6000;

	private static final int STEPS = 300;

	private static final int MAX_HOLD = 60_000;

	private static final RuntimeException FAILURE = new IllegalStateException();

	private final MemoryBudget budget = new MemoryBudget(BUDGET);

	private final Map<Delivery, Order> orders = new IdentityHashMap<>();

	private final Map<TopicPartition, Long> kafkaPositions = new HashMap<>();

	/** Results and manual acknowledgments that are on their way. */
	private final List<Runnable> results = new ArrayList<>();

	private final List<Delivery> copies = new ArrayList<>();

	private final Random random;

	private final SimulatedTopic topic;

	private final long delay;

	private final boolean manual;

	private final boolean lastAttempt;

	private Outage outage;

	private Settlement settlement;

	private Positions positions;

	private long now = 1_000_000;

	private boolean copiesRejected;

	private long downUntil;

	private int outages;

	private boolean calm;

	private Simulation(long seed) {
		this.random = new Random(seed);
		this.topic = new SimulatedTopic(1 + this.random.nextInt(12));
		this.delay = new long[] { 0, 0, 300, 20_000 }[this.random.nextInt(4)];
		this.manual = this.random.nextInt(4) == 0;
		this.lastAttempt = this.random.nextBoolean();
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
				produce();
			}
			work();
		}
		this.calm = true;
		this.copiesRejected = false;
		this.topic.partitions.forEach((partition) -> this.positions.setPaused(partition, false));
		for (int step = 0; !isDrained(); step++) {
			check(step < 20_000,
					() -> "The work does not end: " + this.topic.all().filter((o) -> !o.finished).toList());
			this.now += step / 10;
			work();
		}

	}

	private boolean isDrained() {
		return this.settlement.heldBytes() == 0 && this.results.isEmpty() && this.copies.isEmpty()
				&& this.topic.partitions.stream()
					.allMatch((partition) -> committed(partition) == this.topic.log(partition).size());
	}

	private long committed(TopicPartition partition) {
		return this.topic.committed.getOrDefault(partition, new OffsetAndMetadata(0)).offset();
	}

	private void produce() {
		TopicPartition partition = any(this.topic.partitions);
		List<Order> log = this.topic.log(partition);
		Kind run = any(List.of(Kind.values()));
		for (int count = 1 + this.random.nextInt(8); count > 0; count--) {
			log.add(new Order(partition, log.size(), this.random.nextBoolean() ? run : Kind.HEALTHY,
					this.random.nextInt(5), this.random.nextInt(LARGEST), this.now + this.delay));
		}
	}

	private void work() {
		this.now += this.random.nextInt(30);
		Outlook outlook = this.settlement.outlook(this.now);
		for (Delivery failed = this.settlement.takeFailed(); failed != null; failed = this.settlement.takeFailed()) {
			this.copies.add(failed);
		}
		if (this.random.nextInt(3) == 0) {
			commit();
		}
		Intake intake = this.settlement.intake(this.now);
		if (!outlook.busy() && !intake.congested()) {
			fetch(intake);
		}
		decode();
		for (int calls = this.random.nextInt(POLL + 2); calls > 0; calls--) {
			call(this.settlement.start(this.now));
		}
		for (int events = this.random.nextInt(4); events > 0; events--) {
			completeOne();
		}
		// A fetch may overshoot, and each record in memory may yet gain failure headers
		check(this.settlement.heldBytes() <= 2 * BUDGET, () -> "Memory is over budget");
	}

	private void fetch(Intake intake) {
		TopicPartition partition = any(this.topic.partitions);
		if (intake.closed().contains(partition) || this.positions.paused().contains(partition)) {
			return;
		}
		this.positions.unprimed().forEach((each) -> this.positions.prime(each, this.topic.committed.get(each)));
		List<Order> log = this.topic.log(partition);
		int from = (int) (long) this.kafkaPositions.computeIfAbsent(partition, this::committed);
		int to = Math.min(log.size(), from + 1 + this.random.nextInt(POLL));
		if (from < to) {
			List<Delivery> registered = new ArrayList<>();
			this.positions.register(partition,
					log.subList(from, to).stream().filter((o) -> o.kind != Kind.MARKER).map(Order::toRecord).toList(),
					new OffsetAndMetadata(to), this.now, registered);
			registered.forEach((delivery) -> this.orders.put(delivery, log.get((int) delivery.offset())));
			this.kafkaPositions.put(partition, this.positions.next(partition).offset());
		}
	}

	private void decode() {
		List<Delivery> offered = this.settlement.offer(POLL, this.now);
		offered.stream()
			.limit((this.random.nextInt(5) == 0) ? 1 : POLL)
			.forEach((delivery) -> delivery.setDecoded(new ConsumerRecord<>("", 0, 0, null, null)));
		this.settlement.admit(offered);
	}

	private void call(Delivery delivery) {
		if (delivery == null) {
			return;
		}
		Order order = this.orders.get(delivery);
		check(this.topic.log(order.partition).contains(order), () -> order + " ran after its topic was deleted");
		check(!order.finished || order.mayRepeat, () -> order + " ran again without a fault");
		check(order.due <= this.now, () -> order + " ran early");
		check(!this.positions.paused().contains(order.partition), () -> order + " ran while paused");
		boolean down = this.now < this.downUntil;
		if (!this.calm && this.random.nextInt(30) == 0) {
			this.settlement.giveBack(delivery, this.now + this.random.nextInt(50));
		}
		else if (this.random.nextInt(4) == 0) {
			this.settlement.pending(delivery);
			this.results.add(() -> conclude(delivery, order, down));
		}
		else {
			conclude(delivery, order, down);
		}
	}

	private void conclude(Delivery delivery, Order order, boolean down) {
		if (order.kind == Kind.FILTERED) {
			finish(delivery, order);
			this.settlement.dropped(delivery);
		}
		else if (order.kind == Kind.BAD) {
			this.settlement.failed(delivery, FAILURE, Blame.RETRYABLE, this.now);
		}
		else if (down || order.kind == Kind.UNREACHABLE) {
			this.settlement.failed(delivery, FAILURE, new Blame(true, true), this.now);
		}
		else if (this.manual) {
			this.settlement.succeeded(delivery, false, this.now);
			this.results.add(() -> {
				finish(delivery, order);
				this.settlement.acknowledged(delivery, false);
			});
		}
		else {
			finish(delivery, order);
			this.settlement.succeeded(delivery, true, this.now);
		}
	}

	private void finish(Delivery delivery, Order order) {
		order.finished = true;
		order.mayRepeat |= delivery.state() == Delivery.State.RELEASED;
	}

	private void completeOne() {
		if (!this.results.isEmpty()) {
			this.results.remove(this.random.nextInt(this.results.size())).run();
		}
		if (!this.copies.isEmpty() && !this.copiesRejected) {
			Delivery delivery = any(this.copies);
			Order order = this.orders.get(delivery);
			finish(delivery, order);
			check(order.kind != Kind.HEALTHY || !this.lastAttempt || this.delay > 0 || this.outages > 1
					|| delivery.ledger.orphaned, () -> order + " was dead-lettered by an outage");
			// The acknowledgment may be lost, and the copy is then sent again
			if (this.random.nextInt(6) > 0) {
				this.copies.remove(delivery);
				this.settlement.forwarded(delivery);
			}
		}
	}

	private void commit() {
		Map<TopicPartition, OffsetAndMetadata> offsets = this.positions.uncommitted(4000, false);
		offsets.forEach((partition, offset) -> {
			DoneRanges done = DoneRanges.read(offset);
			check(offset.offset() <= this.topic.log(partition).size(), () -> "Committed past the end of " + partition);
			for (Order order : this.topic.log(partition)) {
				check(order.finished || (order.offset >= offset.offset() && !done.contains(order.offset)),
						() -> "Committed past the unsettled " + order);
			}
		});
		boolean stored = this.calm || this.random.nextInt(8) > 0;
		if (stored) {
			this.topic.committed.putAll(offsets);
		}
		this.positions.committed(offsets, stored);
	}

	private void disturb() {
		TopicPartition partition = any(this.topic.partitions);
		switch (this.random.nextInt(12)) {
			case 0 -> {
				this.settlement.close(this.now);
				this.topic.all().forEach((order) -> order.mayRepeat |= order.finished);
				this.results.clear();
				this.copies.forEach((delivery) -> this.orders.get(delivery).mayRepeat = true);
				startInstance();
			}
			case 1 -> {
				this.topic.log(partition).forEach((order) -> order.mayRepeat |= order.finished);
				reassign(partition);
			}
			case 2, 3 -> rebalanceGracefully(partition);
			case 4 -> seek(partition);
			case 5, 6 -> this.positions.setPaused(partition, this.random.nextBoolean());
			case 7 -> {
				if (this.random.nextInt(3) == 0) {
					this.topic.recreate();
					this.kafkaPositions.clear();
					this.topic.partitions.forEach(this.positions::recreated);
				}
			}
			case 8, 9 -> this.copiesRejected = !this.copiesRejected;
			case 10 -> {
				this.outages++;
				this.downUntil = this.now + this.random.nextInt(3000);
			}
			default -> this.now += this.random.nextInt(3000);
		}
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
			this.settlement.outlook(this.now);
			for (Delivery failed = this.settlement.takeFailed(); failed != null; failed = this.settlement
				.takeFailed()) {
				this.copies.add(failed);
			}
		}
		while (!this.results.isEmpty() || !this.copies.isEmpty());
		this.calm = true;
		commit();
		this.calm = false;
		reassign(partition);
	}

	private void reassign(TopicPartition partition) {
		this.positions.revoke(partition);
		this.kafkaPositions.remove(partition);
		this.positions.assign(partition, this);
	}

	private void seek(TopicPartition partition) {
		List<Order> log = this.topic.log(partition);
		if (!log.isEmpty()) {
			int target = this.random.nextInt(log.size());
			Set<Order> failed = this.copies.stream()
				.filter((delivery) -> delivery.state() != Delivery.State.RELEASED)
				.map(this.orders::get)
				.collect(Collectors.toSet());
			for (Order order : log) {
				order.mayRepeat = true;
				// What is skipped need not run, but a failed record still needs its copy
				order.finished |= order.offset < target && !failed.contains(order);
			}
			this.positions.seek(partition);
			this.kafkaPositions.put(partition, (long) target);
		}
	}

	private void startInstance() {
		this.outage = new Outage(3, MAX_HOLD);
		this.settlement = new Settlement(this.budget, POLL, (delivery) -> {
		});
		this.positions = this.settlement.positions();
		this.kafkaPositions.clear();
		this.topic.partitions.forEach((partition) -> this.positions.assign(partition, this));
	}

	private <T> T any(List<T> list) {
		return list.get(this.random.nextInt(list.size()));
	}

	private static void check(boolean condition, Supplier<String> problem) {
		if (!condition) {
			throw new AssertionError(problem.get());
		}
	}

	@Override
	public long dueTime(ConsumerRecord<?, ?> record) {
		return (this.delay > 0) ? record.timestamp() : 0;
	}

	@Override
	public long previousFailure(long dueTime) {
		return (this.delay > 0) ? dueTime - this.delay : Long.MAX_VALUE;
	}

	@Override
	public boolean isLastAttempt() {
		return this.lastAttempt;
	}

	@Override
	public Outage outage() {
		return this.outage;
	}

}
