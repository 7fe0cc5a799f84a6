package io.github.asyncapikafka.faults;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What the main topic removed while the application was stopped. None of it may go
 * unseen.
 *
 * @param missing the removed orders that were neither handled nor dead-lettered
 * @param partitions the partition of each of the fault's orders
 * @param calls the listener's calls until the stop
 * @param reportedBefore how many removed records the log had counted by then
 */
record Removal(Set<Integer> missing, Map<Integer, Integer> partitions, List<Journal.Call> calls, long reportedBefore) {

	/**
	 * The log counts exactly the missing orders. None of them had failed, since a failed
	 * one has a copy to go on from.
	 */
	void assertLossIsReported(FaultRun run) {
		assertThat(this.calls).as("failures of orders that were then lost")
			.noneMatch((call) -> call.result() == Journal.Result.FAILED && this.missing.contains(call.number()));
		assertReported(run, this.missing.size());
	}

	/**
	 * The log counts the missing orders that a later one had passed. The others may not
	 * have been read yet, and no consumer learns of such records.
	 */
	void assertSupersededOrdersAreReported(FaultRun run) {
		Map<Integer, Integer> furthest = this.calls.stream()
			.filter((call) -> call.succeeded() && this.partitions.containsKey(call.number()))
			.collect(Collectors.toMap((call) -> this.partitions.get(call.number()), Journal.Call::number, Math::max));
		assertReported(run,
				this.missing.stream()
					.filter((number) -> number < furthest.getOrDefault(this.partitions.get(number), 0))
					.count());
	}

	private void assertReported(FaultRun run, long least) {
		System.out.println(
				"%d removed orders never ran, of which the log must count %d".formatted(this.missing.size(), least));
		run.patiently()
			.untilAsserted(() -> assertThat(run.application.reportedRemovals() - this.reportedBefore)
				.as("removed orders that the log counts")
				.isBetween(least, (long) this.missing.size()));
	}

}
