package io.github.asyncapikafka.retry;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

import org.springframework.kafka.support.Acknowledgment;

/**
 * Keeps a listener's acknowledgment from committing a record that still needs its
 * forward. It waits for the listener to return, which may yet throw, and it is dropped
 * once the partition has moved on.
 */
final class GuardedAcknowledgment implements Acknowledgment {

	private final Acknowledgment delegate;

	private final Delivery delivery;

	private final AtomicBoolean requested = new AtomicBoolean();

	private final AtomicInteger conditionsLeft = new AtomicInteger(2);

	GuardedAcknowledgment(Acknowledgment delegate, Delivery delivery, boolean async) {
		this.delegate = delegate;
		this.delivery = delivery;
		if (async) {
			delivery.ledger().begin(delivery.wire().offset());
		}
	}

	@Override
	public void acknowledge() {
		if (this.requested.compareAndSet(false, true)) {
			conditionMet();
		}
	}

	void listenerReturned() {
		conditionMet();
	}

	private void conditionMet() {
		if (this.conditionsLeft.decrementAndGet() == 0 && !this.delivery.ledger().isReleased()) {
			finish();
			this.delegate.acknowledge();
		}
	}

	void finish() {
		this.delivery.ledger().finish(this.delivery.wire().offset());
	}

	void forward(Exception exception) {
		this.delivery.forward(exception);
		acknowledge();
	}

	@Override
	public void nack(Duration sleep) {
		this.delegate.nack(sleep);
	}

	@Override
	public boolean isOutOfOrderCommit() {
		return this.delegate.isOutOfOrderCommit();
	}

}
