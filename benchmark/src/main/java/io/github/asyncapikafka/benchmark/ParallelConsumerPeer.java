package io.github.asyncapikafka.benchmark;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.UUID;

import io.confluent.parallelconsumer.ParallelConsumerOptions;
import io.confluent.parallelconsumer.ParallelStreamProcessor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Runs Confluent's parallel consumer once for each line of its input, so that its JVM
 * stays as warm as the starter's.
 */
public final class ParallelConsumerPeer {

	private ParallelConsumerPeer() {
	}

	static Jvm start(Brokers brokers, String topic) throws IOException {
		return new Jvm(System.getProperty("peer.clients") + File.pathSeparator + System.getProperty("java.class.path"),
				List.of("-Xms1g", "-Xmx1g", "-Dlogback.configurationFile=benchmark/logback.xml"),
				ParallelConsumerPeer.class, brokers.servers, topic);
	}

	public static void main(String[] args) {
		new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).lines()
			.map((line) -> line.split(" "))
			.forEach((run) -> Jvm.report(
					Map.of(Keyed.RATE, measure(args[0], args[1], Integer.parseInt(run[0]), Integer.parseInt(run[1])))));
		System.exit(0);
	}

	private static double measure(String servers, String topic, int threads, int millis) {
		SlowWorkload workload = new SlowWorkload(Keys.USUAL, millis, 0);
		System.gc();
		try (ParallelStreamProcessor<String, String> processor = ParallelStreamProcessor
			.createEosStreamProcessor(ParallelConsumerOptions.<String, String>builder()
				.ordering(ParallelConsumerOptions.ProcessingOrder.KEY)
				.maxConcurrency(threads)
				.consumer(new KafkaConsumer<>(
						Map.of("bootstrap.servers", servers, "group.id", UUID.randomUUID().toString(),
								"enable.auto.commit", false, "auto.offset.reset", "earliest"),
						new StringDeserializer(), new StringDeserializer()))
				.build())) {
			processor.subscribe(List.of(topic));
			processor.poll((records) -> workload.handle(Payloads.id(records.value())));
			return workload.awaitRate();
		}
	}

}
