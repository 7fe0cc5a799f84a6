package io.github.asyncapikafka.internal.settle;

import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

import io.github.asyncapikafka.retry.Verdict;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class SettlementTests {

	private static final long DAY = 86_400_000;

	private final Outage outage = new Outage(3, 60_000);

	@Test
	void queriesChangeNothing() {
		SimulatedConsumer consumer = new SimulatedConsumer(this.outage, true);
		Delivery parked = park(consumer);
		long due = parked.due();
		assertThat(consumer.settlement.workload(due).until()).isLessThanOrEqualTo(due);
		assertThat(consumer.settlement.intake(due).closed()).isEmpty();
		assertThat(parked.state()).isEqualTo(State.PARKED);
		consumer.settlement.advance(due);
		assertThat(parked.state()).isEqualTo(State.WAITING);
	}

	@Test
	void parkedRecordIsStoredByTheWallClock() {
		SimulatedConsumer first = new SimulatedConsumer(this.outage, true, null, DAY);
		long due = park(first).due();
		OffsetAndMetadata commit = new Checkpoints(first.settlement, (topic) -> "", 4000)
			.uncommitted(true, first.ticker.now)
			.get(SimulatedConsumer.PARTITION);
		// The next owner's own clock began at another time, and shows a day more
		SimulatedConsumer second = new SimulatedConsumer(this.outage, true, commit, 0);
		second.ticker.now = first.ticker.now + DAY;
		Delivery restored = second.fetch(1).get(0);
		assertThat(restored.attempt().number()).isEqualTo(2);
		assertThat(restored.due() - DAY).isBetween(due - 1, due + 1000);
	}

	@Test
	void consumersThatFailAndSucceedAtOnceLeaveNothingWaiting() throws Exception {
		Callable<Long> consumer = () -> {
			SimulatedConsumer own = new SimulatedConsumer(this.outage, false);
			own.fetch(2000);
			while (own.settlement.count(SimulatedTopic.NAME, State.HANDLED) < 2000) {
				own.ticker.now += 10;
				Delivery next = own.start();
				if (next != null && next.hold == null && next.offset() % 3 > 0) {
					own.settlement.failed(next,
							new FailedCall(new IllegalStateException(), Verdict.unavailable(), false, Runnable::run),
							own.ticker.now);
				}
				else if (next != null) {
					own.settlement.succeeded(List.of(next), true, own.ticker.now);
				}
			}
			own.settlement.advance(own.ticker.now);
			return own.settlement.heldBytes();
		};
		ExecutorService threads = Executors.newFixedThreadPool(4);
		try {
			for (Future<Long> result : threads.invokeAll(Collections.nCopies(4, consumer))) {
				assertThat(result.get()).isZero();
			}
		}
		finally {
			threads.shutdown();
		}
		assertThat(this.outage.status()).isNull();
	}

	private static Delivery park(SimulatedConsumer consumer) {
		consumer.fetch(1);
		Delivery delivery = consumer.start();
		consumer.settlement.failed(delivery,
				new FailedCall(new IllegalStateException(), Verdict.retry(), false, Runnable::run),
				consumer.ticker.now);
		consumer.settlement.forwarded(delivery);
		return delivery;
	}

}
