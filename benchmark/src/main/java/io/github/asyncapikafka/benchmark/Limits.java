package io.github.asyncapikafka.benchmark;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import org.springframework.context.ConfigurableApplicationContext;

/**
 * Measures what {@code call-timeout} costs, and which rate {@code rate-limit} reaches.
 * CPU time is the whole process's, so these runs take turns.
 */
final class Limits extends Workload {

	private static final int COUNT = 400_000;

	private static final List<Contender> STARTER = List.of(Contender.STARTER);

	private final int from;

	private final int to;

	private final CompletableFuture<Sample> first = new CompletableFuture<>();

	private final CompletableFuture<Sample> last = new CompletableFuture<>();

	private int calls;

	private Limits(int from, int to) {
		super(COUNT, 0);
		this.from = from;
		this.to = to;
	}

	@Override
	void handle(int id) {
		this.calls++;
		if (this.calls == this.from || this.calls == this.to) {
			Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
			((this.calls == this.from) ? this.first : this.last)
				.complete(new Sample(System.nanoTime() / 1e9, cpu.toNanos() / 1e9));
		}
	}

	static void run(Brokers brokers) throws Exception {
		Table.compare("CPU time for each record, in ns", STARTER, Benchmark.ROUNDS, true, (contender) -> {
			Map<String, Double> figures = new HashMap<>();
			figures.put("without call-timeout", nanosEach(brokers));
			figures.put("with call-timeout", nanosEach(brokers, "asyncapi.kafka.defaults.call-timeout=10s"));
			return figures;
		});
		for (int rate : new int[] { 10, 100, 10_000 }) {
			Table.compare("rate-limit of %,d/s".formatted(rate), STARTER, 1, false, (contender) -> {
				Sample spent = new Limits(3 * rate, 8 * rate).measure(brokers,
						"asyncapi.kafka.defaults.rate-limit=" + rate + "/s");
				return Map.of("records/s", 5 * rate / spent.seconds(), "CPU ms a second",
						1000 * spent.cpuSeconds() / spent.seconds());
			});
		}
	}

	private static double nanosEach(Brokers brokers, String... settings) throws Exception {
		return 1e9 * new Limits(COUNT / 10, COUNT).measure(brokers, settings).cpuSeconds() / (COUNT - COUNT / 10);
	}

	/**
	 * Return what was spent between the two calls.
	 */
	private Sample measure(Brokers brokers, String... settings) throws Exception {
		Service service = Service.of(Contender.STARTER, brokers.backlog(COUNT, 100), 0, 10, 2);
		brokers.create(service.errorTopics(), Brokers.PARTITIONS);
		System.gc();
		ConfigurableApplicationContext context = service.start(brokers.servers, this, Listeners.Style.TEXT, settings);
		try (context) {
			Sample end = this.last.get(2, TimeUnit.MINUTES);
			Sample start = this.first.get();
			return new Sample(end.seconds() - start.seconds(), end.cpuSeconds() - start.cpuSeconds());
		}
	}

	private record Sample(double seconds, double cpuSeconds) {
	}

}
