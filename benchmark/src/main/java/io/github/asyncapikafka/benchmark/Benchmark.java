package io.github.asyncapikafka.benchmark;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs the sections named in the arguments, or all, and prints Markdown tables. See
 * docs/performance.md.
 */
public final class Benchmark {

	static final int ROUNDS = Integer.getInteger("rounds", 3);

	private Benchmark() {
	}

	public static void main(String[] args) throws Exception {
		Map<String, Section> sections = new LinkedHashMap<>();
		sections.put("storm", Throughput::storm);
		sections.put("retries", Throughput::retries);
		sections.put("mixed", Throughput::mixed);
		sections.put("healthy", Throughput::healthy);
		sections.put("outage", Downtime::run);
		sections.put("limits", Limits::run);
		sections.put("validation", Validation::run);
		sections.put("batches", Throughput::batches);
		sections.put("transactions", Throughput::transactions);
		sections.put("exactly-once", ExactlyOnce::healthy);
		sections.put("exactly-once-keys", ExactlyOnce::slowOrFailing);
		sections.put("exactly-once-untuned", ExactlyOnce::untuned);
		sections.put("exactly-once-replicated", ExactlyOnce::replicated);
		sections.put("ordered-batches", Keyed::batches);
		sections.put("parallel", Keyed::parallel);
		sections.put("ordered", Keyed::ordered);
		sections.put("keys", Keyed::untuned);
		sections.put("blocked", Blocked::run);
		sections.put("position", Position::run);
		sections.put("lateness", Lateness::run);
		sections.put("untuned", Throughput::untuned);
		sections.put("replicated", Throughput::replicated);
		sections.put("idle", Footprint::idle);
		sections.put("startup", Footprint::startup);
		sections.put("operations", Footprint::operations);
		sections.put("memory", Memory::run);
		sections.put("stuck", StuckBacklog::run);
		sections.put("operating", Operating::run);
		sections.put("incident", Incident::run);
		sections.put("settled", SettledLetters::run);
		sections.put("waiting", WaitingRecords::run);
		List<String> names = (args.length == 0 || args[0].equals("all")) ? List.copyOf(sections.keySet())
				: List.of(args[0].split(","));
		if (!sections.keySet().containsAll(names)) {
			throw new IllegalArgumentException("The sections are " + sections.keySet());
		}
		System.out.printf("%d cores, %s, Java %s; median of %d rounds%n", Runtime.getRuntime().availableProcessors(),
				System.getProperty("os.arch"), Runtime.version(), ROUNDS);
		for (String name : names) {
			try (Brokers brokers = new Brokers(name.endsWith("replicated") ? 3 : 1)) {
				System.out.printf("%n## %s%n%n", name);
				sections.get(name).run(brokers);
			}
		}
		System.exit(0);
	}

	interface Section {

		void run(Brokers brokers) throws Exception;

	}

}
