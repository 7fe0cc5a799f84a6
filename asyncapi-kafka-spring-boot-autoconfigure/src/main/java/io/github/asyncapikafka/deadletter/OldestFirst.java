package io.github.asyncapikafka.deadletter;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;

import io.github.asyncapikafka.wire.WireRecords;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * An operation's dead letters in the one order that listing, replaying and discarding
 * share: by time across partitions, and by offset within each. A limit therefore picks
 * the same records for all three.
 */
final class OldestFirst implements AutoCloseable {

	private final Map<TopicPartition, Deque<Entry>> ahead = new HashMap<>();

	private final PriorityQueue<Entry> heads = new PriorityQueue<>(
			Comparator.comparingLong(Entry::timestamp).thenComparingInt((entry) -> entry.partition().partition()));

	private final OperationQueue queue;

	private final Scan scan;

	private boolean needsRecords = true;

	OldestFirst(Consumer<ByteBuffer, ByteBuffer> consumer, OperationQueue queue, Map<TopicPartition, Range> ranges) {
		this.queue = queue;
		this.scan = new Scan(consumer, ranges);
	}

	/**
	 * Choose the oldest of an operation's pending dead letters.
	 */
	static Tally choose(OperationQueue queue, BacklogCounter.Pending pending, Readers readers, long limit,
			BooleanSupplier stopping) {
		Tally chosen = new Tally();
		if (pending.complete() && limit >= pending.backlog().pending()) {
			chosen.addAll(pending.ranges(), pending.backlog().pending());
		}
		else {
			try (OldestFirst letters = new OldestFirst(readers.of(queue), queue, pending.ranges())) {
				Entry entry;
				while (chosen.count() < limit && !stopping.getAsBoolean() && (entry = letters.next()) != null) {
					chosen.add(entry.partition(), entry.offset());
				}
			}
		}
		return chosen;
	}

	@Nullable Entry next() {
		while (this.needsRecords) {
			this.needsRecords = this.scan.next((partition) -> ahead(partition).isEmpty(), this::add);
		}
		Entry next = this.heads.poll();
		if (next != null) {
			Deque<Entry> rest = ahead(next.partition());
			rest.removeFirst();
			this.needsRecords = rest.isEmpty();
			if (!rest.isEmpty()) {
				this.heads.add(rest.getFirst());
			}
		}
		return next;
	}

	private void add(TopicPartition partition, ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		if (this.queue.owns(record)) {
			Entry entry = new Entry(partition, record.offset(), record.timestamp(), WireRecords.memorySize(record));
			if (ahead(partition).isEmpty()) {
				this.heads.add(entry);
			}
			ahead(partition).add(entry);
		}
	}

	private Deque<Entry> ahead(TopicPartition partition) {
		return this.ahead.computeIfAbsent(partition, (key) -> new ArrayDeque<>());
	}

	@Override
	public void close() {
		this.scan.close();
	}

	record Entry(TopicPartition partition, long offset, long timestamp, int size) {
	}

}
