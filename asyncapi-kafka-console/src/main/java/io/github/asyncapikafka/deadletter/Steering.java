package io.github.asyncapikafka.deadletter;

import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.internal.steering.SteeringRuntime;
import org.jspecify.annotations.Nullable;

/**
 * Pauses and throttles an operation on all of its instances, and finds and moves its
 * waiting records. Methods ask the cluster, and throw a {@link DeadLetterException} when
 * they cannot do their job.
 *
 * @since 0.3.0
 * @see DeadLetters#steering()
 */
public final class Steering {

	private final SteeringRuntime runtime;

	private final Masking masking;

	Steering(SteeringRuntime runtime, Masking masking) {
		this.runtime = runtime;
		this.masking = masking;
	}

	/**
	 * Write a request to the journal, and wait until every member of the operation's
	 * groups has confirmed it: for 5 s at most, or 10 s if it takes records.
	 * @param operation the operation's id
	 * @param request what to do
	 * @return the action, which goes on for those that have not confirmed it
	 */
	public SteeringAction perform(String operation, SteeringRequest request) {
		return this.runtime.with(operation, (requests) -> requests.perform(request, this.masking));
	}

	/**
	 * Find the waiting records that a request would take, and change nothing.
	 * @param operation the operation's id
	 * @param request a {@code retry-now} or a {@code give-up}
	 * @return their count, and the token that selects exactly them
	 */
	public Preview dryRun(String operation, SteeringRequest request) {
		return this.runtime.with(operation, (requests) -> requests.dryRun(request, this.masking));
	}

	/**
	 * List the records that wait on any instance, oldest first. A page ends early at
	 * 1,000 records or at 4 MiB.
	 * @param operation the operation's id
	 * @param selection the records
	 * @param limit the most records to return
	 * @param after {@link WaitingPage#next()} of the page before, or {@code null}
	 * @return the page
	 */
	public WaitingPage waiting(String operation, Selection selection, int limit, @Nullable String after) {
		DeadLetterException.checkLimit(limit);
		return this.runtime.with(operation, (requests) -> requests.list(selection, this.masking, limit, after));
	}

	/**
	 * Read whether an operation is paused or throttled.
	 * @param operation the operation's id
	 * @return its state
	 */
	public SteeringState state(String operation) {
		return this.runtime.with(operation, (requests) -> requests.refreshed().state());
	}

	/**
	 * Return the states that this instance has read within the last second or so, without
	 * asking the cluster.
	 * @return the state of each operation with a DLQ, by its id
	 */
	public Map<String, SteeringState> states() {
		return this.runtime.states();
	}

	/**
	 * Return how an operation was steered, from any instance.
	 * @param operation the operation's id
	 * @return the actions that the journal has, newest first
	 */
	public List<SteeringAction> history(String operation) {
		return this.runtime.with(operation, (requests) -> requests.refreshed().history());
	}

}
