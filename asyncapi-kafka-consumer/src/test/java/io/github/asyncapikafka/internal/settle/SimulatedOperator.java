package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

import io.github.asyncapikafka.internal.settle.SimulatedTopic.Order;

/**
 * Plays an operator and the journal: it pauses the simulated operation, and picks waiting
 * records to run now or to give up. Its requests outlast crashes, and their topic. In
 * offset order they must take nothing.
 */
final class SimulatedOperator {

	private final List<Directive> directives = new ArrayList<>();

	private final Map<Delivery, Directive> named = new IdentityHashMap<>();

	/** It is apart from the schedule's, so that it changes no other choice. */
	private final Random random;

	private final SimulatedTopic topic;

	private Controls controls = new Controls();

	private boolean paused;

	SimulatedOperator(SimulatedTopic topic, long seed) {
		this.topic = topic;
		this.random = new Random(~seed);
	}

	/** Return the controls of an instance that has just started. */
	Controls start() {
		this.controls = new Controls();
		publish();
		return this.controls;
	}

	/** Do something now and then. */
	void act(Settlement consumer) {
		int kind = this.random.nextInt(80);
		if (kind < 4) {
			this.paused = kind == 0;
		}
		else if (kind < 7) {
			consumer.ledgers.all().forEach((ledger) -> direct(ledger, kind == 4));
		}
		this.directives.removeIf((directive) -> directive.finished.containsAll(directive.partitions()));
		publish();
	}

	private void direct(Ledger ledger, boolean givesUp) {
		List<Delivery> chosen = ledger.entries.stream()
			.filter((each) -> each.state.isSetAside() && this.random.nextInt(3) == 0)
			.toList();
		if (!chosen.isEmpty()) {
			Directive directive = new Directive(givesUp ? "alice" : null,
					Map.of(ledger.partition,
							new Directive.Targets(this.topic.id(),
									chosen.stream().mapToLong(Delivery::offset).toArray(),
									chosen.stream().mapToInt((each) -> Integer.MAX_VALUE).toArray())));
			this.directives.add(directive);
			for (Delivery each : ledger.attempt.sharesGroups() ? List.<Delivery>of() : chosen) {
				Order order = this.topic.order(each);
				order.givenUp |= givesUp;
				order.hurried |= !givesUp;
				this.named.compute(each, (same, earlier) -> givesUp ? directive : earlier);
			}
		}
	}

	void resume() {
		this.paused = false;
		publish();
	}

	private void publish() {
		this.controls.set(this.paused ? "Paused" : null, List.of(), List.copyOf(this.directives));
	}

	void runs(Delivery delivery, Order order) {
		Simulation.check(!this.paused, () -> order + " ran in an operator's pause");
		Simulation.check(!this.named.containsKey(delivery), () -> order + " ran after it was given up");
	}

}
