package io.github.asyncapikafka.internal.steering;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Future;

import io.github.asyncapikafka.internal.client.KafkaClients;
import io.github.asyncapikafka.internal.index.OperationQueue;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The steering actions of one journal topic, as far as this instance has read it. Several
 * threads may read it at once, since each record counts only the first time.
 */
final class SteeringJournal {

	private static final Log logger = LogFactory.getLog(SteeringJournal.class);

	final TopicPartition partition;

	private final Map<String, SteeringEntry> entries = new LinkedHashMap<>();

	private @Nullable Uuid topicId;

	private long next;

	/** The {@link System#nanoTime()} of the latest thing that is known of the topic. */
	private long seenAt = System.nanoTime();

	SteeringJournal(String topic) {
		this.partition = new TopicPartition(topic, 0);
	}

	/**
	 * Note what the topic is now, and start afresh if it was deleted.
	 * @param topic what it holds, or {@code null} if it does not exist
	 * @param askedAt the {@link System#nanoTime()} before the cluster was asked
	 */
	synchronized void describe(@Nullable TopicOffsets topic, long askedAt) {
		Uuid id = (topic != null) ? topic.topicId() : null;
		// Where brokers give no ids, only its end shows that a topic was created again
		boolean replaced = !Objects.equals(id, this.topicId) || (topic != null && topic.end(0) < this.next);
		if (replaced && (askedAt - this.seenAt > 0 || this.topicId == null)) {
			this.topicId = id;
			this.entries.clear();
			this.next = 0;
			this.seenAt = System.nanoTime();
		}
	}

	synchronized long next() {
		return this.next;
	}

	/**
	 * Take on the result of one poll.
	 * @param from where the consumer was before it
	 * @param to where it is now
	 */
	synchronized void read(List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, long from, long to) {
		if (from <= this.next && to > this.next) {
			records.stream().filter((record) -> record.offset() >= this.next).forEach(this::apply);
			this.next = to;
			this.seenAt = System.nanoTime();
		}
	}

	private void apply(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		String key = (record.key() != null) ? StandardCharsets.UTF_8.decode(record.key()).toString() : "";
		if (!key.startsWith(SteeringEntry.KEY_PREFIX)) {
			return;
		}
		try {
			String[] names = key.substring(SteeringEntry.KEY_PREFIX.length()).split("/", 2);
			byte[] bytes = WireRecords.copy(record.value());
			JsonNode value = (bytes != null) ? SteeringEntry.JSON.readTree(bytes) : null;
			SteeringEntry known = this.entries.get(names[0]);
			if (names.length == 1) {
				// A producer that retries may write it twice. The last counts, as it does
				// after compaction.
				SteeringEntry entry = (value == null) ? null
						: (known != null) ? known : new SteeringEntry(names[0], value, record.timestamp());
				this.entries.remove(names[0]);
				this.entries.compute(names[0], (id, none) -> entry);
			}
			else if (known != null) {
				known.apply(names[1], value);
			}
		}
		catch (RuntimeException ex) {
			logger.warn("Skipping offset %d of '%s', which is no steering action that this version knows (%s)"
				.formatted(record.offset(), this.partition.topic(), ex.getClass().getName()));
		}
	}

	/** Return one operation's actions, oldest first. */
	synchronized List<SteeringEntry> entries(OperationQueue queue) {
		return this.entries.values().stream().filter((entry) -> queue.covers(entry.scope)).toList();
	}

	/** Write some values, or delete the keys that have none, and wait for the broker. */
	void append(KafkaClients clients, Map<String, @Nullable JsonNode> values) {
		Producer<byte[], byte[]> producer = clients.producer();
		List<Future<RecordMetadata>> sent = new ArrayList<>();
		values.forEach((key, value) -> sent
			.add(producer.send(new ProducerRecord<>(this.partition.topic(), 0, key.getBytes(StandardCharsets.UTF_8),
					(value != null) ? SteeringEntry.JSON.writeValueAsBytes(value) : null))));
		sent.forEach(Deadline.in(AdminQueries.TIMEOUT.multipliedBy(2))::await);
	}

}
