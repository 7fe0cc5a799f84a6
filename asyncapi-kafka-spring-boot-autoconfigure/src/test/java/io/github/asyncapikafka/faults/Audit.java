package io.github.asyncapikafka.faults;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Compares what was produced with the application's journal and the DLQ. It uses no class
 * of the starter.
 *
 * @param produced the records that the brokers acknowledged
 * @param handled those that the listener handled, with their bytes intact
 * @param deadLettered the others that are in the DLQ, with their bytes intact
 * @param lost those that are neither
 * @param changed journal lines and dead letters that match no produced record
 * @param duplicates successes and dead letters beyond a record's first
 */
record Audit(int produced, int handled, int deadLettered, int lost, int changed, int duplicates) {

	static Audit of(Orders orders, int produced, List<String> journal,
			List<ConsumerRecord<byte[], byte[]>> deadLetters) {
		Map<String, Long> handled = count(journal.stream());
		Map<String, Long> dead = count(
				deadLetters.stream().map((record) -> entry(record.key(), record.value(), record.headers())));
		Set<String> expected = IntStream.range(0, produced)
			.mapToObj(orders::get)
			.map((record) -> entry(record.key(), record.value(), record.headers()))
			.collect(Collectors.toSet());
		int intact = expected.stream()
			.mapToInt((entry) -> (int) (handled.getOrDefault(entry, 0L) + dead.getOrDefault(entry, 0L)))
			.sum();
		int succeeded = (int) expected.stream().filter(handled::containsKey).count();
		int found = (int) expected.stream()
			.filter((entry) -> handled.containsKey(entry) || dead.containsKey(entry))
			.count();
		return new Audit(produced, succeeded, found - succeeded, produced - found,
				journal.size() + deadLetters.size() - intact, intact - found);
	}

	void assertPassed() {
		assertThat(this.lost).as("lost records in %s", this).isZero();
		assertThat(this.changed).as("changed records in %s", this).isZero();
	}

	private static String entry(byte[] key, byte[] value, Headers headers) {
		return Orders.number(value) + " " + Orders.digest(key, value, headers);
	}

	private static Map<String, Long> count(Stream<String> entries) {
		return entries.collect(Collectors.groupingBy((entry) -> entry, Collectors.counting()));
	}

}
