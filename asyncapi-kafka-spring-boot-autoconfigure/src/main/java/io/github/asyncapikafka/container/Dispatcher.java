package io.github.asyncapikafka.container;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import io.github.asyncapikafka.consumer.PollLoop;
import io.github.asyncapikafka.consumer.RepeatingError;
import io.github.asyncapikafka.consumer.ReplayControl;
import io.github.asyncapikafka.settle.Delivery;
import io.github.asyncapikafka.settle.Settlement;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one consumer's admitted records on its thread, for as long as that may stay away
 * from polling and it is this consumer's turn.
 */
final class Dispatcher {

	/** A turn that is passed on after every quick call would cost more than the calls. */
	private static final long TURN_MILLIS = 2;

	private final ListenerSettings settings;

	private final PollLoop loop;

	private final Turns turns;

	private final ReplayControl replay;

	private final Outbox outbox;

	private final CallMeters meters;

	private final RecordInvoker invoker;

	private final Acknowledging acknowledging;

	private final RepeatingError error;

	Dispatcher(String name, ListenerSettings settings, PollLoop loop, Role role, Outbox outbox, CallMeters meters) {
		this.settings = settings;
		this.loop = loop;
		this.turns = role.turns();
		this.replay = role.replay();
		this.outbox = outbox;
		this.meters = meters;
		this.invoker = new RecordInvoker(settings);
		this.acknowledging = Acknowledging.of(settings.properties());
		this.error = new RepeatingError("No call of " + name + " can begin, as when an observation handler throws");
	}

	@Nullable String problem() {
		return this.error.problem();
	}

	void dispatch(Consumer<Object, Object> consumer) {
		Settlement settlement = this.loop.settlement();
		long deadline = this.loop.lastPoll() + this.loop.limits().sliceMillis();
		long now = System.currentTimeMillis();
		if (now > deadline || !settlement.canStart(now) || !this.turns.take(deadline - now)) {
			return;
		}
		boolean permitted = true;
		try {
			now = System.currentTimeMillis();
			long turnEnd = now + TURN_MILLIS;
			Delivery delivery;
			while (!this.settings.isHalted() && (permitted = this.replay.permit(1) > 0)
					&& (delivery = settlement.start(now)) != null) {
				now = run(delivery, consumer, now);
				this.outbox.flush();
				if (now > deadline || (now >= turnEnd && this.turns.areAwaited())) {
					break;
				}
				this.loop.afterCall(now);
			}
		}
		finally {
			this.turns.giveBack();
		}
		if (!permitted) {
			LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
		}
	}

	/**
	 * Return the time at which the call has ended.
	 */
	private long run(Delivery delivery, Consumer<Object, Object> consumer, long now) {
		CallMeters.Measurement measurement;
		try {
			measurement = this.meters.begin(delivery, now);
		}
		catch (RuntimeException ex) {
			this.error.failed(ex);
			this.loop.settlement().giveBack(delivery, this.error.retryAt());
			return System.currentTimeMillis();
		}
		this.error.succeeded();
		Call call = new Call(delivery, this.loop, this.acknowledging, measurement);
		RuntimeException failure = null;
		try {
			failure = this.invoker.invoke(delivery.decoded(), call, consumer);
		}
		finally {
			// A listener may restore the flag, and Kafka's clients would throw for ever
			Thread.interrupted();
			measurement.returned(failure);
		}
		long end = System.currentTimeMillis();
		call.returned(failure, end);
		return end;
	}

	void close() {
		this.meters.close();
	}

}
