package io.github.asyncapikafka.internal.consumer;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.Retention;
import io.github.asyncapikafka.internal.settle.Settlement;
import io.github.asyncapikafka.internal.timing.Ticker;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.internal.wire.RecordPlace;
import io.github.asyncapikafka.retry.FailureHeaders;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.support.KafkaHeaders;

/**
 * Reads the records again whose bytes were let go of, and the copies of those that
 * retention has removed. It has a thread and a consumer of its own while there are such
 * records, so new ones flow meanwhile.
 */
final class Rereader {

	/** Reading through this many offsets that are not wanted is quicker than a seek. */
	private static final long NEAR = 2000;

	private static final long IDLE_MILLIS = 30_000;

	private static final long LONGEST_REST_MILLIS = 5000;

	private static final long CLOCK_SKEW_MILLIS = 60_000;

	private final AtomicBoolean running = new AtomicBoolean();

	private final Semaphore wakeUps = new Semaphore(0);

	/** The offset of the first copy that the last search has found. */
	private final Map<Route, Long> firstFound = new HashMap<>();

	private final Retention retention;

	private final Map<String, Object> properties;

	private final Ticker ticker;

	private final ReplayControl replay;

	private final Runnable onProgress;

	private final RepeatingError error;

	private volatile boolean closed;

	Rereader(Settlement settlement, Map<String, Object> properties, ConsumerSetup setup, Runnable onProgress) {
		this.retention = settlement.retention();
		this.properties = properties;
		this.ticker = setup.ticker();
		this.replay = setup.replay();
		this.onProgress = onProgress;
		this.error = new RepeatingError(this.ticker,
				"The waiting records of " + setup.name() + " cannot be read again");
	}

	@Nullable String problem() {
		return this.error.problem();
	}

	void wake() {
		if (this.running.compareAndSet(false, true)) {
			Thread thread = new Thread(this::run, Thread.currentThread().getName() + "-reader");
			thread.setDaemon(true);
			thread.start();
		}
		if (this.wakeUps.availablePermits() == 0) {
			this.wakeUps.release();
		}
	}

	void close() {
		this.closed = true;
		this.wakeUps.release();
	}

	private void run() {
		try {
			Thread.sleep(Math.max(0, this.error.retryAt() - this.ticker.now()));
			try (SideReader reader = new SideReader(this.properties)) {
				while (this.wakeUps.tryAcquire(IDLE_MILLIS, TimeUnit.MILLISECONDS) && !this.closed) {
					salvage(reader);
					long rest = sweep(reader);
					this.error.succeeded();
					Thread.sleep(rest);
				}
			}
		}
		catch (InterruptedException | RuntimeException ex) {
			this.error.failed(ex);
		}
		finally {
			this.running.set(false);
		}
	}

	/**
	 * Pass once through the partitions from their first wanted record to their last. What
	 * becomes wanted behind it is left to the next pass.
	 * @return how long to rest: as long as it has spent on records that nobody wanted
	 */
	private long sweep(SideReader reader) {
		long began = this.ticker.now();
		Map<TopicPartition, Long> positions = new HashMap<>();
		double read = 1;
		double wanted = 1;
		for (Map<TopicPartition, Long> next = this.retention.wanted(positions); !next.isEmpty()
				&& !this.closed; next = this.retention.wanted(positions)) {
			aim(reader.kafka, next, positions);
			try {
				ConsumerRecords<ByteBuffer, ByteBuffer> records = reader.poll();
				read += records.count();
				for (Map.Entry<TopicPartition, OffsetAndMetadata> end : records.nextOffsets().entrySet()) {
					long from = Objects.requireNonNull(positions.put(end.getKey(), end.getValue().offset()));
					wanted += this.retention.refill(end.getKey(),
							records.records(end.getKey()).stream().map(this.replay::edit).toList(), from,
							end.getValue().offset());
				}
			}
			catch (OffsetOutOfRangeException ex) {
				Map<TopicPartition, Long> starts = reader.kafka.beginningOffsets(ex.partitions(), SideReader.TIMEOUT);
				if (starts.entrySet()
					.stream()
					.anyMatch((start) -> start.getValue() <= positions.getOrDefault(start.getKey(), 0L))) {
					throw ex;
				}
				starts.forEach(this.retention::removeBefore);
				positions.keySet().removeAll(starts.keySet());
			}
			this.onProgress.run();
		}
		return Math.min(LONGEST_REST_MILLIS, (long) ((this.ticker.now() - began) * (1 - wanted / read)));
	}

	private static void aim(Consumer<?, ?> kafka, Map<TopicPartition, Long> wanted,
			Map<TopicPartition, Long> positions) {
		Set<TopicPartition> assigned = kafka.assignment();
		if (!assigned.equals(wanted.keySet())) {
			kafka.assign(wanted.keySet());
		}
		wanted.forEach((partition, offset) -> {
			Long position = assigned.contains(partition) ? positions.get(partition) : null;
			if (position == null || offset > position + NEAR) {
				kafka.seek(partition, offset);
				positions.put(partition, offset);
			}
		});
	}

	private void salvage(SideReader reader) {
		this.retention.removed()
			.stream()
			.collect(Collectors.groupingBy((delivery) -> OperationAttempt.of(delivery).topic()))
			.forEach((topic, removed) -> {
				Map<RecordPlace, Delivery> missing = new HashMap<>();
				removed.forEach((each) -> missing
					.put(new RecordPlace(each.partition().topic(), each.partition().partition(), each.offset()), each));
				long since = removed.stream()
					.mapToLong((each) -> Math.max(0,
							each.due() + this.ticker.wallOffset() - CLOCK_SKEW_MILLIS
									- Math.max(each.delay(), each.attempt().delay())))
					.min()
					.orElseThrow();
				Map<TopicPartition, Long> times = reader.kafka.partitionsFor(topic, SideReader.TIMEOUT)
					.stream()
					.collect(Collectors.toMap((info) -> new TopicPartition(topic, info.partition()), (info) -> since));
				Map<TopicPartition, Long> starts = new HashMap<>();
				reader.kafka.offsetsForTimes(times, SideReader.TIMEOUT)
					.forEach((partition, first) -> starts.compute(partition,
							(same, none) -> (first != null) ? first.offset() : null));
				search(reader, starts, missing);
				missing.values().forEach((delivery) -> this.retention.salvage(delivery, null, this.ticker.now()));
				this.onProgress.run();
			});
	}

	/**
	 * Look for copies from where the last search has found its first. Records that are
	 * given up are looked for a few at a time and in their order, and each search would
	 * otherwise read the whole retry topic.
	 * @param starts the offsets of the retry topic before which there is none
	 */
	private void search(SideReader reader, Map<TopicPartition, Long> starts, Map<RecordPlace, Delivery> missing) {
		Map<TopicPartition, Long> ends = reader.kafka.endOffsets(starts.keySet(), SideReader.TIMEOUT);
		List<TopicPartition> origins = missing.values().stream().map(Delivery::partition).distinct().toList();
		Map<TopicPartition, Long> likely = new HashMap<>(starts);
		likely.replaceAll((retries, start) -> origins.stream()
			.flatMap((origin) -> Stream.ofNullable(this.firstFound.get(new Route(origin, retries))))
			.min(Long::compare)
			.filter((offset) -> offset > start && offset < ends.getOrDefault(retries, 0L))
			.orElse(start));
		Map<Route, Long> found = new HashMap<>();
		reader.read(likely, ends, (copy) -> salvage(copy, missing, found), missing::isEmpty);
		if (!missing.isEmpty()) {
			reader.read(starts, likely, (copy) -> salvage(copy, missing, found), missing::isEmpty);
		}
		this.firstFound.putAll(found);
	}

	private void salvage(ConsumerRecord<ByteBuffer, ByteBuffer> copy, Map<RecordPlace, Delivery> missing,
			Map<Route, Long> found) {
		FailureHeaders origin = FailureHeaders.read(copy.headers());
		RecordPlace place = new RecordPlace(String.valueOf(origin.topic()),
				Objects.requireNonNullElse(origin.partition(), -1), Objects.requireNonNullElse(origin.offset(), -1L));
		Delivery delivery = missing.get(place);
		if (delivery != null && delivery.attempt().isTrace(copy)
				&& OperationAttempt.of(delivery).groupId().equals(origin.groupId())
				&& this.retention.matches(delivery, copy.key(),
						HeaderValues.number(copy.headers(), KafkaHeaders.ORIGINAL_TIMESTAMP),
						HeaderValues.text(copy.headers(), FailureHeaders.TOPIC_ID))) {
			missing.remove(place);
			found.merge(new Route(delivery.partition(), new TopicPartition(copy.topic(), copy.partition())),
					copy.offset(), Math::min);
			this.retention.salvage(delivery, copy, this.ticker.now());
		}
	}

	/** A partition of the main topic, and one that has copies of its records. */
	private record Route(TopicPartition origin, TopicPartition retries) {
	}

}
