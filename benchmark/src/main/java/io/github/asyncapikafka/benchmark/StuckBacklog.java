package io.github.asyncapikafka.benchmark;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.producer.Producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * Gives one operation a backlog that cannot move and is larger than the application's
 * heap, and then sends records to a second operation.
 *
 * @param cause why the backlog cannot move
 * @param partitions of the main topic, and of the retry topic if the backlog waits there
 * @param count the backlog's records, which all fail
 * @param bytes the size of each record, for both operations
 */
record StuckBacklog(Cause cause, int partitions, int count, int bytes) {

	private static final int PROBES = 30;

	static void run(Brokers brokers) throws Exception {
		for (Cause cause : Cause.values()) {
			for (StuckBacklog backlog : List.of(new StuckBacklog(cause, 1000, 300_000, 1024),
					new StuckBacklog(cause, 1000, 400, 900 * 1024))) {
				Table.compare(backlog.toString(), List.of(Contender.STARTER), 1, false,
						(contender) -> backlog.measure(brokers));
			}
		}
	}

	/**
	 * Fail if the heap runs out, the second operation starves, or a record is not copied.
	 */
	Map<String, Double> measure(Brokers brokers) throws Exception {
		String stuck = TestBroker.uniqueName("stuck");
		String flowing = TestBroker.uniqueName("flowing");
		Service service = TwoOperations.service(stuck, flowing);
		String retry = service.errorTopics().get(0);
		List<String> wide = (this.cause == Cause.HOUR_OF_DELAY) ? List.of(stuck, retry) : List.of(stuck);
		List<String> all = Stream.concat(service.topics().stream(), service.errorTopics().stream()).toList();
		brokers.create(wide, this.partitions);
		brokers.create(all.stream().filter((topic) -> !wide.contains(topic)).toList(), Brokers.PARTITIONS);
		send(brokers, stuck, this.partitions, 0, this.count);
		try (Jvm jvm = new Jvm(List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError"), TwoOperations.class, brokers.servers,
				stuck, flowing, this.cause.name(), String.valueOf(this.count))) {
			Map<String, Double> figures = new HashMap<>();
			figures.put("calls before it was stuck", Double.valueOf(jvm.read("stuck")));
			long start = System.nanoTime();
			send(brokers, flowing, Brokers.PARTITIONS, this.count, PROBES);
			awaitCommitted(brokers, jvm, service.group(flowing), PROBES);
			awaitCommitted(brokers, jvm, service.group(flowing) + ".retry", PROBES);
			figures.put("ms for the other operation to fail and retry " + PROBES, (System.nanoTime() - start) / 1e6);
			if (this.cause == Cause.DELETED_DLQ) {
				brokers.create(List.of(service.dlq()), Brokers.PARTITIONS);
			}
			awaitCommitted(brokers, jvm, service.group(stuck), this.count);
			assertThat((this.cause == Cause.DELETED_DLQ) ? brokers.size(List.of(service.dlq()), Brokers.PARTITIONS)
					: brokers.size(List.of(retry), this.partitions))
				.as("copies of the backlog")
				.isEqualTo(this.count);
			jvm.closeInput();
			figures.putAll(jvm.figures());
			return figures;
		}
		finally {
			// To give the disk back before the next case
			brokers.admin.deleteTopics(all);
		}
	}

	private void send(Brokers brokers, String topic, int partitions, int first, int count) throws Exception {
		try (Producer<byte[], byte[]> producer = brokers.producer()) {
			// One partition after another, so that the producer's batches fill
			for (int i = 0; i < count; i++) {
				producer.send(Payloads.record(topic, (int) ((long) i * partitions / count), first + i, this.bytes));
			}
		}
		assertThat(brokers.size(List.of(topic), partitions)).as("records in %s", topic).isEqualTo(count);
	}

	private static void awaitCommitted(Brokers brokers, Jvm jvm, String group, long total) {
		await().atMost(Duration.ofMinutes(2))
			.failFast(jvm::assertAlive)
			.untilAsserted(() -> assertThat(Brokers.committed(brokers.admin, group)).as("committed by %s", group)
				.isEqualTo(total));
	}

	@Override
	public String toString() {
		return "%s, %,d records of %,d KB on %,d partitions".formatted(this.cause, this.count, this.bytes / 1024,
				this.partitions);
	}

	enum Cause {

		DELETED_DLQ, HOUR_OF_DELAY

	}

}
