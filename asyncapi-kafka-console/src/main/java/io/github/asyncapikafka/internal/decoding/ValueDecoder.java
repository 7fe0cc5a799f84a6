package io.github.asyncapikafka.internal.decoding;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.consumer.RecordDecoder;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

import org.springframework.core.NestedExceptionUtils;

/**
 * Runs one listener's value deserializer on threads that are not the listener's, and
 * gives up on a call that hangs. No two calls share a deserializer, unless the
 * application's consumers do so too.
 */
final class ValueDecoder {

	/**
	 * A value that has timed out is not tried again this soon, nor while its call runs.
	 */
	private static final Duration REST = Duration.ofSeconds(10);

	/** A call that ignores its interrupt keeps its thread, so their number is bounded. */
	private static final int MOST_CALLS = 16;

	private static final Decoded TOO_SLOW = Decoded.problem("The listener's deserializer did not return in time.");

	private final Semaphore calls = new Semaphore(MOST_CALLS);

	private final Queue<RecordDecoder> idle = new ConcurrentLinkedQueue<>();

	/** The calls that have timed out, by their value. */
	private final Map<ByteBuffer, Call> timedOut = new ConcurrentHashMap<>();

	private final String topic;

	private final Supplier<RecordDecoder> deserializers;

	private final Executor threads;

	private final Duration timeout;

	private volatile boolean leavesValuesRaw;

	ValueDecoder(String topic, Supplier<RecordDecoder> deserializers, Executor threads, Duration timeout) {
		this.timeout = timeout;
		this.topic = topic;
		this.deserializers = deserializers;
		this.threads = threads;
	}

	boolean leavesValuesRaw() {
		return this.leavesValuesRaw;
	}

	Decoded decode(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		ByteBuffer value = Objects.requireNonNull(WireRecords.detach(record.value()));
		this.timedOut.values().removeIf((call) -> call.returned && call.rest.hasPassed());
		if (!this.timedOut.isEmpty() && this.timedOut.containsKey(value)) {
			return TOO_SLOW;
		}
		if (!this.calls.tryAcquire()) {
			return Decoded.problem("The listener's deserializer has yet to return from other values.");
		}
		Headers headers = new RecordHeaders();
		record.headers()
			.forEach((header) -> headers.add(header.key(), (header.value() != null) ? header.value().clone() : null));
		Call call = new Call(new FutureTask<>(() -> deserialize(headers, value)));
		try {
			this.threads.execute(call);
			return call.task.get(this.timeout.toMillis(), TimeUnit.MILLISECONDS);
		}
		catch (java.util.concurrent.TimeoutException ex) {
			call.task.cancel(true);
			this.timedOut.put(value, call);
			return TOO_SLOW;
		}
		catch (ExecutionException | RejectedExecutionException ex) {
			// The exception's message may quote what is masked
			return Decoded.problem("The listener's deserializer fails on this value, with "
					+ NestedExceptionUtils.getMostSpecificCause(ex).getClass().getName() + ".");
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new CancellationException();
		}
	}

	private Decoded deserialize(Headers headers, ByteBuffer value) {
		RecordDecoder decoder = Objects.requireNonNullElseGet(this.idle.poll(), this.deserializers);
		try {
			this.leavesValuesRaw = decoder.leavesValuesRaw();
			return ValueText.of(decoder.decodeValue(this.topic, headers, value), value.array());
		}
		finally {
			this.idle.add(decoder);
		}
	}

	/** Close the deserializers on another thread, since that may hang too. */
	void close() {
		Stream.generate(this.idle::poll)
			.takeWhile(Objects::nonNull)
			.forEach((decoder) -> this.threads.execute(decoder::close));
	}

	private final class Call implements Runnable {

		private final Deadline rest = Deadline.in(ValueDecoder.this.timeout.plus(REST));

		private final FutureTask<Decoded> task;

		private volatile boolean returned;

		Call(FutureTask<Decoded> task) {
			this.task = task;
		}

		@Override
		public void run() {
			this.task.run();
			this.returned = true;
			ValueDecoder.this.calls.release();
		}

	}

}
