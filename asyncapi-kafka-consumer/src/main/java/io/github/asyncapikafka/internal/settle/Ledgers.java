package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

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

	private final MemoryBudget budget;

	final java.util.function.Consumer<Delivery> onOutcome;

	final Mode mode;

	final Agenda agenda;

	Ledgers(MemoryBudget budget, Mode mode, Agenda agenda, java.util.function.Consumer<Delivery> onOutcome) {
		this.mode = mode;
		this.agenda = agenda;
		this.onOutcome = onOutcome;
		this.budget = budget;
	}

	KeyQueues keyQueues(Ledger ledger) {
		return new KeyQueues(ledger, this.agenda, this.budget.limit());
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

	Ledger open(TopicPartition partition, Source source) {
		return this.byPartition.computeIfAbsent(partition, (key) -> new Ledger(partition, source,
				this.accounts.computeIfAbsent(partition.topic(), (topic) -> this.budget.open()), this));
	}

	void close(Ledger ledger) {
		this.byPartition.remove(ledger.partition);
		ledger.close();
	}

	/**
	 * Replace the ledger of a partition whose topic was created again.
	 */
	Ledger renew(Ledger old) {
		old.seek();
		old.orphaned = true;
		this.byPartition.remove(old.partition);
		this.orphans.removeIf(Ledger::isEmpty);
		this.orphans.add(old);
		Ledger ledger = open(old.partition, old.source);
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
