package io.github.asyncapikafka.faults;

import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

import static org.assertj.core.api.SoftAssertions.assertSoftly;

/**
 * The audits of a run, by the kind of fault during which the orders were produced.
 *
 * @param disorder the orders whose calls broke their key's order, where that is promised
 */
record Report(Mode.Promise promise, Audit calm, Map<Fault, Audit> byFault, Audit total,
		Map<Ordering.Finding, List<Integer>> disorder) {

	/**
	 * Audit a run.
	 * @param share how many orders each fault had; the rest came before the first
	 */
	static Report of(Evidence evidence, int produced, List<Fault> faults, int share) {
		int from = produced - share * faults.size();
		Audit calm = evidence.audit(0, from);
		Map<Fault, Audit> byFault = new EnumMap<>(Fault.class);
		for (Fault fault : faults) {
			byFault.merge(fault, evidence.audit(from, from + share), Audit::plus);
			from += share;
		}
		Mode.Promise promise = evidence.orders().promise();
		Map<Ordering.Finding, List<Integer>> disorder = new EnumMap<>(Ordering.Finding.class);
		if (promise.keepsOrder()) {
			Ordering ordering = evidence.ordering(produced);
			List.of(Ordering.Finding.values()).forEach((finding) -> disorder.put(finding, ordering.orders(finding)));
		}
		return new Report(promise, calm, byFault, evidence.audit(produced), disorder);
	}

	void assertPassed() {
		assertSoftly((softly) -> {
			softly.check(this.total::assertPassed);
			softly.check(() -> this.calm.assertNothingRepeated("no fault"));
			if (this.promise.isExactlyOnce()) {
				softly.assertThat(this.total.repeatedOutcomes()).as("repeated outputs and dead letters").isZero();
			}
			this.disorder.forEach((finding, orders) -> {
				if (!finding.allowed) {
					softly.assertThat(orders.stream().sorted().limit(20)).as("%s, by order", finding.title).isEmpty();
				}
			});
			this.byFault.forEach((fault, audit) -> {
				if (fault.repeats == Fault.Repeats.NEVER) {
					softly.check(() -> audit.assertNothingRepeated(fault.name()));
				}
			});
		});
	}

	String table() {
		StringBuilder table = new StringBuilder(
				"""
						| Fault | Records | Handled | In the DLQ | Removed | Lost | Changed | Repeated calls | Repeated outcomes |
						|---|--:|--:|--:|--:|--:|--:|--:|--:|
						""")
			.append(row("None", this.calm));
		this.byFault.forEach((fault, audit) -> table.append(row("`" + fault + "`", audit)));
		table.append(row("All", this.total));
		this.disorder.forEach((finding, orders) -> table
			.append(String.format(Locale.ROOT, "\n- %s: %,d", finding.title, orders.size())));
		return table.toString();
	}

	private static String row(String name, Audit audit) {
		return String.format(Locale.ROOT, "| %s | %,d | %,d | %,d | %,d | %,d | %,d | %,d | %,d |\n", name,
				audit.produced(), audit.handled(), audit.deadLettered(), audit.removed(), audit.lost(), audit.changed(),
				audit.repeatedCalls(), audit.repeatedOutcomes());
	}

}
