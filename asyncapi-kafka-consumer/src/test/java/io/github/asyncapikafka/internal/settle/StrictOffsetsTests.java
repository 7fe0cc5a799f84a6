package io.github.asyncapikafka.internal.settle;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * How records wait for a dependency in groups that {@code @RetryableTopic} may share.
 */
class StrictOffsetsTests {

	@Test
	void mainRecordMovesOnToWaitAndHoldsNoOtherUp() {
		VirtualRun run = run(100, 1);
		run.listener = (offset) -> (offset % 10 == 0) ? VirtualRun.REFUSED : null;
		assertThat(run.runUntilHandled(90)).isLessThan(1000);
		assertThat(run.handled).isSorted();
		assertThat(run.forwarded).hasSize(10);
	}

	@Test
	void breakerStillPacesTheMainTopic() {
		VirtualRun run = run(5000, 1);
		run.listener = (offset) -> VirtualRun.REFUSED;
		run.runTo(20_000);
		assertThat(run.forwarded).isSorted().hasSizeBetween(3, 100);
	}

	@Test
	void retryWaitsAheadOfTheOthersAndSpendsNoAttempt() {
		VirtualRun run = run(100, 2);
		run.listener = (offset) -> (offset == 10 && run.elapsed() < 600_000) ? VirtualRun.REFUSED : null;
		assertThat(run.runUntilHandled(100)).isBetween(600_000L, 610_000L);
		assertThat(run.handled).isSorted().doesNotHaveDuplicates();
		assertThat(run.forwarded).isEmpty();
	}

	@Test
	void retriesThatWereDueThroughoutAWaitDoNotWaitAgain() {
		VirtualRun run = run(100, 2);
		run.listener = (offset) -> (offset % 10 == 0) ? VirtualRun.REFUSED : null;
		assertThat(run.runUntilHandled(90)).isBetween(VirtualRun.MAX_HOLD, VirtualRun.MAX_HOLD + 10_000);
		assertThat(run.forwarded).hasSize(10);
	}

	private static VirtualRun run(int records, int attempt) {
		return new VirtualRun(records, CallMode.Batching.NONE,
				(outage) -> new SimulatedAttempt(attempt, 3, attempt - 1, false, true, outage, RateLimit.NONE));
	}

}
