package io.github.asyncapikafka.faults;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;

import org.springframework.util.DigestUtils;

/**
 * The workload. An order's bytes follow from the seed and its number, so the audit can
 * tell what each should be without asking the application.
 *
 * @param seed the run's seed
 * @param topic the main topic, after which the error topics and groups are named
 * @param promise what the orders put to the test
 */
record Orders(long seed, String topic, Mode.Promise promise) {

	static final int PARTITIONS = 3;

	private static final int FAILING_PERCENT = Integer.getInteger("faults.failing", 40);

	/** Where the run keeps its journal, logs and conditions. */
	Path directory() {
		return Path.of("target", "faults", this.topic);
	}

	String dlq() {
		return this.topic + ".dlq";
	}

	/** The starter's journal, which is not the suite's {@link Journal} of calls. */
	String journal() {
		return this.topic + ".journal";
	}

	/** Where a listener in transactions sends a copy of each order. */
	String invoices() {
		return this.topic + ".invoices";
	}

	List<String> retryTopics() {
		return List.of(this.topic + ".retry-0", this.topic + ".retry-1");
	}

	List<String> errorTopics() {
		return Stream.concat(retryTopics().stream(), Stream.of(dlq())).toList();
	}

	String group() {
		return this.topic + ".billing";
	}

	String retryGroup() {
		return group() + ".retry";
	}

	ProducerRecord<byte[], byte[]> get(int number) {
		SplittableRandom random = new SplittableRandom(this.seed * 1_000_003 + number);
		byte[] value = bytes(random, 5 + random.nextInt(600));
		int fate = random.nextInt(100 * (Fate.values().length - 1) / FAILING_PERCENT);
		ByteBuffer.wrap(value).putInt(number).put((byte) ((fate < Fate.values().length) ? fate : 0));
		return new ProducerRecord<>(this.topic, null, (random.nextInt(10) > 0) ? key(random) : null, value,
				List.of(new RecordHeader("tag", bytes(random, 8)), new RecordHeader("tag", null)));
	}

	private byte[] key(SplittableRandom random) {
		if (!this.promise.keepsOrder()) {
			return bytes(random, 2);
		}
		// A few keys with long queues, and enough others to overflow a commit's metadata
		return ByteBuffer.allocate(4).putInt(random.nextInt((random.nextInt(6) == 0) ? 64 : 32_768)).array();
	}

	static int number(byte[] value) {
		return ByteBuffer.wrap(value).getInt();
	}

	static Fate fate(byte[] value) {
		return Fate.values()[value[4]];
	}

	/**
	 * A digest of the key, the value and all headers but those that describe a failure.
	 */
	static String digest(byte[] key, byte[] value, Headers headers) {
		StringBuilder content = new StringBuilder(Arrays.toString(key)).append(Arrays.toString(value));
		for (Header header : headers) {
			if (!header.key().startsWith("kafka_") && !header.key().startsWith("retry_topic-")) {
				content.append(header.key()).append(Arrays.toString(header.value()));
			}
		}
		return DigestUtils.md5DigestAsHex(content.toString().getBytes(StandardCharsets.UTF_8));
	}

	private static byte[] bytes(SplittableRandom random, int length) {
		byte[] bytes = new byte[length];
		random.nextBytes(bytes);
		return bytes;
	}

	enum Fate {

		SUCCEEDS, FAILS_ONCE, FAILS_TWICE, ALWAYS_FAILS, UNREADABLE

	}

}
