package io.github.asyncapikafka.internal.journal;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;

import io.github.asyncapikafka.internal.client.KafkaClients;
import io.github.asyncapikafka.internal.client.Reading;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.position.JournalPointer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One journal topic, as far as this instance has read it. Methods throw Kafka's own
 * exceptions.
 */
public final class Journal {

	private static final Log logger = LogFactory.getLog(Journal.class);

	private static final Duration TIMEOUT = Duration.ofSeconds(10);

	private final TopicPartition partition;

	final KafkaClients clients;

	private ContentsBuilder builder = new ContentsBuilder(Uuid.ZERO_UUID);

	private @Nullable Uuid topicId;

	private long next;

	/** The {@link System#nanoTime()} after the last read. */
	private long readAt = System.nanoTime();

	private volatile Contents contents = Contents.ABSENT;

	public Journal(String topic, KafkaClients clients) {
		this.partition = new TopicPartition(topic, 0);
		this.clients = clients;
	}

	/** Return what was last read, without waiting. */
	public Contents contents() {
		return this.contents;
	}

	/**
	 * Read what is new.
	 * @param topic what the topic holds, or {@code null} if it does not exist
	 * @return the contents
	 */
	public synchronized Contents catchUp(@Nullable TopicOffsets topic) {
		Uuid id = (topic != null) ? topic.topicId() : null;
		// Where brokers give no ids, only its end shows that a topic was created again
		boolean shrunk = topic != null && topic.end(0) < this.next && topic.observedAt() - this.readAt > 0;
		if (shrunk || !Objects.equals(id, this.topicId)) {
			this.topicId = id;
			this.builder = new ContentsBuilder(Objects.requireNonNullElse(id, Uuid.ZERO_UUID));
			this.next = 0;
			this.contents = Contents.ABSENT;
		}
		return (topic != null) ? readTo(topic.end(0)) : Contents.ABSENT;
	}

	public void store(Origin origin) {
		append(List.of(Note.of(origin)));
	}

	public void store(Bookmark bookmark) {
		append(List.of(Note.of(bookmark)));
	}

	public Contents requestStop(String id, String principal) {
		return append(List.of(Note.stop(id, principal))).contents();
	}

	/**
	 * Write some notes, and read up to them.
	 */
	Written append(List<Note> notes) {
		Producer<byte[], byte[]> producer = this.clients.producer();
		List<Future<RecordMetadata>> sent = notes.stream()
			.map((note) -> producer.send(note.write(this.partition.topic())))
			.toList();
		Deadline deadline = Deadline.in(TIMEOUT);
		RecordMetadata last = sent.stream().map(deadline::await).toList().get(sent.size() - 1);
		return new Written(readTo(last.offset() + 1), last.timestamp());
	}

	private synchronized Contents readTo(long end) {
		if (this.next < end) {
			try {
				this.clients.read(this.partition.topic(), Reading.JOURNAL, (consumer) -> read(consumer, end));
			}
			finally {
				this.readAt = System.nanoTime();
				this.contents = this.builder.publish();
			}
		}
		else if (!this.contents.exists()) {
			this.contents = this.builder.publish();
		}
		return this.contents;
	}

	private void read(Consumer<ByteBuffer, ByteBuffer> consumer, long end) {
		consumer.assign(List.of(this.partition));
		consumer.seek(this.partition, this.next);
		Deadline silence = Deadline.in(TIMEOUT);
		while (this.next < end) {
			consumer.poll(Duration.ofMillis(50)).forEach(this::apply);
			long position = consumer.position(this.partition, TIMEOUT);
			if (position > this.next) {
				silence = Deadline.in(TIMEOUT);
			}
			else if (silence.hasPassed()) {
				throw new TimeoutException("No broker has sent the records of " + this.partition);
			}
			this.next = position;
		}
	}

	private void apply(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		// Consumers keep their positions in the same topic
		if (record.key() != null && StandardCharsets.UTF_8.decode(record.key().duplicate())
			.toString()
			.startsWith(JournalPointer.KEY_PREFIX)) {
			return;
		}
		try {
			this.builder.apply(Note.read(record), record.offset(), record.timestamp());
		}
		catch (RuntimeException ex) {
			logger.warn("Skipping offset %d of '%s', which is no record of a dead-letter journal (%s)"
				.formatted(record.offset(), this.partition.topic(), ex.getClass().getName()));
		}
	}

	/**
	 * The result of a write.
	 *
	 * @param contents the journal, with what was written
	 * @param time the broker's time then
	 */
	record Written(Contents contents, long time) {
	}

}
