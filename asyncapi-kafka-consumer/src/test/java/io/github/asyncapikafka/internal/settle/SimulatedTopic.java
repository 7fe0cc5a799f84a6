package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.position.Position;
import io.github.asyncapikafka.internal.position.SimulatedJournal;
import io.github.asyncapikafka.internal.position.StoredPosition;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;

/**
 * A topic of the simulation, with what its group has committed and the truth about each
 * record.
 */
final class SimulatedTopic {

	static final String NAME = "orders";

	private static final int LARGEST = 6000;

	final List<TopicPartition> partitions;

	final Map<TopicPartition, OffsetAndMetadata> committed = new HashMap<>();

	final SimulatedJournal journal = new SimulatedJournal();

	/** The truth about each record that a consumer has run or failed. */
	final Map<Delivery, Order> orders = new HashMap<>();

	/** Whether a seek or a new topic has voided the order of what ran before. */
	boolean moved;

	private final Map<TopicPartition, Integer> starts = new HashMap<>();

	private int generation;

	private final Map<TopicPartition, List<Order>> logs = new HashMap<>();

	SimulatedTopic(int partitions) {
		this.partitions = IntStream.range(0, partitions).mapToObj((i) -> new TopicPartition(NAME, i)).toList();
		recreate();
	}

	void recreate() {
		this.partitions.forEach((partition) -> this.logs.put(partition, new ArrayList<>()));
		this.committed.clear();
		this.starts.clear();
		this.generation++;
	}

	void produce(Random random, long delay, long now) {
		TopicPartition partition = this.partitions.get(random.nextInt(this.partitions.size()));
		Kind run = Kind.values()[random.nextInt(Kind.values().length)];
		for (int count = 1 + random.nextInt(8); count > 0; count--) {
			log(partition).add(new Order(partition, log(partition).size(), random.nextBoolean() ? run : Kind.HEALTHY,
					random.nextInt(5), random.nextInt(LARGEST), now + ((delay > 0) ? random.nextLong(delay) : 0)));
		}
	}

	String id() {
		return "topic" + this.generation;
	}

	int start(TopicPartition partition) {
		return this.starts.getOrDefault(partition, 0);
	}

	long committed(TopicPartition partition) {
		return this.committed.getOrDefault(partition, new OffsetAndMetadata(0)).offset();
	}

	List<ConsumerRecord<ByteBuffer, ByteBuffer>> read(TopicPartition partition, int from, int to) {
		return log(partition).subList(from, to)
			.stream()
			.filter((order) -> order.kind != Kind.MARKER && !order.removed)
			.map(Order::toRecord)
			.toList();
	}

	void removeBefore(TopicPartition partition, int start) {
		log(partition).subList(0, start).forEach((order) -> order.removed = true);
		this.starts.merge(partition, start, Math::max);
	}

	void compact(TopicPartition partition) {
		Map<Integer, Order> last = new HashMap<>();
		log(partition).stream()
			.filter((order) -> order.key > 0 && order.kind != Kind.MARKER)
			.forEach((order) -> Optional.ofNullable(last.put(order.key, order))
				.ifPresent((earlier) -> earlier.removed = true));
	}

	/**
	 * Return what a new owner takes from a partition's commit.
	 */
	StoredPosition position(TopicPartition partition) {
		OffsetAndMetadata commit = this.committed.get(partition);
		return (commit != null) ? this.journal.read(commit, id()) : StoredPosition.at(0);
	}

	/**
	 * Store a commit, which must name every unfinished record.
	 */
	void commit(TopicPartition partition, OffsetAndMetadata commit) {
		this.committed.put(partition, commit);
		Position position = position(partition).position();
		Simulation.check(position.end() <= log(partition).size(), () -> "Committed past the end of " + partition);
		for (Order order : log(partition)) {
			boolean named = position.entries()
				.stream()
				.anyMatch((entry) -> entry.offset() <= order.offset && order.offset < entry.end());
			order.named |= named;
			Simulation.check(order.finished || order.removed || named || order.offset >= position.end(),
					() -> "Committed past the unsettled " + order);
		}
	}

	/**
	 * Check that an owner which reads no metadata would repeat no call and no copy.
	 */
	void checkNothingIsFinishedBeyondTheCommit(TopicPartition partition) {
		for (Order order : log(partition)) {
			Simulation.check(
					order.offset < committed(partition) || !order.finished || order.removed || order.givenUp
							|| order.kind == Kind.MARKER || order.kind == Kind.FILTERED,
					() -> order + " is finished beyond the commit");
		}
	}

	/**
	 * Return a record's truth. It is first asked for while its topic exists.
	 */
	Order order(Delivery delivery) {
		return this.orders.computeIfAbsent(delivery, (same) -> log(delivery.partition()).get((int) delivery.offset()));
	}

	void finish(Delivery delivery) {
		Order order = order(delivery);
		order.finished = true;
		order.mayRepeat |= delivery.state() == State.RELEASED;
	}

	/**
	 * Show readers a record's output or its copy, which they must see once and in order.
	 */
	void finishInTransaction(Delivery delivery, boolean ordered) {
		Order order = order(delivery);
		// Until the work from before a seek has ended, a commit names only an offset
		order.mayRepeat |= delivery.ledger.hasStragglers();
		Simulation.check(!order.committed || order.mayRepeat, () -> order + " was committed twice");
		if (ordered && !this.moved && order.key != 0 && order.kind != Kind.FILTERED && !order.removed) {
			for (Order earlier : log(order.partition).subList(0, (int) order.offset)) {
				Simulation.check(earlier.key != order.key || earlier.finished || earlier.removed
						|| earlier.kind == Kind.FILTERED, () -> order + " was committed before " + earlier);
			}
		}
		order.finished = true;
		order.committed = true;
	}

	List<Order> log(TopicPartition partition) {
		return this.logs.get(partition);
	}

	Stream<Order> all() {
		return this.partitions.stream().flatMap((partition) -> log(partition).stream());
	}

	/**
	 * One offset of a partition.
	 */
	static final class Order {

		final TopicPartition partition;

		final long offset;

		final Kind kind;

		final int key;

		final int size;

		final long due;

		/** Whether it was handled, its copy is stored, or a seek has skipped it. */
		boolean finished;

		/** Whether a transaction has finished it, so that no fault may repeat it. */
		boolean committed;

		/** Whether a fault or a seek has struck since it was last run. */
		boolean mayRepeat;

		/**
		 * Whether the listener has returned from it, though it may not have acknowledged
		 * it.
		 */
		boolean succeeded;

		/** Whether compaction or retention has removed it. */
		boolean removed;

		/** Whether an operator has asked for it to go to the DLQ. */
		boolean givenUp;

		/** Whether an operator has asked for it to run before it is due. */
		boolean hurried;

		/** Whether a stored position has said that it waits. */
		boolean named;

		/** When a call of it first failed. */
		long waitsSince = Long.MAX_VALUE;

		/** The time that its last failure has named. */
		long notBefore;

		Order(TopicPartition partition, long offset, Kind kind, int key, int size, long due) {
			this.partition = partition;
			this.offset = offset;
			this.kind = kind;
			this.key = key;
			this.size = size;
			this.due = due;
			this.finished = kind == Kind.MARKER;
		}

		/**
		 * Note that what its consumer knew of it may not have been stored.
		 */
		void fault() {
			this.mayRepeat |= this.finished && !this.committed;
			this.notBefore = 0;
		}

		/**
		 * Return whether it may spend an attempt without having waited.
		 */
		boolean isFaulty() {
			return this.kind == Kind.BAD || this.kind == Kind.REFUSED || this.kind == Kind.UNDECODABLE;
		}

		/**
		 * Return whether it is of a kind that fails, which half of them do only once.
		 */
		boolean failsAs(Kind kind, Delivery delivery) {
			return this.kind == kind && (this.size % 2 == 0 || delivery.attempt().number() == 1);
		}

		ConsumerRecord<ByteBuffer, ByteBuffer> toRecord() {
			return new ConsumerRecord<>(NAME, this.partition.partition(), this.offset, this.due,
					TimestampType.CREATE_TIME, 1, this.size,
					(this.key > 0) ? ByteBuffer.wrap(new byte[] { (byte) this.key }) : null, null, new RecordHeaders(),
					Optional.empty());
		}

		@Override
		public String toString() {
			return this.kind + " " + this.partition + "@" + this.offset;
		}

	}

	/**
	 * What the listener makes of a record.
	 */
	enum Kind {

		HEALTHY, BAD, FILTERED, UNDECODABLE,

		/** The broker refuses what its call sends. */
		REFUSED,

		/** It needs a host that is never there. */
		UNREACHABLE,

		/** A transaction's marker, which takes an offset and is never returned. */
		MARKER

	}

}
