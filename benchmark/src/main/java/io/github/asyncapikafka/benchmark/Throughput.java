package io.github.asyncapikafka.benchmark;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

import org.springframework.context.ConfigurableApplicationContext;

import static org.awaitility.Awaitility.await;

/**
 * Gives every contender the same backlog, and stops it when that is drained or its time
 * is up. A backlog small enough for the slowest to finish would slow that one further:
 * each of its seeks would wait for a fetch at the end of the log.
 *
 * @param count the records in the backlog
 * @param bytes the size of each
 * @param failEvery which of them fail, as in {@link Workload}
 * @param retries how many retry topics those pass
 */
record Throughput(int count, int bytes, int failEvery, int retries, Listeners.Style style, String... settings) {

	private static final int KB = 1024;

	private static final double SECONDS = 5;

	private static final Listeners.Style TEXT = Listeners.Style.TEXT;

	private static final List<Contender> ALL = List.of(Contender.STARTER, Contender.DEFAULTS, Contender.TUNED,
			Contender.COPY);

	private static final List<Contender> LISTENERS = ALL.subList(0, 3);

	static void storm(Brokers brokers) throws Exception {
		new Throughput(300_000, KB, 1, 0, TEXT).compare("All fail, DLQ only", brokers, ALL, true);
	}

	static void replicated(Brokers brokers) throws Exception {
		new Throughput(90_000, KB, 1, 0, TEXT).compare("All fail, DLQ only, three brokers", brokers, ALL, true);
	}

	static void retries(Brokers brokers) throws Exception {
		new Throughput(30_000, KB, 1, 3, TEXT).compare("All fail through 3 retries", brokers, LISTENERS, true);
	}

	static void mixed(Brokers brokers) throws Exception {
		new Throughput(300_000, KB, 10, 3, TEXT).compare("10% fail", brokers, LISTENERS, true);
		new Throughput(300_000, KB, 100, 3, TEXT).compare("1% fail", brokers, LISTENERS, false);
	}

	static void healthy(Brokers brokers) throws Exception {
		Throughput healthy = new Throughput(600_000, KB, 0, 3, TEXT);
		Table.compare("No failures", List.of(Contender.STARTER, Contender.PLAIN), 3 * Benchmark.ROUNDS, true,
				(contender) -> healthy.run(brokers, contender));
	}

	static void batches(Brokers brokers) throws Exception {
		Throughput healthy = new Throughput(600_000, KB, 0, 0, Listeners.Style.BATCH);
		Table.compare("Batches, no failures", List.of(Contender.STARTER, Contender.PLAIN), 3 * Benchmark.ROUNDS, true,
				(contender) -> healthy.run(brokers, contender));
		List<Contender> contenders = List.of(Contender.STARTER, Contender.RECOVERER);
		new Throughput(600_000, KB, 100, 0, Listeners.Style.NAMING_BATCH).compare("1% fail and are named", brokers,
				contenders, false);
		new Throughput(600_000, KB, 100, 0, Listeners.Style.BATCH).compare("1% fail their batch", brokers, contenders,
				false);
	}

	static void transactions(Brokers brokers) throws Exception {
		List<Contender> plain = List.of(Contender.STARTER, Contender.PLAIN);
		new Throughput(60_000, KB, 0, 0, Listeners.Style.SENDING_BATCH).compare("Batches in transactions, no failures",
				brokers, plain, true);
		new Throughput(60_000, KB, 0, 0, Listeners.Style.SENDING).compare("Transactions, no failures", brokers, plain,
				false);
		new Throughput(60_000, KB, 10, 0, Listeners.Style.SENDING).compare("Transactions, 10% fail", brokers,
				List.of(Contender.STARTER, Contender.RECOVERER), false);
	}

	static void untuned(Brokers brokers) throws Exception {
		new Throughput(90_000, 100, 1, 0, TEXT).compare("All fail, 100 B", brokers, LISTENERS, true);
		new Throughput(900, 500 * KB, 1, 0, TEXT).compare("All fail, 500 KB", brokers, ALL, false);
		new Throughput(90_000, KB, 1, 0, Listeners.Style.JSON).compare("All fail, JSON", brokers, LISTENERS, false);
		new Throughput(90_000, KB, 1, 0, Listeners.Style.MANUAL).compare("All fail, manual acks", brokers, LISTENERS,
				false);
		new Throughput(90_000, KB, 1, 0, TEXT, "spring.kafka.listener.concurrency=3").compare("All fail, concurrency 3",
				brokers, LISTENERS, false);
	}

	private void compare(String title, Brokers brokers, List<Contender> contenders, boolean warmUp) throws Exception {
		Table.compare(title, contenders, Benchmark.ROUNDS, warmUp, (contender) -> run(brokers, contender));
	}

	private Map<String, Double> run(Brokers brokers, Contender contender) throws Exception {
		String topic = brokers.backlog(this.count, this.bytes);
		Service service = Service.of(contender, topic, this.retries, 10, 2);
		brokers.create(service.errorTopics(), Brokers.PARTITIONS);
		if (this.style.isTransactional()) {
			brokers.create(List.of(service.group(topic) + ".out"), Brokers.PARTITIONS);
		}
		Workload workload = new Workload(this.count, this.failEvery);
		System.gc();
		double rate = (contender == Contender.COPY) ? copy(brokers, service, workload)
				: listen(brokers, service, workload);
		List<String> dlq = List.of(service.dlq());
		double headerBytes = workload.audit(brokers, service.group(topic),
				(brokers.size(dlq, Brokers.PARTITIONS) >= workload.failures()) ? dlq : service.errorTopics(),
				this.bytes);
		brokers.admin.deleteTopics(service.errorTopics()).all().get();
		String name = (this.failEvery == 1) ? "dead letters/s" : "healthy records/s";
		if (this.style.isBatch() && this.failEvery > 0) {
			return Map.of(name, rate, "healthy records in the DLQ", (double) workload.wronged);
		}
		return (this.failEvery == 1 && this.retries > 0) ? Map.of(name, rate, "header bytes", headerBytes)
				: Map.of(name, rate);
	}

	private double listen(Brokers brokers, Service service, Workload workload) throws Exception {
		List<String> settings = new ArrayList<>(List.of(this.settings));
		settings.add("spring.kafka.listener.immediate-stop=true");
		try (ConfigurableApplicationContext context = service.start(brokers.servers, workload, this.style,
				settings.toArray(String[]::new))) {
			long deadLetters = await().atMost(Duration.ofMinutes(1))
				.pollInterval(Duration.ofMillis(20))
				.until(() -> workload.healthyDone() ? brokers.size(List.of(service.dlq()), Brokers.PARTITIONS) : 0,
						(size) -> !context.isRunning() || workload.seconds() > SECONDS
								|| (workload.healthyDone() && size >= workload.failures()));
			return workload.rate(deadLetters);
		}
	}

	private static double copy(Brokers brokers, Service service, Workload workload) {
		String topic = service.topics().get(0);
		String dlq = service.dlq();
		try (Consumer<byte[], byte[]> consumer = brokers.consumer(topic, service.group(topic));
				Producer<byte[], byte[]> producer = brokers.producer()) {
			for (int left = workload.count(); left > 0;) {
				for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
					workload.started();
					producer.send(new ProducerRecord<>(dlq, record.key(), record.value()));
					left--;
				}
			}
			producer.flush();
			consumer.commitSync();
			return workload.rate(workload.count());
		}
	}

}
