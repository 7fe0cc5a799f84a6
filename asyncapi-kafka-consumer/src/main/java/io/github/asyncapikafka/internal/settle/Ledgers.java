package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import io.github.asyncapikafka.internal.position.PositionJournal;
import io.github.asyncapikafka.internal.timing.Ticker;
import io.github.asyncapikafka.internal.wire.MemoryBudget;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The ledgers of the partitions that one consumer owns, and their memory accounts.
 */
final class Ledgers {

	final StateCounts totals = new StateCounts(null);

	private final Map<TopicPartition, Ledger> byPartition = new LinkedHashMap<>();

	/** Those of deleted topics. Their copies are still sent, but nothing is committed. */
	private final List<Ledger> orphans = new ArrayList<>();

	private final Map<String, MemoryBudget.Account> accounts = new HashMap<>();

	/** One for each operation. */
	final List<Prober> probers = new ArrayList<>();

	final MemoryBudget budget;

	final Ticker ticker;

	final java.util.function.Consumer<Delivery> onOutcome;

	final CallMode mode;

	final RunQueue runQueue;

	final Function<Attempt, PositionJournal> journals;

	/** The most bytes of a position that is not in the journal. */
	int positionRoom = Integer.MAX_VALUE;

	/** Gives a topic's id, or nothing if it has none or that is not known. */
	UnaryOperator<String> topicIds = (topic) -> "";

	private long serial;

	Ledgers(MemoryBudget budget, Ticker ticker, CallMode mode, RunQueue runQueue,
			Function<Attempt, PositionJournal> journals, java.util.function.Consumer<Delivery> onOutcome) {
		this.ticker = ticker;
		this.journals = journals;
		this.mode = mode;
		this.runQueue = runQueue;
		this.onOutcome = onOutcome;
		this.budget = budget;
	}

	long nextSerial() {
		return this.serial++;
	}

	Collection<Ledger> all() {
		return this.byPartition.values();
	}

	@Nullable Ledger find(TopicPartition partition) {
		return this.byPartition.get(partition);
	}

	Ledger get(TopicPartition partition) {
		return Objects.requireNonNull(find(partition));
	}

	Prober prober(Outage outage) {
		if (this.probers.stream().noneMatch((prober) -> prober.waitlist.outage == outage)) {
			this.probers.add(new Prober(outage, this.runQueue));
		}
		return this.probers.stream().filter((prober) -> prober.waitlist.outage == outage).findFirst().orElseThrow();
	}

	Ledger open(TopicPartition partition, Attempt attempt) {
		return this.byPartition.computeIfAbsent(partition, (key) -> {
			Ledger ledger = new Ledger(partition, attempt,
					this.accounts.computeIfAbsent(partition.topic(), (topic) -> this.budget.open()), this);
			ledger.prober.waitlist.ledgers.add(ledger);
			ledger.rateLimit.own(ledger, 1);
			return ledger;
		});
	}

	private void remove(Ledger ledger) {
		this.byPartition.remove(ledger.partition);
		ledger.prober.waitlist.ledgers.remove(ledger);
		ledger.rateLimit.own(ledger, -1);
	}

	void close(Ledger ledger) {
		remove(ledger);
		ledger.close();
	}

	/**
	 * Replace the ledger of a partition whose topic was created again.
	 */
	Ledger renew(Ledger old) {
		old.topicDeleted();
		remove(old);
		this.orphans.removeIf(Ledger::isEmpty);
		this.orphans.add(old);
		Ledger ledger = open(old.partition, old.attempt);
		ledger.paused = old.paused;
		return ledger;
	}

	void closeAll() {
		List.copyOf(all()).forEach(this::close);
		this.orphans.forEach(Ledger::close);
		this.orphans.clear();
		this.accounts.values().forEach(MemoryBudget.Account::close);
		this.accounts.clear();
	}

	long heldBytes() {
		return this.accounts.values().stream().mapToLong(MemoryBudget.Account::held).sum();
	}

}
