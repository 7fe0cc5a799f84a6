package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

import io.github.asyncapikafka.retry.Verdict;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class BatchesInKeyOrderTests {

	private static final int POLL = 10;

	private final SimulatedConsumer consumer = new SimulatedConsumer(
			new CallMode(POLL, 1, CallMode.Batching.BY_OPERATION), true);

	private final Settlement settlement = this.consumer.settlement;

	private final SimulatedTicker ticker = this.consumer.ticker;

	@Test
	void batchHasAllRecordsOfItsKeys() {
		List<Delivery> records = this.consumer.fetch("abaab");
		assertThat(this.consumer.start(POLL)).isEqualTo(records);
	}

	@Test
	void failedRecordHoldsOnlyItsKeyAndIsRetriedWithoutItsFollowers() {
		List<Delivery> records = this.consumer.fetch("ababa");
		fail(this.consumer.start(POLL), 0);
		assertThat(runAll((any) -> false)).containsExactly(1L, 3L);
		this.ticker.now += 1000;
		assertThat(this.consumer.start(POLL)).containsExactly(records.get(0));
		this.settlement.succeeded(records.subList(0, 1), true, this.ticker.now);
		assertThat(this.consumer.start(POLL)).containsExactly(records.get(2), records.get(4));
	}

	@Test
	void namedRecordSpendsNoAttemptBeforeTheEarlierOnesOfItsKeyHaveSucceeded() {
		List<Delivery> records = this.consumer.fetch("aaa");
		fail(this.consumer.start(POLL), 1);
		assertThat(records).extracting(Delivery::state).containsOnly(State.WAITING);
		assertThat(runAll(records.get(1)::equals)).containsExactly(0L);
		assertThat(records.get(1).attempt().number()).isEqualTo(2);
	}

	@Test
	void halvingFindsAnUnnamedRecordAndRunsNothingBeyondItInItsKey() {
		List<Delivery> records = this.consumer.fetch("abababab");
		assertThat(runAll(records.get(2)::equals)).containsExactly(0L, 1L, 3L, 5L, 7L);
		assertThat(records.get(2).state()).isEqualTo(State.PARKED);
		this.ticker.now += 1000;
		assertThat(runAll((any) -> false)).containsExactly(2L, 4L, 6L);
	}

	/**
	 * Run batches while there are any, and return the offsets that have succeeded.
	 */
	private List<Long> runAll(Predicate<Delivery> bad) {
		List<Long> succeeded = new ArrayList<>();
		while (!isIdle()) {
			List<Delivery> batch = this.consumer.start(POLL);
			if (batch.stream().anyMatch(bad)) {
				fail(batch, (batch.size() == 1) ? 0 : -1);
			}
			else {
				this.settlement.succeeded(batch, true, this.ticker.now);
				batch.forEach((delivery) -> succeeded.add(delivery.offset()));
			}
		}
		return succeeded;
	}

	private boolean isIdle() {
		this.settlement.advance(this.ticker.now);
		return this.settlement.workload(this.ticker.now).idle();
	}

	private void fail(List<Delivery> batch, int index) {
		this.settlement.failed(batch, index, SimulatedListener.failure(Verdict.retry(), false), this.ticker.now);
		Delivery failed = this.settlement.takeFailed();
		if (failed != null) {
			this.settlement.forwarded(failed);
		}
	}

}
