package io.github.asyncapikafka.retry;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The next copy of a failed record, until the broker has acknowledged it.
 */
final class Forward {

	private final long createdNanos = System.nanoTime();

	private final CountDownLatch acknowledged = new CountDownLatch(1);

	private final Operation operation;

	private final boolean deadLetter;

	private final MemoryBudget budget;

	private final int size;

	private final AtomicReference<@Nullable ProducerRecord<byte[], byte[]>> record;

	Forward(ProducerRecord<byte[], byte[]> record, Operation operation, boolean deadLetter, MemoryBudget budget) {
		this.record = new AtomicReference<>(record);
		this.operation = operation;
		this.deadLetter = deadLetter;
		this.budget = budget;
		this.size = WireRecords.memorySize(record);
		budget.add(this.size);
	}

	/**
	 * Return the copy to send, or {@code null} once it is acknowledged or abandoned.
	 */
	@Nullable ProducerRecord<byte[], byte[]> record() {
		return this.record.get();
	}

	Operation operation() {
		return this.operation;
	}

	long ageMillis() {
		return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - this.createdNanos);
	}

	void acknowledge(ForwardingObserver observer) {
		free();
		this.acknowledged.countDown();
		if (this.deadLetter) {
			observer.deadLettered(this.operation);
		}
		else {
			observer.retried(this.operation);
		}
	}

	boolean isAcknowledged() {
		return this.acknowledged.getCount() == 0;
	}

	boolean awaitAcknowledgment(long millis) {
		try {
			return this.acknowledged.await(millis, TimeUnit.MILLISECONDS);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			return false;
		}
	}

	/**
	 * Stop trying, because the failed record will be read again.
	 */
	void abandon() {
		free();
	}

	private void free() {
		if (this.record.getAndSet(null) != null) {
			this.budget.add(-this.size);
		}
	}

}
