package io.github.asyncapikafka.internal.settle;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

import io.github.asyncapikafka.retry.Verdict;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What unavailable records cost in calls and in virtual time.
 */
class PacingTests {

	@ParameterizedTest
	@CsvSource({ "1, false, NONE", "5, false, NONE", "5000, false, NONE", "5000, true, NONE", "5, false, BY_OPERATION",
			"5000, false, BY_OPERATION" })
	void totalOutageCostsFewCallsAndEndsSoon(int records, boolean ordered, CallMode.Batching batching) {
		for (long length : new long[] { 20_000, 21_700, 23_400, 600_000 }) {
			VirtualRun run = new VirtualRun(records, ordered, batching);
			run.listener = (offset) -> (run.elapsed() < length) ? VirtualRun.REFUSED : null;
			run.runTo(20_000);
			assertThat(run.calls).isLessThan(100);
			assertThat(run.outage.status().outage()).isTrue();
			assertThat(run.runUntilHandled(1) - length).isLessThan(6000);
			assertThat(run.runUntilHandled(records) - length).isLessThan(6000 + records);
			assertThat(run.handled).doesNotHaveDuplicates();
			assertThat(run.forwarded).isEmpty();
		}
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void othersKeepHalfTheirRateWhileHalfTheRecordsWait(boolean atRandom) {
		int records = 40_000;
		Random random = new Random(1);
		List<Boolean> waits = IntStream.range(0, records)
			.mapToObj((i) -> atRandom ? random.nextBoolean() : i % 2 == 0)
			.toList();
		int others = (int) waits.stream().filter((each) -> !each).count();
		VirtualRun run = new VirtualRun(records);
		run.listener = (offset) -> waits.get((int) offset) ? VirtualRun.REFUSED : null;
		// With nothing unavailable, each record takes a millisecond
		assertThat(run.runUntilHandled(others)).isLessThan(2L * records);
		long back = run.elapsed();
		run.listener = (offset) -> null;
		assertThat(run.runUntilHandled(others + 1) - back).isLessThan(6000);
		assertThat(run.runUntilHandled(records) - back).isLessThan(6000 + records - others);
		assertThat(run.forwarded).isEmpty();
	}

	@Test
	void recordThatTimesOutCostsTheOthersLittleUntilItHasWaitedOut() {
		VirtualRun run = new VirtualRun(50_000);
		run.listener = (offset) -> {
			run.spend((offset == 0) ? 30_000 : 99);
			return (offset == 0) ? VirtualRun.failure(Verdict.unavailable(), true) : null;
		};
		long elapsed = run.runUntil(() -> !run.forwarded.isEmpty());
		assertThat(elapsed).isBetween(VirtualRun.MAX_HOLD, VirtualRun.MAX_HOLD + 12 * 30_000);
		assertThat(run.forwarded).containsExactly(0L);
		assertThat(run.handled.size() * 100.0 / elapsed).isGreaterThan(0.9);
	}

	@ParameterizedTest
	@CsvSource({ "1, false", "20, false", "1, true", "20, true" })
	void throttlingApiIsUsedAlmostInFullAndIsNoOutage(int callMillis, boolean ordered) {
		VirtualRun run = new VirtualRun(1000, ordered, CallMode.Batching.NONE);
		AtomicLong second = new AtomicLong();
		AtomicLong served = new AtomicLong();
		run.listener = (offset) -> {
			run.spend(callMillis - 1);
			if (second.getAndSet(run.elapsed() / 1000) != run.elapsed() / 1000) {
				served.set(0);
			}
			return (served.incrementAndGet() <= 10) ? null
					: VirtualRun.failure(Verdict.unavailableFor(Duration.ofSeconds(1)), false);
		};
		assertThat(run.runUntilHandled(1000)).isLessThan(125_000);
		assertThat(run.failures).isLessThan(500);
		assertThat(run.forwarded).isEmpty();
		List<Outage.Change.Kind> changes = new ArrayList<>();
		run.outage.report((change) -> changes.add(change.kind()));
		assertThat(changes).containsOnly(Outage.Change.Kind.WAITING);
	}

	@ParameterizedTest
	@CsvSource({ "6000, 10000", "60000, 1000", "150000, 100" })
	void recordsBehindADeadTenantRunSoon(int dead, int bytes) {
		VirtualRun run = new VirtualRun(dead + 400);
		run.recordBytes = bytes;
		run.secondTenantFrom = dead;
		run.listener = (offset) -> (offset < dead) ? VirtualRun.REFUSED : null;
		assertThat(run.runUntilHandled(400)).isLessThan(15_000);
		assertThat(run.forwarded).isEmpty();
	}

	@Test
	void stormOfBadRecordsIsNotPacedByAnOutage() {
		VirtualRun run = new VirtualRun(3003);
		run.listener = (offset) -> (offset < 3) ? VirtualRun.REFUSED : VirtualRun.failure(Verdict.retry(), false);
		assertThat(run.runUntil(() -> run.forwarded.size() == 3000)).isLessThan(3100);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void partitionPausesPastTheLimitAndSaysSo(boolean total) {
		VirtualRun run = new VirtualRun(400_000);
		FailedCall tomorrow = VirtualRun.failure(Verdict.unavailableFor(Duration.ofDays(1)), false);
		run.listener = (offset) -> (total || offset % 3 > 0) ? tomorrow : null;
		run.runUntil(() -> !run.settlement.full().isEmpty());
		run.runTo(run.elapsed() + 2000);
		assertThat(run.settlement.full()).containsExactly(SimulatedConsumer.PARTITION);
		assertThat(run.fetched - run.handled.size()).isBetween(150_000L, 250_000L);
		assertThat(run.forwarded).isEmpty();
	}

}
