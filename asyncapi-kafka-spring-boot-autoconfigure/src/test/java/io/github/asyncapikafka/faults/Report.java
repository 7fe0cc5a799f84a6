package io.github.asyncapikafka.faults;

import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

import static org.assertj.core.api.SoftAssertions.assertSoftly;

/**
 * The audits of a run, by the kind of fault during which the orders were produced.
 */
record Report(Audit calm, Map<Fault, Audit> byFault, Audit total) {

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
		return new Report(calm, byFault, evidence.audit(produced));
	}

	void assertPassed() {
		assertSoftly((softly) -> {
			softly.check(this.total::assertPassed);
			softly.check(() -> this.calm.assertNothingRepeated("no fault"));
			this.byFault.forEach((fault, audit) -> {
				if (fault.repeats == Fault.Repeats.NEVER) {
					softly.check(() -> audit.assertNothingRepeated(fault.name()));
				}
			});
		});
	}

	String table() {
		StringBuilder table = new StringBuilder("""
				| Fault | Records | Handled | In the DLQ | Lost | Changed | Repeated calls | Repeated outcomes |
				|---|--:|--:|--:|--:|--:|--:|--:|
				""").append(row("None", this.calm));
		this.byFault.forEach((fault, audit) -> table.append(row("`" + fault + "`", audit)));
		return table.append(row("All", this.total)).toString();
	}

	private static String row(String name, Audit audit) {
		return String.format(Locale.ROOT, "| %s | %,d | %,d | %,d | %,d | %,d | %,d | %,d |\n", name, audit.produced(),
				audit.handled(), audit.deadLettered(), audit.lost(), audit.changed(), audit.repeatedCalls(),
				audit.repeatedOutcomes());
	}

}
