package io.github.asyncapikafka.retry;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the wire bytes of the records that the listener is working on, and keeps commits
 * behind their forwards. It never seeks, so a listener runs once for each record however
 * long the forward takes; a partition whose forwards pile up is paused instead.
 */
final class ForwardingConsumer extends PausingConsumer {

	private static final Log logger = LogFactory.getLog(ForwardingConsumer.class);

	// The application's ConsumerPostProcessors may hide this consumer from the container
	private static final ThreadLocal<@Nullable ForwardingConsumer> current = new ThreadLocal<>();

	private static final Duration PAUSE_AFTER = Duration.ofSeconds(2);

	private static final Duration HANDOVER_TIMEOUT = Duration.ofSeconds(4);

	private static final long MIN_SETTLING_POLL_MILLIS = 10;

	private static final long MAX_SETTLING_POLL_MILLIS = 250;

	private final Map<TopicPartition, Batch> batches = new HashMap<>();

	private final Map<String, Hop> hops;

	private final Forwarder.Sender sender;

	private final CommitGate gate;

	private final Companions companions;

	private int unfinished;

	ForwardingConsumer(Consumer<ByteBuffer, ByteBuffer> delegate, Map<String, Hop> hops, Forwarder.Sender sender,
			OffsetCommitCallback onCommit, Companions companions) {
		super(delegate);
		this.hops = hops;
		this.sender = sender;
		this.gate = new CommitGate(delegate, onCommit);
		this.companions = companions;
	}

	/**
	 * Return the consumer that the calling thread polls.
	 */
	static ForwardingConsumer current() {
		return Objects.requireNonNull(current.get(), "Not on the thread of a bound listener's consumer");
	}

	/**
	 * Return whether an exception made the container drop records that it had polled.
	 */
	static boolean hasAbandonedRecords(Exception ex) {
		ForwardingConsumer consumer = current.get();
		return consumer != null && consumer.unfinished > 0 && !consumer.isCommitFailure(ex);
	}

	@Override
	public ConsumerRecords<ByteBuffer, ByteBuffer> poll(Duration timeout) {
		current.set(this);
		this.unfinished = 0;
		this.companions.followPause();
		// Throttling comes first: a forward that settles after it is committed right away
		long longestWait = Math.min(timeout.toMillis(), throttle());
		if (!this.gate.commit(null)) {
			longestWait = Math.min(longestWait, MAX_SETTLING_POLL_MILLIS);
		}
		ConsumerRecords<ByteBuffer, ByteBuffer> records = this.delegate.poll(Duration.ofMillis(longestWait));
		if (!records.isEmpty()) {
			this.unfinished = records.count();
			this.batches.clear();
			records.partitions().forEach((partition) -> deliver(partition, records.records(partition)));
		}
		return records;
	}

	/**
	 * Pause the partitions whose forwards are slow or take too much memory.
	 * @return the milliseconds after which to look again
	 */
	private long throttle() {
		long next = Long.MAX_VALUE;
		for (Map.Entry<TopicPartition, PartitionLedger> entry : this.gate.ledgers().entrySet()) {
			Forward oldest = entry.getValue().oldestUnacknowledged();
			long age = (oldest != null) ? oldest.ageMillis() : 0;
			setPaused(entry.getKey(), oldest != null && (age > PAUSE_AFTER.toMillis() || this.sender.isOverBudget()));
			if (oldest != null) {
				next = Math.min(next, Math.min(MIN_SETTLING_POLL_MILLIS + age / 16, MAX_SETTLING_POLL_MILLIS));
			}
		}
		return next;
	}

	private void deliver(TopicPartition partition, List<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
		PartitionLedger ledger = this.gate.ledger(partition);
		long previousEnd = ledger.deliver(records.get(0).offset(), records.get(records.size() - 1).offset() + 1);
		this.batches.put(partition, new Batch(records, previousEnd, ledger));
	}

	/**
	 * Find the wire form of a record that the latest poll returned.
	 */
	Delivery delivery(ConsumerRecord<?, ?> record) {
		Batch batch = this.batches.get(new TopicPartition(record.topic(), record.partition()));
		int index = (batch != null)
				? Collections.binarySearch(batch.records(), record, Comparator.comparingLong(ConsumerRecord::offset))
				: -1;
		if (batch == null || index < 0) {
			throw new IllegalStateException(
					"Record " + record.topic() + "-" + record.partition() + "@" + record.offset()
							+ " was not polled. Interceptors must keep a record's topic, partition and offset.");
		}
		long previousEnd = (index > 0) ? batch.records().get(index - 1).offset() + 1 : batch.previousEnd();
		return new Delivery(batch.records().get(index), Objects.requireNonNull(this.hops.get(record.topic())),
				previousEnd, batch.ledger(), this.sender);
	}

	int attempt(String topic) {
		return Objects.requireNonNull(this.hops.get(topic)).attempt();
	}

	boolean isCommitFailure(Exception ex) {
		return this.gate.threw(ex);
	}

	/**
	 * Note that the listener did not finish, even if it was its own commit that threw.
	 */
	void listenerThrew() {
		this.gate.forgetFailure();
	}

	void recordFinished() {
		this.unfinished--;
	}

	@Override
	void release(Collection<TopicPartition> partitions, boolean stillOwned) {
		List<PartitionLedger> ledgers = partitions.stream()
			.map(this.gate.ledgers()::get)
			.filter(Objects::nonNull)
			.toList();
		try {
			if (stillOwned && !ledgers.isEmpty()) {
				ledgers.forEach(this::awaitForwards);
				this.gate.commitLast(HANDOVER_TIMEOUT);
			}
		}
		catch (KafkaException ex) {
			logger.warn("Could not commit " + partitions + " before giving them up: " + ex);
		}
		finally {
			ledgers.forEach(PartitionLedger::release);
			for (TopicPartition partition : partitions) {
				this.gate.ledgers().remove(partition);
				this.batches.remove(partition);
			}
		}
	}

	private void awaitForwards(PartitionLedger ledger) {
		Forward oldest = ledger.oldestUnacknowledged();
		while (oldest != null && oldest.awaitAcknowledgment(HANDOVER_TIMEOUT.toMillis() - oldest.ageMillis())) {
			oldest = ledger.oldestUnacknowledged();
		}
	}

	@Override
	public void close(CloseOptions options) {
		try {
			super.close(options);
		}
		finally {
			current.remove();
			this.companions.followStop();
		}
	}

	@Override
	public void commitSync() {
		commitSync(delivered());
	}

	@Override
	public void commitSync(Duration timeout) {
		commitSync(delivered(), timeout);
	}

	@Override
	public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets) {
		commitSync(offsets, null);
	}

	@Override
	public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets, @Nullable Duration timeout) {
		this.gate.request(offsets);
		this.gate.commit(timeout);
	}

	@Override
	public void commitAsync() {
		commitAsync(null);
	}

	@Override
	public void commitAsync(@Nullable OffsetCommitCallback callback) {
		commitAsync(delivered(), callback);
	}

	@Override
	public void commitAsync(Map<TopicPartition, OffsetAndMetadata> offsets, @Nullable OffsetCommitCallback callback) {
		this.gate.request(offsets);
		this.gate.commitAsync(callback);
	}

	private Map<TopicPartition, OffsetAndMetadata> delivered() {
		return this.gate.ledgers()
			.keySet()
			.stream()
			.collect(Collectors.toMap(Function.identity(), (partition) -> new OffsetAndMetadata(position(partition))));
	}

	private record Batch(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, long previousEnd,
			PartitionLedger ledger) {
	}

}
