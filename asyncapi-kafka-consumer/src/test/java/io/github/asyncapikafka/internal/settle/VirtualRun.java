package io.github.asyncapikafka.internal.settle;

import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

import io.github.asyncapikafka.internal.position.SimulatedJournal;
import io.github.asyncapikafka.internal.position.StoredPosition;
import io.github.asyncapikafka.internal.wire.MemoryBudget;
import io.github.asyncapikafka.retry.Verdict;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * One consumer with the default settings, which works through a partition's backlog in
 * virtual time. A call takes a millisecond unless the listener adds to that, and the
 * consumer sleeps for as long as its settlement allows.
 */
final class VirtualRun {

	static final long MAX_HOLD = 3_600_000;

	static final FailedCall REFUSED = failure(Verdict.unavailable(), false);

	private static final TopicPartition PARTITION = SimulatedConsumer.PARTITION;

	private static final int POLL = 500;

	final Outage outage = new Outage(3, MAX_HOLD);

	final Settlement settlement;

	/** The offsets that have succeeded, in that order. */
	final List<Long> handled = new ArrayList<>();

	/** The offsets that have spent an attempt. */
	final List<Long> forwarded = new ArrayList<>();

	private final SimulatedTicker ticker = new SimulatedTicker();

	private final long start = this.ticker.now;

	private final int records;

	/** Gives an offset's failure, or {@code null} for a success. */
	LongFunction<FailedCall> listener;

	int recordBytes = 100;

	/** The records from this offset on share no key with the earlier ones. */
	long secondTenantFrom = Long.MAX_VALUE;

	int calls;

	int failures;

	long fetched;

	VirtualRun(int records) {
		this(records, false, CallMode.Batching.NONE);
	}

	VirtualRun(int records, boolean ordered, CallMode.Batching batching) {
		this(records, batching, (outage) -> new SimulatedAttempt(1, 1, 0, ordered, outage, RateLimit.NONE));
	}

	VirtualRun(int records, CallMode.Batching batching, Function<Outage, Attempt> topic) {
		SimulatedJournal journal = new SimulatedJournal();
		this.records = records;
		this.ticker.wallOffset = SimulatedAttempt.WALL_OFFSET;
		this.settlement = new Settlement(new MemoryBudget(), this.ticker, new CallMode(POLL, 1, batching),
				(attempt) -> journal, (delivery) -> {
				});
		this.settlement.assignment().assign(PARTITION, topic.apply(this.outage));
		this.settlement.assignment().restore(PARTITION, null, StoredPosition.at(0), null, this.ticker.now);
	}

	static FailedCall failure(Verdict verdict, boolean timedOut) {
		return new FailedCall(new ConnectException(), verdict, timedOut, Runnable::run);
	}

	long elapsed() {
		return this.ticker.now - this.start;
	}

	void spend(long millis) {
		this.ticker.now += millis;
	}

	void runTo(long elapsed) {
		while (elapsed() < elapsed) {
			step(this.start + elapsed);
		}
	}

	/**
	 * Run until something holds, and return the time since the start.
	 */
	long runUntil(BooleanSupplier condition) {
		while (!condition.getAsBoolean()) {
			Simulation.check(elapsed() < 2 * MAX_HOLD, () -> "Only " + this.handled.size() + " were handled");
			step(this.ticker.now + MAX_HOLD);
		}
		return elapsed();
	}

	long runUntilHandled(int count) {
		return runUntil(() -> this.handled.size() >= count);
	}

	private void step(long latest) {
		long now = this.ticker.now;
		this.settlement.advance(now);
		boolean read = !this.settlement.workload(now).busy() && read(now);
		List<Delivery> offered = this.settlement.offer(now);
		this.settlement.admit(offered, Collections.nCopies(offered.size(), new ConsumerRecord<>("", 0, 0, null, null)));
		List<Delivery> call = this.settlement.start(POLL, now);
		if (!call.isEmpty()) {
			call(call);
		}
		else {
			Workload workload = this.settlement.workload(now);
			this.ticker.now = Math.max(now + 1, (read || workload.runnable()) ? 0 : Math.min(latest, workload.until()));
		}
	}

	private boolean read(long now) {
		this.settlement.makeRoom(now);
		Long wanted = this.settlement.retention().wanted(Map.of()).get(PARTITION);
		long from = (wanted != null) ? wanted : this.fetched;
		long to = Math.min(this.records, from + Math.min(POLL, 1_000_000 / this.recordBytes));
		if (wanted != null) {
			this.settlement.retention().refill(PARTITION, records(from, to), from, to);
			return true;
		}
		if (from == to || !this.settlement.intake(now).closed().isEmpty()) {
			return false;
		}
		this.settlement.assignment()
			.register(PARTITION, records(from, to), new OffsetAndMetadata(to), now, new ArrayList<>());
		this.fetched = to;
		return true;
	}

	private List<ConsumerRecord<ByteBuffer, ByteBuffer>> records(long from, long to) {
		return LongStream.range(from, to)
			.mapToObj((offset) -> new SimulatedTopic.Order(PARTITION, offset, SimulatedTopic.Kind.HEALTHY,
					((offset < this.secondTenantFrom) ? 1 : 101) + (int) (offset % 100), this.recordBytes, 0)
				.toRecord())
			.toList();
	}

	private void call(List<Delivery> call) {
		this.calls++;
		spend(1);
		FailedCall failure = call.stream()
			.map((delivery) -> this.listener.apply(delivery.offset))
			.filter(Objects::nonNull)
			.findFirst()
			.orElse(null);
		if (failure == null) {
			call.forEach((delivery) -> this.handled.add(delivery.offset));
			this.settlement.succeeded(call, true, this.ticker.now);
			return;
		}
		this.failures++;
		this.settlement.failed(call, (call.size() == 1) ? 0 : -1, failure, this.ticker.now);
		Delivery failed = this.settlement.takeFailed();
		if (failed != null) {
			this.forwarded.add(failed.offset);
			this.settlement.forwarded(failed);
		}
	}

}
