package io.github.asyncapikafka.container;

import java.time.Duration;

import io.github.asyncapikafka.consumer.PollLoop;
import io.github.asyncapikafka.forward.Failure;
import io.github.asyncapikafka.forward.Hop;
import io.github.asyncapikafka.settle.Delivery;
import io.github.asyncapikafka.settle.Settlement;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.util.Assert;

/**
 * One call of a listener, and the acknowledgment that it is given. It reports an outcome
 * once the listener has returned and nothing that it has set going is outstanding.
 */
final class Call implements Acknowledgment {

	private final Delivery delivery;

	private final PollLoop loop;

	private final Acknowledging acknowledging;

	private final CallMeters.Measurement measurement;

	private boolean running = true;

	private int outstanding;

	private boolean concluded;

	/** Whether the record has got past the interceptors and filters. */
	private boolean reached;

	private boolean acknowledged;

	/** Whether something other than an acknowledgment says that the record is done. */
	private boolean complete;

	private long nackMillis = -1;

	private volatile @Nullable RuntimeException failure;

	Call(Delivery delivery, PollLoop loop, Acknowledging acknowledging, CallMeters.Measurement measurement) {
		this.delivery = delivery;
		this.loop = loop;
		this.acknowledging = acknowledging;
		this.measurement = measurement;
	}

	/**
	 * Return what the listener's code has thrown, as a container would report it.
	 */
	static RuntimeException wrap(Throwable thrown, @Nullable String groupId) {
		Failure.rethrowIfFatal(thrown);
		return (thrown instanceof ListenerExecutionFailedException failure) ? failure
				: new ListenerExecutionFailedException("Listener failed", groupId, thrown);
	}

	CallMeters.Measurement measurement() {
		return this.measurement;
	}

	@Nullable RuntimeException failure() {
		return this.failure;
	}

	void reached() {
		this.reached = true;
	}

	/**
	 * Note that the record needs no acknowledgment, since its result has completed or the
	 * listener's error handler has accepted it.
	 */
	synchronized void complete() {
		this.complete = true;
	}

	/**
	 * Hold the outcome back until {@link #arrived} is called.
	 */
	synchronized void expect() {
		this.outstanding++;
	}

	void arrived(@Nullable RuntimeException failure) {
		synchronized (this) {
			this.outstanding--;
			this.failure = (this.failure != null) ? this.failure : failure;
		}
		concludeLater();
	}

	synchronized void returned(@Nullable RuntimeException failure, long now) {
		this.running = false;
		if (failure != null) {
			this.failure = failure;
		}
		if (!conclude(now)) {
			this.loop.settlement().pending(this.delivery);
		}
	}

	@Override
	public void acknowledge() {
		synchronized (this) {
			if (this.concluded) {
				this.loop.settlement().acknowledged(this.delivery, this.acknowledging == Acknowledging.CUMULATIVE);
			}
			this.acknowledged = true;
		}
		concludeLater();
	}

	@Override
	public synchronized void nack(Duration sleep) {
		Assert.state(this.running, "nack() can only be called before the listener returns");
		Assert.isTrue(!sleep.isNegative(), "sleep cannot be negative");
		this.nackMillis = sleep.toMillis();
	}

	@Override
	public boolean isOutOfOrderCommit() {
		return this.acknowledging == Acknowledging.EACH;
	}

	private synchronized void concludeLater() {
		if (!this.running) {
			conclude(System.currentTimeMillis());
			this.loop.signal();
		}
	}

	private boolean conclude(long now) {
		RuntimeException failure = this.failure;
		boolean done = this.acknowledging == Acknowledging.AUTOMATIC || this.acknowledged || this.complete;
		boolean awaitsAcknowledgment = !done && this.reached && this.nackMillis < 0
				&& this.acknowledging == Acknowledging.EACH;
		if (this.concluded || (failure == null && (this.outstanding > 0 || awaitsAcknowledgment))) {
			return this.concluded;
		}
		this.concluded = true;
		this.measurement.ended(failure);
		Settlement settlement = this.loop.settlement();
		if (failure != null) {
			settlement.failed(this.delivery, failure, Hop.of(this.delivery).blame(failure), now);
		}
		else if (this.nackMillis >= 0) {
			settlement.giveBack(this.delivery, now + this.nackMillis);
		}
		else if (!this.reached) {
			settlement.dropped(this.delivery);
		}
		else {
			settlement.succeeded(this.delivery, done, now);
			if (this.acknowledged && !this.complete && this.acknowledging == Acknowledging.CUMULATIVE) {
				settlement.acknowledged(this.delivery, true);
			}
		}
		return true;
	}

}
