package io.github.asyncapikafka.benchmark;

import java.nio.charset.StandardCharsets;
import java.util.Random;

import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * JSON orders that can be made again from their id, for the audit.
 */
final class Payloads {

	private static final String NOISE = new Random(1).ints(1 << 20, 'a', 'z' + 1)
		.collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
		.toString();

	private Payloads() {
	}

	static ProducerRecord<byte[], byte[]> record(String topic, int id, int bytes) {
		return record(topic, id % Brokers.PARTITIONS, id, bytes);
	}

	static ProducerRecord<byte[], byte[]> record(String topic, int partition, int id, int bytes) {
		return new ProducerRecord<>(topic, partition, String.valueOf(id).getBytes(StandardCharsets.UTF_8),
				value(id, bytes));
	}

	static byte[] value(int id, int bytes) {
		String head = "{\"id\":" + id + ",\"note\":\"";
		int from = (int) (id * 7919L % (NOISE.length() - bytes));
		return (head + NOISE.substring(from, from + bytes - head.length() - 2) + "\"}")
			.getBytes(StandardCharsets.UTF_8);
	}

	static int id(String value) {
		return Integer.parseInt(value, "{\"id\":".length(), value.indexOf(','), 10);
	}

	record Order(int id, String note) {
	}

}
