package io.github.asyncapikafka.benchmark;

import java.time.Duration;
import java.util.List;
import java.util.Map;

import org.apache.kafka.clients.admin.Admin;

import org.springframework.context.ConfigurableApplicationContext;

import static org.awaitility.Awaitility.await;

/**
 * Fails a million records into a retry topic under a 256 MB heap, and freezes the broker
 * for a while on the way.
 */
public final class Memory {

	private static final int COUNT = 1_000_000;

	private static final Duration FREEZE = Duration.ofSeconds(25);

	private Memory() {
	}

	static void run(Brokers brokers) throws Exception {
		String topic = brokers.backlog(COUNT, 1024);
		Service service = service(topic);
		brokers.create(service.errorTopics(), Brokers.PARTITIONS);
		String retry = service.errorTopics().get(0);
		Table.compare("A million waiting, 256 MB heap", List.of(Contender.STARTER), 1, false, (contender) -> {
			try (Jvm jvm = new Jvm(List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError"), Memory.class, brokers.servers,
					topic)) {
				await().atMost(Duration.ofMinutes(2))
					.until(() -> brokers.size(List.of(retry), Brokers.PARTITIONS) > COUNT / 10);
				brokers.process.signal("STOP");
				try {
					Thread.sleep(FREEZE.toMillis());
				}
				finally {
					brokers.process.signal("CONT");
				}
				return jvm.figures();
			}
		});
		new Workload(COUNT, 1).audit(brokers, service.group(topic), List.of(retry), 1024);
		brokers.admin.deleteTopics(List.of(topic, retry)).all().get();
	}

	private static Service service(String topic) {
		return new Service(Contender.STARTER, "memory", List.of(topic), 1, Duration.ofHours(1).toMillis(), 1);
	}

	public static void main(String[] args) throws Exception {
		Service service = service(args[1]);
		try (ConfigurableApplicationContext context = service.start(args[0], new Workload(COUNT, 1),
				Listeners.Style.TEXT);
				Admin admin = Admin.create(Map.of("bootstrap.servers", args[0]));
				HeapSampler heap = new HeapSampler()) {
			await().forever()
				.pollInterval(Duration.ofSeconds(1))
				.ignoreExceptions()
				.until(() -> !context.isRunning() || Brokers.committed(admin, service.group(args[1])) == COUNT);
			Jvm.report(heap.figures());
		}
		System.exit(0);
	}

}
