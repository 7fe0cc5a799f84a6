package io.github.asyncapikafka.benchmark;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.awaitility.core.ConditionFactory;

import static org.awaitility.Awaitility.await;

/**
 * Shared transactions beside Kafka Streams and a bare transactional loop. A run is timed
 * from the end of its first third, or of 2 s, until the last offset is committed or 4 s
 * have passed.
 */
@SuppressWarnings("try") // A contender is only started and closed
record ExactlyOnce(Brokers brokers) {

	private static final int KB = 1024;

	private static final int USUAL = 16 * KB;

	private static final int LARGE = 256 * KB;

	private static final int COUNT = 600_000;

	private static final double SECONDS = 4;

	private static final Listeners.Style RECORD = Listeners.Style.COPYING;

	private static final List<Contender> ALL = List.of(Contender.STARTER, Contender.STREAMS, Contender.COPY);

	static void healthy(Brokers brokers) throws Exception {
		ExactlyOnce section = new ExactlyOnce(brokers);
		Pipeline large = new Pipeline(RECORD, 1, LARGE, 1);
		// A listener's path through Spring takes millions of records to be compiled
		for (int i = 0; i < 3; i++) {
			section.run(Contender.STARTER, brokers.backlog(COUNT, KB), large, new Workload(COUNT, 0));
		}
		section.compare("Records, 256 KB producer batches", COUNT, KB, large, true);
		section.compare("Records, 16 KB producer batches", COUNT, KB, new Pipeline(RECORD, 1, USUAL, 1), false);
		section.compare("A batch listener, 256 KB", COUNT, KB, new Pipeline(Listeners.Style.COPYING_BATCH, 1, LARGE, 1),
				true);
	}

	static void untuned(Brokers brokers) throws Exception {
		ExactlyOnce section = new ExactlyOnce(brokers);
		section.compare("100 B", 600_000, 100, new Pipeline(RECORD, 1, USUAL, 1), true);
		section.compare("500 KB", 900, 500 * KB, new Pipeline(RECORD, 1, USUAL, 1), false);
		section.compare("Ten outputs", 21_000, KB, new Pipeline(RECORD, 10, USUAL, 1), false);
		Table.compare("Until a reader sees the output",
				List.of(Contender.STARTER, Contender.STREAMS, Contender.EACH_CALL), 1, false, section::delay);
	}

	static void replicated(Brokers brokers) throws Exception {
		new ExactlyOnce(brokers).compare("Three brokers", 60_000, KB, new Pipeline(RECORD, 1, LARGE, 1), true);
	}

	static void slowOrFailing(Brokers brokers) throws Exception {
		ExactlyOnce section = new ExactlyOnce(brokers);
		Keys keys = new Keys(150_000, Brokers.PARTITIONS, Keys.USUAL.keys());
		String topic = keys.write(brokers);
		Table.compare("1% fail after they have sent", List.of(Contender.STARTER, Contender.EACH_CALL), Benchmark.ROUNDS,
				false, (contender) -> section.run(contender, topic, new Pipeline(RECORD, 1, USUAL, 1),
						new Workload(keys.records(), 100)));
		Table.compare("10 ms calls in key order, 64 at once", ALL.subList(0, 2), Benchmark.ROUNDS, false,
				(contender) -> section.run(contender, topic, new Pipeline(RECORD, 1, USUAL, 64),
						new SlowWorkload(keys, 10, 0)));
	}

	private void compare(String title, int count, int bytes, Pipeline pipeline, boolean warmUp) throws Exception {
		String topic = this.brokers.backlog(count, bytes);
		Table.compare(title, ALL, Benchmark.ROUNDS, warmUp,
				(contender) -> run(contender, topic, pipeline, new Workload(count, 0)));
	}

	private Map<String, Double> run(Contender contender, String topic, Pipeline pipeline, Workload workload)
			throws Exception {
		Service service = prepare(contender, topic);
		double rate;
		System.gc();
		try (AutoCloseable running = pipeline.start(this.brokers, service, workload)) {
			ConditionFactory waiting = await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(10));
			waiting.until(() -> workload.healthyLeft() < workload.count() * 2L / 3 || workload.seconds() > SECONDS / 2);
			int left = workload.healthyLeft();
			double start = workload.seconds();
			waiting.until(() -> workload.healthyDone()
					? Brokers.committed(this.brokers.admin, service.group(topic)) == workload.count()
					: workload.seconds() > start + SECONDS);
			workload.checkOrder();
			rate = (left - workload.healthyLeft()) / (workload.seconds() - start);
		}
		if (contender == Contender.STARTER) {
			audit(Pipeline.output(service), workload, pipeline.outputs());
		}
		this.brokers.admin.deleteTopics(List.of(Pipeline.output(service), service.dlq())).all().get();
		return Map.of(Keyed.RATE, rate);
	}

	private Service prepare(Contender contender, String topic) throws Exception {
		Service service = Service.of(contender, topic, 0, 10, 1);
		this.brokers.create(List.of(Pipeline.output(service), service.dlq()), Brokers.PARTITIONS);
		return service;
	}

	/**
	 * Fail unless exactly the calls that have succeeded have their outputs.
	 */
	private void audit(String topic, Workload workload, int outputs) {
		int[] seen = new int[workload.count()];
		try (Consumer<String, String> consumer = reader(topic)) {
			Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
			while (ends.entrySet().stream().anyMatch((end) -> consumer.position(end.getKey()) < end.getValue())) {
				consumer.poll(Duration.ofMillis(20)).forEach((record) -> seen[Payloads.id(record.value())]++);
			}
		}
		long wrong = IntStream.range(0, seen.length)
			.filter((id) -> seen[id] != (workload.isDone(id) ? outputs : 0))
			.count();
		if (wrong > 0) {
			throw new IllegalStateException(wrong + " records have too few or too many outputs");
		}
	}

	private Consumer<String, String> reader(String topic) {
		Consumer<String, String> consumer = new KafkaConsumer<>(Map.of("bootstrap.servers", this.brokers.servers,
				"isolation.level", "read_committed", "auto.offset.reset", "earliest"), new StringDeserializer(),
				new StringDeserializer());
		consumer.assign(Brokers.partitions(topic, Brokers.PARTITIONS));
		return consumer;
	}

	/**
	 * Send a record every 37 ms, and time each from its send until its output is read.
	 */
	private Map<String, Double> delay(Contender contender) throws Exception {
		int count = 120;
		String topic = TestBroker.uniqueName("orders");
		this.brokers.create(List.of(topic), Brokers.PARTITIONS);
		Service service = prepare(contender, topic);
		long[] sent = new long[count];
		List<Double> delays = new ArrayList<>();
		try (AutoCloseable running = new Pipeline(RECORD, 1, USUAL, 1).start(this.brokers, service,
				new Workload(count, 0));
				Producer<byte[], byte[]> producer = this.brokers.producer();
				Consumer<String, String> reader = reader(Pipeline.output(service))) {
			Deadline next = Deadline.in(Duration.ZERO);
			Deadline end = Deadline.in(Duration.ofMinutes(1));
			for (int id = 0; delays.size() < count && !end.hasPassed();) {
				// The first output shows that the contender has started
				if (id < count && next.hasPassed() && (id == 0 || !delays.isEmpty())) {
					sent[id] = System.nanoTime();
					producer.send(Payloads.record(topic, id++, KB));
					next = Deadline.in(Duration.ofMillis(37));
				}
				reader.poll(Duration.ofMillis(Math.max(1, next.remainingMillis())))
					.forEach((record) -> delays.add((System.nanoTime() - sent[Payloads.id(record.value())]) / 1e6));
			}
		}
		List<Double> warm = delays.subList(20, count);
		return Map.of("median ms", Table.percentile(warm, 50), "p99 ms", Table.percentile(warm, 99));
	}

}
