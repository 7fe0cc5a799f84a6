package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongToIntFunction;
import java.util.stream.LongStream;

import io.github.asyncapikafka.internal.consumer.CommitPolicy;
import io.github.asyncapikafka.internal.consumer.ConsumerSetup;
import io.github.asyncapikafka.internal.consumer.ReplayControl;
import io.github.asyncapikafka.internal.forward.TopicLookup;
import io.github.asyncapikafka.internal.position.SimulatedJournal;
import io.github.asyncapikafka.internal.position.StoredPosition;
import io.github.asyncapikafka.internal.wire.MemoryBudget;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.mockito.Mockito;

/**
 * A settlement with one partition, for tests that take a few records through it by hand.
 */
public final class SimulatedConsumer {

	public static final TopicPartition PARTITION = new TopicPartition(SimulatedTopic.NAME, 0);

	public final SimulatedTicker ticker = new SimulatedTicker();

	public final SimulatedJournal journal = new SimulatedJournal();

	public final Settlement settlement;

	private long next;

	public SimulatedConsumer(Outage outage, boolean ordered) {
		this(outage, ordered, null, 0);
	}

	SimulatedConsumer(Outage outage, boolean ordered, OffsetAndMetadata committed, long wallOffset) {
		this(new CallMode(1, 1, CallMode.Batching.NONE), outage, ordered, committed, wallOffset);
	}

	SimulatedConsumer(CallMode mode) {
		this(mode, false);
	}

	SimulatedConsumer(CallMode mode, boolean ordered) {
		this(mode, new Outage(3, 60_000), ordered, null, 0);
	}

	private SimulatedConsumer(CallMode mode, Outage outage, boolean ordered, OffsetAndMetadata committed,
			long wallOffset) {
		this.settlement = new Settlement(new MemoryBudget(), this.ticker, mode, (attempt) -> this.journal,
				(delivery) -> {
				});
		this.ticker.wallOffset = wallOffset;
		this.settlement.assignment().assign(PARTITION, new SimulatedAttempt(1, 3, 0, ordered, outage, RateLimit.NONE));
		this.settlement.assignment()
			.restore(PARTITION, committed,
					(committed != null) ? this.journal.read(committed, "") : StoredPosition.at(0), null,
					this.ticker.now);
	}

	/**
	 * Register further records, each with a key of its own.
	 */
	public List<Delivery> fetch(int count) {
		return fetch(count, (offset) -> 1 + (int) offset);
	}

	/**
	 * Register a further record for each letter, which is its key.
	 */
	List<Delivery> fetch(String keys) {
		long first = this.next;
		return fetch(keys.length(), (offset) -> keys.charAt((int) (offset - first)));
	}

	private List<Delivery> fetch(int count, LongToIntFunction keys) {
		List<Delivery> registered = new ArrayList<>();
		this.settlement.assignment()
			.register(PARTITION,
					LongStream.range(this.next, this.next + count)
						.mapToObj((offset) -> new SimulatedTopic.Order(PARTITION, offset, SimulatedTopic.Kind.HEALTHY,
								keys.applyAsInt(offset), 10, 0)
							.toRecord())
						.toList(),
					new OffsetAndMetadata(this.next + count), this.ticker.now, registered);
		this.next += count;
		return registered;
	}

	/**
	 * Begin the next call, and return its record or {@code null}.
	 */
	public Delivery start() {
		return start(1).stream().findFirst().orElse(null);
	}

	/**
	 * Begin the next call, and return its records or none.
	 */
	List<Delivery> start(int most) {
		this.settlement.advance(this.ticker.now);
		List<Delivery> offered = this.settlement.offer(this.ticker.now);
		this.settlement.admit(offered, Collections.nCopies(offered.size(), new ConsumerRecord<>("", 0, 0, null, null)));
		return this.settlement.start(most, this.ticker.now);
	}

	public void succeed() {
		this.settlement.succeeded(List.of(start()), true, this.ticker.now);
	}

	public ConsumerSetup setup(CommitPolicy commits) {
		return new ConsumerSetup("billing", Map.of(), commits, new MemoryBudget(), this.ticker,
				Mockito.mock(TopicLookup.class, (call) -> new CompletableFuture<>()), (attempt) -> this.journal, null,
				ReplayControl.NONE, 1, CallMode.Batching.NONE);
	}

}
