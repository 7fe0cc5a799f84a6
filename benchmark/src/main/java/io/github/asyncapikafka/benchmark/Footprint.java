package io.github.asyncapikafka.benchmark;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.search.Search;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;

import static org.awaitility.Awaitility.await;

/**
 * Starts many listeners with three retries each, in a new JVM for each run.
 */
public final class Footprint {

	private static final List<Contender> CONTENDERS = List.of(Contender.STARTER, Contender.DEFAULTS);

	private static final Duration IDLE = Duration.ofSeconds(12);

	private Footprint() {
	}

	static void idle(Brokers brokers) throws Exception {
		compare("10 idle listeners", CONTENDERS, brokers, 10, "idle");
	}

	static void startup(Brokers brokers) throws Exception {
		compare("50 listeners", CONTENDERS, brokers, 50, "startup");
	}

	static void operations(Brokers brokers) throws Exception {
		for (int listeners : new int[] { 20, 200 }) {
			compare(listeners + " operations", List.of(Contender.STARTER, Contender.PLAIN), brokers, listeners,
					"startup");
		}
	}

	private static void compare(String title, List<Contender> contenders, Brokers brokers, int listeners, String mode)
			throws Exception {
		Service service = service(Contender.STARTER, listeners);
		brokers.create(service.topics(), 1);
		brokers.create(service.errorTopics(), 1);
		Table.compare(title, contenders, Benchmark.ROUNDS, false, (contender) -> {
			try (Jvm jvm = new Jvm(List.of("-Xmx1g"), Footprint.class, brokers.servers, contender.name(),
					String.valueOf(listeners), mode)) {
				return jvm.figures();
			}
		});
	}

	private static Service service(Contender contender, int listeners) {
		return new Service(contender, "footprint",
				IntStream.range(0, listeners).mapToObj((i) -> "orders-" + listeners + "-" + i).toList(), 3, 1000, 2);
	}

	public static void main(String[] args) throws Exception {
		Service service = service(Contender.valueOf(args[1]), Integer.parseInt(args[2]));
		try (ConfigurableApplicationContext context = service.start(args[0], new Workload(0, 0), Listeners.Style.TEXT,
				"spring.kafka.listener.missing-topics-fatal=" + service.contender().isStock())) {
			long ready = ManagementFactory.getRuntimeMXBean().getUptime();
			Service.awaitAssignment(context);
			long assigned = ManagementFactory.getRuntimeMXBean().getUptime();
			List<Map<MetricName, ? extends Metric>> consumers = new ArrayList<>();
			context.getBean(KafkaListenerEndpointRegistry.class)
				.getListenerContainers()
				.forEach((container) -> consumers.addAll(container.metrics().values()));
			await().atMost(Duration.ofMinutes(2)).until(() -> consumers.stream().allMatch(Footprint::hasPartitions));
			long joined = ManagementFactory.getRuntimeMXBean().getUptime();
			MeterRegistry registry = context.getBean(MeterRegistry.class);
			Search meters = registry.find("kafka.consumer.connection.count");
			await().atMost(Duration.ofMinutes(2)).until(() -> meters.meters().size() >= service.topics().size());
			long metered = ManagementFactory.getRuntimeMXBean().getUptime();
			Jvm.report(args[3].equals("idle") ? Map.of("CPU ms/s", idleCpu())
					: Map.of("ms from JVM start to ready", ready, "ms until each listener has its partitions", assigned,
							"ms until the retries have theirs too", joined, "ms until the meters are bound too",
							metered, "meters", registry.getMeters().size(), "consumers", consumers.size(), "threads",
							ManagementFactory.getThreadMXBean().getThreadCount()));
		}
		System.exit(0);
	}

	private static boolean hasPartitions(Map<MetricName, ? extends Metric> metrics) {
		return metrics.values()
			.stream()
			.noneMatch((metric) -> metric.metricName().name().equals("assigned-partitions")
					&& metric.metricValue().equals(0.0));
	}

	private static double idleCpu() throws InterruptedException {
		Thread.sleep(IDLE.toMillis());
		com.sun.management.OperatingSystemMXBean system = ManagementFactory
			.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class);
		long before = system.getProcessCpuTime();
		Thread.sleep(IDLE.toMillis());
		return (system.getProcessCpuTime() - before) / 1e6 / IDLE.toSeconds();
	}

}
