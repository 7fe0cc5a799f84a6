package io.github.asyncapikafka.benchmark;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;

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
			int consumers = context.getBean(KafkaListenerEndpointRegistry.class)
				.getListenerContainers()
				.stream()
				.mapToInt((container) -> container.metrics().size())
				.sum();
			Jvm.report(args[3].equals("idle") ? Map.of("CPU ms/s", idleCpu())
					: Map.of("ms from JVM start to ready", ready, "ms until each listener has its partitions", assigned,
							"consumers", consumers, "threads", ManagementFactory.getThreadMXBean().getThreadCount()));
		}
		System.exit(0);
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
