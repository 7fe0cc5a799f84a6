package io.github.asyncapikafka.internal.settle;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * Carries out operators' {@link Directive directives} in one {@link Ledger}, on the
 * records that it has and on those that it reads later. To run a record now only ends its
 * wait, so it passes its key, the breaker and the rate limit as any other does.
 */
final class Interventions {

	private final Map<Directive, Work> work = new LinkedHashMap<>();

	private final Ledger ledger;

	/** The directives that the ledger's records have been compared with. */
	private volatile List<Directive> seen = List.of();

	/** The id of the ledger's topic, or nothing while none is known. */
	private String topicId = "";

	Interventions(Ledger ledger) {
		this.ledger = ledger;
	}

	/** Return whether a directive may name a record that it has yet to be applied to. */
	boolean isBehind() {
		List<Directive> standing = this.ledger.outage.controls.directives();
		return standing != this.seen && !standing.isEmpty();
	}

	/** Take on new directives, and go on with the others. */
	void advance(long now) {
		List<Directive> standing = this.ledger.outage.controls.directives();
		boolean identified = !standing.isEmpty() && learnTopicId();
		if (standing != this.seen || identified) {
			this.work.keySet().retainAll(standing);
			standing.forEach((directive) -> begin(directive, now));
			this.seen = standing;
		}
		if (!this.work.isEmpty()) {
			this.work.values().removeIf((each) -> each.review(now));
		}
		this.ledger.surrender.advance(now);
	}

	/** Return whether the topic's id has only now become known. */
	private boolean learnTopicId() {
		if (!this.topicId.isEmpty()) {
			return false;
		}
		this.topicId = this.ledger.all.topicIds.apply(this.ledger.partition.topic());
		return !this.topicId.isEmpty();
	}

	/**
	 * Take on a directive, unless it names another topic's offsets. A partition that
	 * keeps its offset order takes none, though an instance with a newer document may
	 * write one.
	 */
	private void begin(Directive directive, long now) {
		Directive.Targets targets = directive.in(this.ledger.partition);
		if (targets != null && targets.areIn(this.topicId) && !this.ledger.attempt.sharesGroups()
				&& !this.work.containsKey(directive)) {
			Work work = new Work(directive, targets);
			this.work.put(directive, work);
			this.ledger.registrar.wakeAt = 0;
			List.copyOf(this.ledger.entries).forEach((delivery) -> work.meet(delivery, now));
		}
	}

	void registered(Delivery delivery, long now) {
		if (!this.work.isEmpty()) {
			this.work.values().forEach((each) -> each.meet(delivery, now));
		}
	}

	/**
	 * Return whether a retry that is not due soon must be read for a directive's sake.
	 */
	boolean needs(long offset) {
		return this.work.values()
			.stream()
			.anyMatch((each) -> each.targets.indexOf(offset) >= 0
					|| (offset < each.targets.last() && this.ledger.account.mayLetMoreWait()));
	}

	/** Return whether an earlier record of a key is to be given up once its call ends. */
	boolean awaitsEarlier(Delivery delivery) {
		return this.work.values()
			.stream()
			.flatMap((each) -> each.busy.stream())
			.anyMatch((busy) -> busy.offset < delivery.offset && busy.queue != null && busy.queue == delivery.queue);
	}

	/** Return the offset before which every record has been read, or was finished. */
	private long readTo() {
		OffsetAndMetadata next = (this.ledger.next != null) ? this.ledger.next : this.ledger.checkpoint.committed;
		return (next != null && next != Checkpoint.UNKNOWN) ? next.offset() : 0;
	}

	/** One directive in this ledger. */
	private final class Work {

		/**
		 * The records that are to be given up, and are on their way to a call or in one.
		 */
		private final List<Delivery> busy = new ArrayList<>();

		/** The records that were taken, and have yet to begin or to reach the DLQ. */
		private final Deque<Taken> taken = new ArrayDeque<>();

		private final Directive directive;

		private final Directive.Targets targets;

		Work(Directive directive, Directive.Targets targets) {
			this.directive = directive;
			this.targets = targets;
		}

		void meet(Delivery delivery, long now) {
			int index = this.targets.indexOf(delivery.offset);
			if (index < 0 || isLeaving(delivery)) {
				return;
			}
			if (this.directive.givenUpBy == null) {
				runNow(delivery, this.targets.stages()[index], now);
			}
			else if (delivery.state.mayBecome(State.GIVEN_UP)) {
				this.taken.add(new Taken(delivery, now));
				delivery.givenUp = this.directive;
				delivery.become(State.GIVEN_UP);
			}
			else {
				this.busy.add(delivery);
			}
		}

		private static boolean isLeaving(Delivery delivery) {
			return switch (delivery.state) {
				case HANDLED, FORWARDED, RELEASED, UNACKNOWLEDGED, FORWARDING, REMOVED, GIVEN_UP -> true;
				default -> false;
			};
		}

		private void runNow(Delivery delivery, int stage, long now) {
			State state = delivery.state;
			this.directive.taken.addAndGet((state != State.BEHIND) ? 1 : 0);
			if ((state != State.PARKED && state != State.DELAYED && state != State.HELD)
					|| Directive.stage(delivery.hasTrace() ? delivery.attempt.number() : 1,
							(delivery.hold != null) ? delivery.hold.failures() : 0) > stage) {
				return;
			}
			this.taken.add(new Taken(delivery, now));
			if (state == State.PARKED) {
				delivery.ledger.order.resume(delivery);
			}
			else {
				delivery.become((delivery.wire != null) ? State.WAITING : State.REFETCHING);
			}
			// The queue that it has just left is sorted by this
			delivery.due = Math.min(delivery.due, now);
		}

		/** Go on, and return whether nothing is left to do. */
		boolean review(long now) {
			List<Delivery> again = List.copyOf(this.busy);
			this.busy.clear();
			again.forEach((delivery) -> meet(delivery, now));
			while (!this.taken.isEmpty() && this.taken.getFirst().isThrough()) {
				this.taken.removeFirst();
			}
			boolean finished = this.busy.isEmpty() && this.taken.isEmpty() && readTo() > this.targets.last();
			if (finished) {
				this.directive.finished.add(Interventions.this.ledger.partition);
			}
			return finished;
		}

	}

	private record Taken(Delivery delivery, long time) {

		boolean isThrough() {
			return this.delivery.state.isDone() || this.delivery.state == State.RELEASED
					|| (this.delivery.givenUp == null && this.delivery.since >= this.time);
		}

	}

}
