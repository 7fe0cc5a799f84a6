package io.github.asyncapikafka.internal.container;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.consumer.Chores;
import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.consumer.ReplayControl;
import io.github.asyncapikafka.internal.consumer.WireConsumer;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.Settlement;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.ThreadStateProcessor;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * Runs one consumer's admitted records when it is their turn: on its own thread, for as
 * long as that may stay away from polling, or on its {@link Workers}.
 */
final class Dispatcher implements Chores {

	/** A turn that is passed on after every quick call would cost more than the calls. */
	private static final long TURN_MILLIS = 2;

	private final ListenerSettings settings;

	private final PollLoop loop;

	private final Settlement settlement;

	private final Turns turns;

	private final ReplayControl replay;

	private final DeadLetterHandling handling;

	private final @Nullable Transactions transactions;

	private final Outbox outbox;

	private final OutageEvents outages;

	private final Caller caller;

	private final @Nullable Workers workers;

	private @Nullable Consumer<Object, Object> consumer;

	private @Nullable ConsumerView view;

	Dispatcher(String name, ListenerSettings settings, BoundContainers containers, Role role, PollLoop loop,
			WireConsumer wire, String childId) {
		Forwarder forwarder = containers.forwarder();
		this.settings = settings;
		this.loop = loop;
		this.settlement = loop.settlement();
		this.turns = role.turns();
		this.replay = role.replay();
		this.handling = new DeadLetterHandling(containers.deadLetterHandler(), loop, wire.decoder(),
				forwarder.observer());
		PlatformTransactionManager manager = Transactions.manager(settings.properties());
		this.transactions = (manager != null) ? new Transactions(name, settings, manager, loop) : null;
		String idPrefix = (this.transactions != null) ? this.transactions.idPrefix() : null;
		Forwarder.Sender sender = forwarder.senderFor(wire.properties());
		this.outbox = (idPrefix != null) ? new TransactionalOutbox(name, loop, sender, idPrefix, this.handling)
				: new Outbox(this.settlement, sender, this.handling::acknowledged);
		this.outages = new OutageEvents(role.hops().values(), containers.context());
		this.caller = new Caller(name, settings, loop,
				new CallMeters(settings, containers.context(), childId, wire, forwarder.observer()),
				Objects.requireNonNullElse(this.transactions, Boundary.NONE), role.parallelism());
		this.workers = this.settlement.mode().isParallel()
				? new Workers(childId, role.parallelism(),
						() -> !settings.isHalted() && this.settlement.canStart(System.currentTimeMillis()), this::work)
				: null;
	}

	Stream<@Nullable String> stalls() {
		return Stream.of(this.caller.problem(), (this.transactions != null) ? this.transactions.problem() : null);
	}

	@Nullable String forwardingProblem() {
		return this.outbox.problem();
	}

	/**
	 * Set the consumer that the application's code is given.
	 */
	void setConsumer(Consumer<Object, Object> consumer) {
		this.consumer = consumer;
		this.view = (this.workers != null) ? new ConsumerView(consumer) : null;
	}

	@Override
	public long run() {
		long until = this.outbox.flush(false);
		this.outages.publish();
		if (this.workers != null) {
			Objects.requireNonNull(this.view).refresh();
			this.workers.wake();
		}
		return until;
	}

	@Override
	public boolean hasCalls() {
		return this.handling.isPending() || (this.workers != null && this.workers.fatal() != null);
	}

	@Override
	public boolean finishCalls() {
		this.outbox.flush(true);
		callDeadLetterHandler(System.currentTimeMillis() + this.loop.limits().sliceMillis());
		return !this.handling.isPending();
	}

	private void callDeadLetterHandler(long deadline) {
		if (this.handling.isPending() && this.turns.take(deadline - System.currentTimeMillis())) {
			try {
				this.handling.callUntil(deadline, Objects.requireNonNull(this.consumer),
						(this.transactions != null) ? this.transactions::run : Runnable::run);
			}
			finally {
				this.turns.giveBack();
			}
		}
	}

	/**
	 * Do what a poll has returned for.
	 */
	void dispatch() {
		long deadline = this.loop.lastPoll() + this.loop.limits().sliceMillis();
		callDeadLetterHandler(deadline);
		if (this.workers == null) {
			takeTurn(Objects.requireNonNull(this.consumer), deadline, null);
			return;
		}
		Error fatal = this.workers.fatal();
		if (fatal != null) {
			throw fatal;
		}
		Objects.requireNonNull(this.view).refresh();
		this.workers.wake();
	}

	/**
	 * Run calls on a worker's thread, with what a container would have set up on its own.
	 */
	private void work(Runnable callBegins) {
		Consumer<Object, Object> consumer = Objects.requireNonNull(this.view).asConsumer();
		ThreadStateProcessor state = this.settings.threadState();
		KafkaUtils.setConsumerGroupId(Objects.requireNonNull(this.settings.getGroupId()));
		try {
			if (state != null) {
				Plugins.notify(state, () -> state.setupThreadState(consumer));
			}
			boolean more = true;
			while (more) {
				more = takeTurn(consumer, System.currentTimeMillis() + this.loop.limits().sliceMillis(), callBegins);
			}
		}
		finally {
			if (state != null) {
				Plugins.notify(state, () -> state.clearThreadState(consumer));
			}
			KafkaUtils.clearConsumerGroupId();
			this.loop.signal();
		}
	}

	/**
	 * Run calls until a deadline, or until another container waits for its turn.
	 * @param callBegins is run as each begins, or is {@code null} on the consumer's
	 * thread
	 * @return whether there may be more to run
	 */
	private boolean takeTurn(Consumer<Object, Object> consumer, long deadline, @Nullable Runnable callBegins) {
		long now = System.currentTimeMillis();
		if (now > deadline || this.settings.isHalted() || !this.settlement.canStart(now)) {
			return false;
		}
		if (!this.turns.take(deadline - now)) {
			return true;
		}
		int permitted;
		try {
			now = System.currentTimeMillis();
			long turnEnd = now + TURN_MILLIS;
			while ((permitted = permit()) > 0) {
				List<Delivery> deliveries = this.settings.isHalted() ? List.of()
						: this.settlement.start(permitted, now);
				if (deliveries.isEmpty()) {
					return false;
				}
				now = call(deliveries, consumer, now, callBegins);
				if (now > deadline || (now >= turnEnd && this.turns.areAwaited())) {
					return true;
				}
			}
		}
		finally {
			this.turns.giveBack();
		}
		LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
		return true;
	}

	private int permit() {
		return (this.replay != ReplayControl.NONE) ? this.replay.permit(Math.max(1, this.settlement.ready()))
				: Integer.MAX_VALUE;
	}

	private long call(List<Delivery> deliveries, Consumer<Object, Object> consumer, long now,
			@Nullable Runnable callBegins) {
		if (callBegins != null) {
			callBegins.run();
			if (this.settlement.runsLow()) {
				this.loop.signal();
			}
		}
		long end = this.caller.call(deliveries, consumer, now);
		this.outbox.collect();
		if (callBegins == null) {
			this.loop.afterCall(end);
		}
		return end;
	}

	void close() {
		if (this.workers != null) {
			this.workers.close();
		}
		this.outbox.close();
		this.caller.close();
	}

}
