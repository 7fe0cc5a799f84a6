package io.github.asyncapikafka.internal.forward;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Supplier;

import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.timing.Ticker;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

import org.springframework.core.NestedExceptionUtils;

/**
 * Writes copies and their records' offsets in one transaction. It has a producer of its
 * own, since the application's would serialize the bytes again, and replaces it after any
 * failure: the next one ends whatever was left open.
 */
public final class TransactionalSender implements AutoCloseable {

	/** An open transaction holds its partitions up after a crash, until it times out. */
	public static final int TRANSACTION_TIMEOUT_MILLIS = 15_000;

	/**
	 * After this the producer may have forgotten a topic, and its request could create
	 * it.
	 */
	private static final long IDLE_MILLIS = 2000;

	private final Map<String, Long> lastWritten = new HashMap<>();

	private final TopicSender.Context context;

	private final String id;

	private final Runnable onClose;

	private @Nullable Producer<byte[], byte[]> producer;

	TransactionalSender(TopicSender.Context context, String id, Runnable onClose) {
		this.context = context;
		this.id = id;
		this.onClose = onClose;
	}

	/**
	 * Write copies, and tell each that it is acknowledged once all are committed.
	 * @param forwards the copies
	 * @param offsets sends the offsets to the producer's transaction
	 * @param wasCommitted finds out whether a commit whose answer was lost took effect,
	 * if it can
	 * @param patienceMillis the longest wait for the broker
	 * @throws Failed if they are not known to be committed
	 */
	public void write(List<Forward> forwards, java.util.function.Consumer<Producer<?, ?>> offsets,
			Supplier<Optional<Boolean>> wasCommitted, long patienceMillis) {
		write(forwards, offsets, wasCommitted, Math.min(patienceMillis, TRANSACTION_TIMEOUT_MILLIS), 0);
	}

	private void write(List<Forward> forwards, java.util.function.Consumer<Producer<?, ?>> offsets,
			Supplier<Optional<Boolean>> wasCommitted, long patience, int tier) {
		List<RecordMetadata> places = List.of();
		boolean committing = false;
		try {
			Deadline deadline = Deadline.in(Duration.ofMillis(patience));
			lookUp(forwards, deadline);
			Producer<byte[], byte[]> producer = producer(tier);
			producer.beginTransaction();
			List<Future<RecordMetadata>> sent = forwards.stream()
				.map((forward) -> producer.send(forward.copy()))
				.toList();
			places = sent.stream().map(deadline::await).toList();
			offsets.accept(producer);
			committing = true;
			producer.commitTransaction();
		}
		catch (RuntimeException ex) {
			discardProducer();
			Throwable cause = NestedExceptionUtils.getMostSpecificCause(ex);
			boolean tooLarge = forwards.size() == 1 && Producers.mayFitCompressed(forwards.get(0).copy(), tier, cause);
			if (!committing && (tooLarge || this.context.producers().givesUpZstd(cause))) {
				write(forwards, offsets, wasCommitted, patience, tooLarge ? tier + 1 : tier);
				discardProducer();
				return;
			}
			Optional<Boolean> committed = committing ? decide(wasCommitted) : Optional.of(false);
			if (!committed.orElse(false)) {
				forwards.forEach((forward) -> this.context.observer().forwardFailed(forward.operation()));
				throw new Failed("to " + String.join(" or ", topics(forwards)) + ": " + ForwardFailures.explain(ex),
						committed.isEmpty());
			}
		}
		topics(forwards).forEach((topic) -> this.lastWritten.put(topic, Ticker.SYSTEM.now()));
		for (int i = 0; i < forwards.size(); i++) {
			forwards.get(i).acknowledge(places.get(i), this.context.observer());
		}
	}

	private Optional<Boolean> decide(Supplier<Optional<Boolean>> wasCommitted) {
		try {
			// A new producer makes the broker end the transaction one way or the other
			producer(0);
			return wasCommitted.get();
		}
		catch (RuntimeException ex) {
			discardProducer();
			return Optional.empty();
		}
	}

	private void lookUp(List<Forward> forwards, Deadline deadline) {
		for (String topic : topics(forwards)) {
			if (Ticker.SYSTEM.now() - this.lastWritten.getOrDefault(topic, 0L) > IDLE_MILLIS) {
				try {
					deadline.await(this.context.topics().describe(topic).toCompletableFuture());
				}
				catch (KafkaException ex) {
					if (TopicLookup.forbidsSending(ex)) {
						throw ex;
					}
				}
			}
		}
	}

	private static List<String> topics(List<Forward> forwards) {
		return forwards.stream().map((forward) -> forward.copy().topic()).distinct().toList();
	}

	private Producer<byte[], byte[]> producer(int tier) {
		if (this.producer == null) {
			this.producer = this.context.producers().transactional(tier, this.id, TRANSACTION_TIMEOUT_MILLIS);
			this.producer.initTransactions();
		}
		return this.producer;
	}

	private void discardProducer() {
		Producer<?, ?> producer = this.producer;
		this.producer = null;
		this.lastWritten.clear();
		if (producer != null) {
			// Closing aborts an open transaction, if the broker answers in time
			producer.close(Duration.ofSeconds(1));
		}
	}

	@Override
	public void close() {
		discardProducer();
		this.onClose.run();
	}

	/**
	 * Says that copies are not known to be committed.
	 */
	@SuppressWarnings("serial")
	public static final class Failed extends RuntimeException {

		private final boolean mayBeCommitted;

		private Failed(String message, boolean mayBeCommitted) {
			super(message, null, false, false);
			this.mayBeCommitted = mayBeCommitted;
		}

		public boolean mayBeCommitted() {
			return this.mayBeCommitted;
		}

	}

}
