package io.github.asyncapikafka.container;

import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import io.github.asyncapikafka.consumer.Chores;
import io.github.asyncapikafka.consumer.PollLoop;
import io.github.asyncapikafka.consumer.RepeatingError;
import io.github.asyncapikafka.consumer.ReplayControl;
import io.github.asyncapikafka.consumer.WireConsumer;
import io.github.asyncapikafka.forward.Forwarder;
import io.github.asyncapikafka.settle.Delivery;
import io.github.asyncapikafka.settle.Settlement;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one consumer's admitted records on its thread, for as long as that may stay away
 * from polling and it is this consumer's turn.
 */
final class Dispatcher implements Chores {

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

	private final DeadLetterHandling handling;

	private final OutageEvents outages;

	private @Nullable Consumer<Object, Object> consumer;

	Dispatcher(String name, ListenerSettings settings, BoundContainers containers, Role role, PollLoop loop,
			WireConsumer wire, String childId) {
		Forwarder forwarder = containers.forwarder();
		this.settings = settings;
		this.loop = loop;
		this.turns = role.turns();
		this.replay = role.replay();
		this.handling = new DeadLetterHandling(containers.deadLetterHandler(), loop, wire.decoder(),
				forwarder.observer());
		this.outbox = new Outbox(loop.settlement(), forwarder.senderFor(wire.properties()), this.handling);
		this.outages = new OutageEvents(role.hops().values(), containers.context());
		this.meters = new CallMeters(settings, containers.context(), childId, wire, forwarder.observer());
		this.invoker = new RecordInvoker(settings);
		this.acknowledging = Acknowledging.of(settings.properties());
		this.error = new RepeatingError("No call of " + name + " can begin, as when an observation handler throws");
	}

	@Nullable String problem() {
		return this.error.problem();
	}

	/**
	 * Set the consumer that the application's code is given.
	 */
	void setConsumer(Consumer<Object, Object> consumer) {
		this.consumer = consumer;
	}

	@Override
	public long run() {
		this.outbox.flush();
		this.outages.publish();
		return Long.MAX_VALUE;
	}

	@Override
	public boolean hasCalls() {
		return this.handling.isPending();
	}

	@Override
	public void finishCalls() {
		callDeadLetterHandler(System.currentTimeMillis() + this.loop.limits().sliceMillis());
	}

	private void callDeadLetterHandler(long deadline) {
		if (this.handling.isPending() && this.turns.take(deadline - System.currentTimeMillis())) {
			try {
				this.handling.callUntil(deadline, Objects.requireNonNull(this.consumer));
			}
			finally {
				this.turns.giveBack();
			}
		}
	}

	void dispatch() {
		Consumer<Object, Object> consumer = Objects.requireNonNull(this.consumer);
		Settlement settlement = this.loop.settlement();
		long deadline = this.loop.lastPoll() + this.loop.limits().sliceMillis();
		callDeadLetterHandler(deadline);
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
