package io.github.asyncapikafka.benchmark;

import java.util.List;
import java.util.Map;

import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * Key order and parallelism on one backlog.
 *
 * @param brokers the cluster
 * @param backlog its shape
 * @param topic its topic
 */
record Keyed(Brokers brokers, Keys backlog, String topic) {

	static final String RATE = "records/s";

	private static final List<Contender> WITH_PLAIN = List.of(Contender.STARTER, Contender.PLAIN);

	private static Keyed of(Brokers brokers, Keys backlog) throws Exception {
		return new Keyed(brokers, backlog, backlog.write(brokers));
	}

	static void parallel(Brokers brokers) throws Exception {
		Keyed keyed = of(brokers, Keys.USUAL);
		try (Jvm peer = ParallelConsumerPeer.start(brokers, keyed.topic)) {
			for (int[] run : new int[][] { { 64, 0 }, { 64, 1 }, { 64, 10 }, { 512, 10 } }) {
				Table.compare("%d ms on %d threads".formatted(run[1], run[0]),
						List.of(Contender.STARTER, Contender.PARALLEL_CONSUMER), Benchmark.ROUNDS, run[1] == 0,
						(contender) -> {
							if (contender == Contender.STARTER) {
								return keyed.measure(contender, run[0], run[1], 0);
							}
							peer.write(run[0] + " " + run[1]);
							return peer.figures();
						});
			}
		}
	}

	static void ordered(Brokers brokers) throws Exception {
		Keyed keyed = of(brokers, Keys.USUAL);
		Table.compare("Key order alone, no failures", WITH_PLAIN, 2 * Benchmark.ROUNDS - 1, true,
				(contender) -> keyed.measure(contender, 1, 0, 0));
		Table.compare("10 ms, 1% fail once, 64 threads", List.of(Contender.STARTER, Contender.BLOCKING),
				Benchmark.ROUNDS, false, (contender) -> keyed.measure(contender, 64, 10, 100));
	}

	static void batches(Brokers brokers) throws Exception {
		for (Keys backlog : List.of(Keys.USUAL, new Keys(600_000, Brokers.PARTITIONS, 30))) {
			Keyed keyed = of(brokers, backlog);
			Table.Trial trial = (contender) -> keyed.measure(contender, Listeners.Style.BATCH, 1, 0, 0);
			// A run lasts about a second, which is little time for the compiler
			for (int i = 0; backlog == Keys.USUAL && i < 6 * WITH_PLAIN.size(); i++) {
				trial.run(WITH_PLAIN.get(i % WITH_PLAIN.size()));
			}
			Table.compare("Batches in key order, " + backlog, WITH_PLAIN, 2 * Benchmark.ROUNDS - 1, true, trial);
		}
	}

	static void untuned(Brokers brokers) throws Exception {
		for (Keys backlog : List.of(new Keys(300_000, 3, 0), new Keys(300_000, 1, 1), new Keys(300_000, 100, 10_000))) {
			Keyed keyed = of(brokers, backlog);
			Table.compare("Empty listener, 64 threads, " + backlog, WITH_PLAIN, Benchmark.ROUNDS, backlog.keys() == 0,
					(contender) -> keyed.measure(contender, 64, 0, 0));
			Table.compare("10 ms, 64 threads, " + backlog, List.of(Contender.STARTER), 1, false,
					(contender) -> keyed.measure(contender, 64, 10, 0));
		}
	}

	private Map<String, Double> measure(Contender contender, int threads, int millis, int failOnceEvery)
			throws Exception {
		return measure(contender, Listeners.Style.TEXT, threads, millis, failOnceEvery);
	}

	private Map<String, Double> measure(Contender contender, Listeners.Style style, int threads, int millis,
			int failOnceEvery) throws Exception {
		Service service = Service.of(contender, this.topic, 1, 1000, 1);
		this.brokers.create(service.errorTopics(), Brokers.PARTITIONS);
		SlowWorkload workload = new SlowWorkload(this.backlog, millis, failOnceEvery);
		System.gc();
		try (ConfigurableApplicationContext context = service.start(this.brokers.servers, workload, style,
				"asyncapi.kafka.defaults.ordering=key", "asyncapi.kafka.defaults.parallelism=" + threads,
				"spring.kafka.listener.immediate-stop=true",
				"spring.kafka.listener.auto-startup=" + (contender != Contender.BLOCKING))) {
			if (contender == Contender.BLOCKING) {
				startOneForEachPartition(context);
			}
			return Map.of(RATE, workload.awaitRate());
		}
	}

	private static void startOneForEachPartition(ApplicationContext context) {
		for (MessageListenerContainer container : context.getBean(KafkaListenerEndpointRegistry.class)
			.getListenerContainers()) {
			((ConcurrentMessageListenerContainer<?, ?>) container).setConcurrency(Brokers.PARTITIONS);
			// Or the first to join has every partition until its next heartbeat
			container.getContainerProperties().getKafkaConsumerProperties().setProperty("heartbeat.interval.ms", "100");
			container.start();
		}
	}

}
