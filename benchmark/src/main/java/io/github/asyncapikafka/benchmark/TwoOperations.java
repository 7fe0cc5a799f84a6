package io.github.asyncapikafka.benchmark;

import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

import org.apache.kafka.clients.admin.Admin;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;

import static org.awaitility.Awaitility.await;

/**
 * The application of {@link StuckBacklog}. Its first operation fails on every record, and
 * its second fails once on each.
 */
public final class TwoOperations extends Workload {

	private static final Duration QUIET = Duration.ofSeconds(3);

	private final AtomicLong backlogCalls = new AtomicLong();

	private final Set<Integer> failedOnce = ConcurrentHashMap.newKeySet();

	private volatile long lastBacklogCall;

	private TwoOperations(int backlog) {
		super(backlog, 1);
	}

	static Service service(String stuck, String flowing) {
		return new Service(Contender.STARTER, "memory", List.of(stuck, flowing), 1, 100, 1);
	}

	@Override
	void handle(int id) {
		if (id < count()) {
			this.lastBacklogCall = System.nanoTime();
			this.backlogCalls.incrementAndGet();
			super.handle(id);
		}
		else if (this.failedOnce.add(id)) {
			throw new IllegalStateException("Not this time");
		}
	}

	private boolean isStuck() {
		return this.backlogCalls.get() > 0 && System.nanoTime() - this.lastBacklogCall > QUIET.toNanos();
	}

	public static void main(String[] args) {
		try {
			new TwoOperations(Integer.parseInt(args[4])).run(args[0], service(args[1], args[2]),
					StuckBacklog.Cause.valueOf(args[3]));
		}
		catch (Exception ex) {
			ex.printStackTrace();
		}
		System.exit(0);
	}

	private void run(String servers, Service service, StuckBacklog.Cause cause) throws Exception {
		boolean deleted = cause == StuckBacklog.Cause.DELETED_DLQ;
		try (ConfigurableApplicationContext context = service.start(servers, this, Listeners.Style.TEXT,
				"spring.kafka.listener.auto-startup=false",
				"asyncapi.kafka.operations." + service.topics().get(0)
						+ (deleted ? ".non-retryable=java.lang.IllegalStateException" : ".retry-delays=1h"));
				HeapSampler heap = new HeapSampler()) {
			// Only now, since the application would not start without it
			if (deleted) {
				try (Admin admin = Admin.create(Map.of("bootstrap.servers", servers))) {
					admin.deleteTopics(List.of(service.dlq())).all().get();
					await().until(() -> !admin.listTopics().names().get().contains(service.dlq()));
				}
			}
			context.getBean(KafkaListenerEndpointRegistry.class)
				.getListenerContainers()
				.forEach(MessageListenerContainer::start);
			await().atMost(Duration.ofMinutes(5)).until(this::isStuck);
			System.out.println("stuck=" + this.backlogCalls);
			System.in.transferTo(OutputStream.nullOutputStream());
			Jvm.report(heap.figures());
		}
	}

}
