package io.github.asyncapikafka.benchmark;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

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
	}

	private static Service service(String topic) {
		return new Service(Contender.STARTER, "memory", List.of(topic), 1, Duration.ofHours(1).toMillis(), 1);
	}

	public static void main(String[] args) throws Exception {
		Service service = service(args[1]);
		long peak = 0;
		try (ConfigurableApplicationContext context = service.start(args[0], new Workload(COUNT, 1),
				Listeners.Style.TEXT); Admin admin = Admin.create(Map.of("bootstrap.servers", args[0]))) {
			Future<Long> committed = CompletableFuture.completedFuture(0L);
			while (context.isRunning() && !(committed.isDone() && committed.get() == COUNT)) {
				if (committed.isDone()) {
					committed = admin.listConsumerGroupOffsets(service.group(args[1]))
						.partitionsToOffsetAndMetadata()
						.thenApply((offsets) -> offsets.values().stream().mapToLong(OffsetAndMetadata::offset).sum());
				}
				Thread.sleep(1000);
				System.gc();
				peak = Math.max(peak, ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
			}
		}
		Jvm.report(Map.of("peak MB in use after a collection", peak / 1048576.0));
		System.exit(0);
	}

}
