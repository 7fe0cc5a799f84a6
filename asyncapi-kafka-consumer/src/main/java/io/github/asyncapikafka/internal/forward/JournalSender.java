package io.github.asyncapikafka.internal.forward;

import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

import io.github.asyncapikafka.internal.position.JournalPointer;
import io.github.asyncapikafka.internal.position.PositionJournal;
import io.github.asyncapikafka.internal.timing.Ticker;
import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes the chunks of positions to one operation's journal. That is looked up, or
 * created, whenever the producer may have forgotten it, since the producer's own request
 * could create a topic that is not compacted.
 */
final class JournalSender implements PositionJournal {

	private static final long IDLE_MILLIS = 2000;

	private static final byte[] EMPTY_OBJECT = { '{', '}' };

	private final Operation operation;

	private final Producers producers;

	private final TopicLookup topics;

	private final Executor thread;

	private volatile long checkedUntil;

	/**
	 * Why the last look failed. The further chunks of the same position fail without one.
	 */
	private @Nullable RuntimeException failure;

	private long failedAt;

	JournalSender(Operation operation, Producers producers, TopicLookup topics, Executor thread) {
		this.operation = operation;
		this.producers = producers;
		this.topics = topics;
		this.thread = thread;
	}

	@Override
	public CompletableFuture<Long> append(String key, byte @Nullable [] value) {
		long askedAt = Ticker.SYSTEM.now();
		ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
				Objects.requireNonNull(this.operation.chain()).journal(), 0, key.getBytes(StandardCharsets.UTF_8),
				(value != null) ? EMPTY_OBJECT : null);
		if (value != null) {
			record.headers().add(JournalPointer.HEADER, value);
		}
		return CompletableFuture.runAsync(() -> check(askedAt), this.thread)
			.thenComposeAsync((checked) -> send(record), this.thread);
	}

	private void check(long askedAt) {
		if (this.failure != null && askedAt <= this.failedAt) {
			throw this.failure;
		}
		try {
			if (Ticker.SYSTEM.now() > this.checkedUntil) {
				this.topics.ensureJournal(this.operation);
				this.checkedUntil = Ticker.SYSTEM.now() + IDLE_MILLIS;
			}
		}
		catch (RuntimeException ex) {
			this.failure = ex;
			this.failedAt = Ticker.SYSTEM.now();
			throw ex;
		}
	}

	private CompletableFuture<Long> send(ProducerRecord<byte[], byte[]> record) {
		CompletableFuture<Long> offset = new CompletableFuture<>();
		this.producers.send(record, (metadata, failure) -> {
			this.checkedUntil = (failure == null) ? Ticker.SYSTEM.now() + IDLE_MILLIS : 0;
			if (failure == null) {
				offset.complete(metadata.offset());
			}
			else {
				offset.completeExceptionally(new IllegalStateException(
						"writing to " + record.topic() + " fails: " + ForwardFailures.explain(failure)));
			}
		});
		return offset;
	}

}
