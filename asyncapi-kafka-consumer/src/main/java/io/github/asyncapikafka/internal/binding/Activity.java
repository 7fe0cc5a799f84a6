package io.github.asyncapikafka.internal.binding;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.container.BoundContainer;
import io.github.asyncapikafka.internal.container.ConsumerStatus;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.settle.Assignment;
import io.github.asyncapikafka.internal.settle.Controls;
import io.github.asyncapikafka.internal.settle.Retries;
import io.github.asyncapikafka.internal.settle.State;
import io.github.asyncapikafka.topology.Operation;

/**
 * What the listeners of one operation are doing on this instance. No method blocks.
 *
 * @param operation the operation
 * @param containers the containers of its listeners
 * @param forwarder sends its failed records
 * @param controls what operators have asked of it
 */
public record Activity(Operation operation, List<BoundContainer> containers, Forwarder forwarder, Controls controls) {

	/**
	 * Return whether a listener serves the operation here, and does not run.
	 * @return whether one is stopped
	 */
	public boolean isStopped() {
		return this.containers.stream().anyMatch((container) -> !container.isConsuming());
	}

	public boolean isServed() {
		return !this.containers.isEmpty();
	}

	public boolean isPaused() {
		return this.controls.pausedBy() != null || this.containers.stream().anyMatch(BoundContainer::isPauseRequested);
	}

	public Optional<String> stall() {
		return this.containers.stream()
			.flatMap(BoundContainer::stalls)
			.findFirst()
			.or(() -> Optional.ofNullable(this.controls.isUnknown() ? this.controls.problem() : null));
	}

	public Optional<String> forwardingProblem() {
		return Stream
			.concat(this.forwarder.problems(Objects.requireNonNull(this.operation.chain()).topics()::contains).stream(),
					consumers().flatMap(ConsumerStatus::forwardingProblems))
			.findFirst();
	}

	/**
	 * Count the main topic's records that are in a state.
	 * @param state the state
	 * @return the count
	 */
	public int count(State state) {
		return consumers().map(ConsumerStatus::settlement)
			.mapToInt((settlement) -> settlement.count(this.operation.topic(), state))
			.sum();
	}

	public Retries retries(String retryTopic) {
		return consumers().map(ConsumerStatus::settlement)
			.map((settlement) -> settlement
				.retries((any) -> any instanceof OperationAttempt attempt && attempt.topic().equals(retryTopic)))
			.reduce(Retries.NONE, Retries::and);
	}

	/**
	 * Return this instance's members of the operation's groups.
	 * @param atRest whether to leave out those with a call of the operation in progress
	 * @return their ids, sorted
	 */
	public List<String> members(boolean atRest) {
		Stream<String> listening = consumers()
			.filter((consumer) -> !atRest || !isCalling(consumer.settlement().assignment()))
			.flatMap((consumer) -> Stream.ofNullable(consumer.loop().memberId()));
		return Stream.concat(listening, this.containers.stream().flatMap(BoundContainer::dltMembers)).sorted().toList();
	}

	private boolean isCalling(Assignment assignment) {
		return assignment.hasInFlight(assignment.assigned(), (delivery) -> delivery.state().isInCall()
				&& OperationAttempt.of(delivery).operation().id().equals(this.operation.id()));
	}

	private Stream<ConsumerStatus> consumers() {
		return this.containers.stream().flatMap(BoundContainer::consumers);
	}

}
