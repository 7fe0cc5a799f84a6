package io.github.asyncapikafka.internal.settle;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.asyncapikafka.internal.settle.CallMode.Batching;
import io.github.asyncapikafka.retry.Verdict;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class ReturnedCallsTests {

	private static final int INTERVAL = 100;

	private static final int MEGABYTE = 1024 * 1024;

	private static final FailedCall FAILURE = SimulatedListener.failure(Verdict.deadLetter(), false);

	private SimulatedConsumer consumer;

	private ReturnedCalls calls;

	private long now;

	@Test
	void transactionIsDueAfterItsIntervalOrWhenItIsFull() {
		share(Batching.NONE, false, 3).fetch(3);
		AtomicInteger wakeUps = new AtomicInteger();
		this.calls.whenDueSooner(wakeUps::incrementAndGet);
		assertThat(this.calls.dueAt()).isEqualTo(Long.MAX_VALUE);
		succeed(2, 0);
		assertThat(this.calls.dueAt()).isEqualTo(this.now + INTERVAL);
		assertThat(wakeUps).hasValue(1);
		succeed(1, 0);
		assertThat(this.calls.dueAt()).isEqualTo(this.now);
		assertThat(wakeUps).hasValue(2);
	}

	@Test
	void noCallBeginsWhileTwoTransactionsAreFullOfRecords() {
		List<Delivery> records = share(Batching.NONE, false, 2).fetch(5);
		succeed(4, 0);
		assertThat(this.consumer.start()).isNull();
		assertThat(commit()).isEqualTo(records.subList(0, 2));
		assertThat(this.consumer.start()).isSameAs(records.get(4));
	}

	@Test
	void noCallBeginsWhileTwoTransactionsAreFullOfBytes() {
		List<Delivery> records = share(Batching.NONE, false, 100).fetch(5);
		succeed(4, 8 * MEGABYTE);
		assertThat(this.calls.dueAt()).isEqualTo(this.now);
		assertThat(this.consumer.start()).isNull();
		assertThat(commit()).isEqualTo(records.subList(0, 2));
		assertThat(this.consumer.start()).isSameAs(records.get(4));
	}

	@Test
	void hurryHoldsOnlyForTheCallsThatHaveReturned() {
		share(Batching.NONE, false, 10).fetch(2);
		this.calls.hurry();
		succeed(1, 0);
		assertThat(this.calls.dueAt()).isEqualTo(this.now + INTERVAL);
		this.calls.hurry();
		assertThat(this.calls.dueAt()).isEqualTo(this.now);
		commit();
		succeed(1, 0);
		assertThat(this.calls.dueAt()).isEqualTo(this.now + INTERVAL);
	}

	@Test
	void suspectIsCommittedAloneAndInItsTurn() {
		List<Delivery> records = share(Batching.NONE, false, 10).fetch(4);
		succeed(4, 0);
		ReturnedCall suspect = this.calls.next(10, null).get(2);
		assertThat(commit(suspect)).isEqualTo(records.subList(0, 2));
		assertThat(commit(suspect)).isEqualTo(records.subList(2, 3));
	}

	@Test
	void refusalUndoesNoOtherCallWithoutKeyOrder() {
		List<Delivery> records = share(Batching.NONE, false, 10).fetch("aab");
		succeed(3, 0);
		this.calls.refused(FAILURE, this.now);
		assertThat(records).extracting(Delivery::state)
			.containsExactly(State.FORWARDING, State.UNCOMMITTED, State.UNCOMMITTED);
	}

	@Test
	void refusalInKeyOrderRunsTheLaterCallsOfItsKeyAgain() {
		List<Delivery> records = share(Batching.NONE, true, 10).fetch("abaa");
		succeed(3, 0);
		List<Delivery> outOfTurn = this.consumer.start(1);
		this.calls.refused(FAILURE, this.now);
		this.consumer.settlement.forwarded(this.consumer.settlement.takeFailed());
		assertThat(this.consumer.start()).as("while a call has the key").isNull();
		this.calls.add(outOfTurn, () -> 0, true, this.now);
		succeed(2, 0);
		assertThat(records.get(0).state()).isEqualTo(State.FORWARDED);
		assertThat(commit()).isEqualTo(records.subList(1, 4));
	}

	@Test
	void failureInKeyOrderWaitsForTheEarlierCallsOfItsKeyAndHurriesThem() {
		List<Delivery> records = share(Batching.NONE, true, 10).fetch("aab");
		succeed(1, 0);
		this.consumer.settlement.failed(this.consumer.start(), FAILURE, this.now);
		this.consumer.settlement.failed(this.consumer.start(), FAILURE, this.now);
		assertThat(records).extracting(Delivery::state)
			.containsExactly(State.UNCOMMITTED, State.PENDING, State.FORWARDING);
		assertThat(this.calls.dueAt()).isEqualTo(this.now);
		commit();
		this.consumer.settlement.advance(this.now);
		assertThat(records.get(1).state()).isEqualTo(State.FORWARDING);
	}

	@Test
	void refusedBatchRunsAgainInHalvesWithTheBatchesThatFollowItsKeys() {
		List<Delivery> records = share(Batching.BY_OPERATION, true, 10).fetch("abbccdef");
		for (int batch = 0; batch < 4; batch++) {
			this.calls.add(this.consumer.start(2), () -> 0, true, this.now);
		}
		this.calls.refused(FAILURE, this.now);
		assertThat(commit()).isEqualTo(records.subList(6, 8));
		assertThat(this.consumer.start(10)).isEqualTo(records.subList(0, 1));
	}

	@Test
	void undoneBatchWaitsForACallOfItsKeyThatHasTimedOut() {
		List<Delivery> records = share(Batching.BY_OPERATION, true, 10).fetch("aaa");
		this.calls.add(this.consumer.start(2), () -> 0, true, this.now);
		List<Delivery> overdue = this.consumer.start(1);
		this.consumer.settlement.overdue(overdue, FAILURE, this.now);
		this.calls.refused(FAILURE, this.now);
		assertThat(this.consumer.start(10)).isEmpty();
		this.calls.add(overdue, () -> 0, true, this.now);
		assertThat(this.consumer.start(10)).isEqualTo(records.subList(0, 1));
	}

	@Test
	void callsOfALostPartitionAreForgotten() {
		share(Batching.NONE, false, 10).fetch(2);
		succeed(2, 0);
		List<ReturnedCall> next = this.calls.next(10, null);
		this.consumer.settlement.assignment().revoke(SimulatedConsumer.PARTITION);
		assertThat(this.calls.areWhole(next)).isFalse();
		assertThat(this.calls.next(10, null)).isEmpty();
		assertThat(this.calls.dueAt()).isEqualTo(Long.MAX_VALUE);
	}

	@Test
	void healthyTransactionsDoNotLetThePositionOutgrowItsCommit() {
		Checkpoints checkpoints = new Checkpoints(share(Batching.NONE, true, 10).settlement, (topic) -> "", 500);
		for (int transaction = 0; transaction < 300; transaction++) {
			this.consumer.fetch(1);
			succeed(1, 0);
			commit();
		}
		this.consumer.fetch(200);
		for (Delivery next = this.consumer.start(); next != null; next = this.consumer.start()) {
			this.consumer.settlement.failed(next, SimulatedListener.failure(Verdict.retry(), false), this.now);
			this.consumer.settlement.forwarded(next);
		}
		assertThat(checkpoints.storeAll(this.now).get(SimulatedConsumer.PARTITION)).as("without the journal")
			.isCompleted();
	}

	private SimulatedConsumer share(Batching batching, boolean ordered, int mostRecords) {
		this.consumer = new SimulatedConsumer(
				new CallMode(10, 1, batching, new CallMode.Sharing(INTERVAL, mostRecords)), ordered);
		this.calls = this.consumer.settlement.returned();
		this.now = this.consumer.ticker.now;
		return this.consumer;
	}

	private void succeed(int count, long bytes) {
		for (int call = 0; call < count; call++) {
			this.calls.add(List.of(this.consumer.start()), () -> bytes, true, this.now);
		}
	}

	private List<Delivery> commit() {
		return commit(null);
	}

	private List<Delivery> commit(ReturnedCall suspect) {
		List<ReturnedCall> next = this.calls.next(Integer.MAX_VALUE, suspect);
		this.calls.committed(next);
		return next.stream().flatMap((call) -> call.records().stream()).toList();
	}

}
