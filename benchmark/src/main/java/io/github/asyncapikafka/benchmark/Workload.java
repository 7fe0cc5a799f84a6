package io.github.asyncapikafka.benchmark;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * What listeners do with a record: nothing but fail or not, and keep count.
 */
class Workload {

	private final int failEvery;

	private final boolean[] handled;

	private final AtomicInteger healthyLeft = new AtomicInteger();

	private final int healthy;

	/** How many healthy records the audit has found in the error topics. */
	int wronged;

	private volatile long firstCall;

	private volatile long lastHealthy;

	/**
	 * Create a workload.
	 * @param failEvery 1 for all records to fail, 100 for 1%, or 0 for none
	 */
	Workload(int count, int failEvery) {
		this.failEvery = failEvery;
		this.handled = new boolean[count];
		this.healthy = (int) IntStream.range(0, count).filter((id) -> !fails(id)).count();
		this.healthyLeft.set(this.healthy);
	}

	void handle(int id) {
		started();
		if (fails(id)) {
			throw new IllegalStateException("The payment provider is unavailable");
		}
		done(id);
	}

	final void done(int id) {
		if (!this.handled[id]) {
			this.handled[id] = true;
			if (this.healthyLeft.decrementAndGet() == 0) {
				this.lastHealthy = System.nanoTime();
			}
		}
	}

	final boolean isDone(int id) {
		return this.handled[id];
	}

	/**
	 * Fail if records had to keep an order, and did not.
	 */
	void checkOrder() {
	}

	void started() {
		if (this.firstCall == 0) {
			this.firstCall = System.nanoTime();
		}
	}

	final boolean fails(int id) {
		return this.failEvery > 0 && (id + 1) % this.failEvery == 0;
	}

	int count() {
		return this.handled.length;
	}

	int failures() {
		return count() - this.healthy;
	}

	int healthyLeft() {
		return this.healthyLeft.get();
	}

	boolean healthyDone() {
		return this.healthy == 0 || this.lastHealthy != 0;
	}

	double seconds() {
		return (this.firstCall != 0) ? (System.nanoTime() - this.firstCall) / 1e9 : 0;
	}

	/** Healthy records a second if there are any, else dead letters a second. */
	double rate(long deadLetters) {
		if (this.healthy == 0) {
			return deadLetters / seconds();
		}
		return (this.healthy - this.healthyLeft.get())
				/ (healthyDone() ? (this.lastHealthy - this.firstCall) / 1e9 : seconds());
	}

	/**
	 * Fail unless every record that the group has committed was handled, or is in one of
	 * the topics with the same bytes.
	 * @return the bytes of the headers of the last record read
	 */
	double audit(Brokers brokers, String group, List<String> topics, int bytes) throws Exception {
		boolean[] safe = this.handled.clone();
		int headerBytes = 0;
		for (String topic : topics) {
			try (Consumer<byte[], byte[]> consumer = brokers.consumer(topic, "audit")) {
				Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
				while (ends.entrySet().stream().anyMatch((end) -> consumer.position(end.getKey()) < end.getValue())) {
					for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
						int id = Integer.parseInt(new String(record.key(), StandardCharsets.UTF_8));
						safe[id] |= Arrays.equals(record.value(), Payloads.value(id, bytes));
						this.wronged += fails(id) ? 0 : 1;
						headerBytes = Stream.of(record.headers().toArray())
							.mapToInt((header) -> header.key().length() + header.value().length)
							.sum();
					}
				}
			}
		}
		List<Long> committed = new ArrayList<>();
		brokers.admin.listConsumerGroupOffsets(group)
			.partitionsToOffsetAndMetadata()
			.get()
			.forEach((partition, end) -> {
				LongStream.range(0, end.offset())
					.forEach((offset) -> committed.add(offset * Brokers.PARTITIONS + partition.partition()));
			});
		long lost = committed.stream().filter((id) -> !safe[id.intValue()]).count();
		if (lost > 0 || committed.isEmpty()) {
			throw new IllegalStateException(
					lost + " of " + committed.size() + " committed records were lost or changed");
		}
		return headerBytes;
	}

}
