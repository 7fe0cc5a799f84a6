package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.retry.Verdict;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What an operator's requests do to single records. The simulation mixes them with
 * faults.
 */
class ControlsTests {

	private static final long MAX_HOLD = 60_000;

	private final Controls controls = new Controls();

	private final Outage outage = new Outage(3, MAX_HOLD, this.controls);

	private SimulatedConsumer consumer = new SimulatedConsumer(this.outage, true);

	@Test
	void nothingBeginsUntilTheJournalHasBeenRead() {
		this.controls.forget();
		Delivery delivery = this.consumer.fetch(1).get(0);
		assertThat(this.consumer.start()).isNull();
		assertThat(this.consumer.settlement.stalled(Long.MAX_VALUE)).isNull();
		this.controls.set(null, List.of(), List.of());
		assertThat(this.consumer.start()).isSameAs(delivery);
	}

	@Test
	void pauseDoesNotCountTowardsTheLongestWaitEvenForTheNextOwner() {
		this.consumer.fetch(1);
		long began = this.consumer.ticker.now;
		fail(Verdict.unavailable());
		this.controls.set(null, List.of(new Controls.Pause(began + 1000, began + 1000 + 10 * MAX_HOLD)), List.of());
		handOver(began + 10 * MAX_HOLD + MAX_HOLD / 2);
		assertThat(fail(Verdict.unavailable()).state()).isEqualTo(State.HELD);
		this.consumer.ticker.now = began + 11 * MAX_HOLD;
		assertThat(fail(Verdict.unavailable()).state()).isEqualTo(State.PARKING);
	}

	@Test
	void nextOwnerRunsARecordEarlyOnlyIfTheFormerHasNot() {
		this.consumer.fetch(1);
		Verdict later = Verdict.unavailableFor(Duration.ofSeconds(30));
		fail(later);
		this.controls.set("Paused", List.of(), List.of(retryNow()));
		assertThat(this.consumer.start()).isNull();
		this.controls.set(null, List.of(), List.of(retryNow()));
		handOver(this.consumer.ticker.now + 10);
		fail(later);
		Directive standing = retryNow();
		this.controls.set(null, List.of(), List.of(standing));
		handOver(this.consumer.ticker.now + 10);
		assertThat(this.consumer.start()).isNull();
		assertThat(standing.finished).containsExactly(SimulatedConsumer.PARTITION);
	}

	@Test
	void recordThatIsGivenUpDoesNotBeginBeforeItsConsumerHasNoticed() {
		Delivery delivery = this.consumer.fetch(1).get(0);
		this.controls.set(null, List.of(), List.of(giveUp("")));
		assertThat(this.consumer.settlement.offer(this.consumer.ticker.now)).isEmpty();
		this.consumer.settlement.advance(this.consumer.ticker.now);
		assertThat(this.consumer.settlement.takeFailed()).isSameAs(delivery);
	}

	@Test
	void requestTakesNothingFromATopicThatWasCreatedAgain() {
		setTopicId("old");
		this.controls.set(null, List.of(), List.of(giveUp("old")));
		assertThat(this.consumer.start()).isNull();
		setTopicId("new");
		this.consumer.settlement.assignment().recreated(SimulatedConsumer.PARTITION);
		Delivery other = this.consumer.fetch(1).get(0);
		assertThat(this.consumer.start()).isSameAs(other);
		assertThat(this.consumer.settlement.takeFailed()).isNull();
	}

	@Test
	void requestFromAnotherClusterEndsNoWait() {
		setTopicId("mirror");
		this.consumer.fetch(1);
		Delivery held = fail(Verdict.unavailableFor(Duration.ofSeconds(30)));
		Directive foreign = new Directive(null, Map.of(SimulatedConsumer.PARTITION,
				new Directive.Targets("original", new long[] { 0 }, new int[] { Integer.MAX_VALUE })));
		this.controls.set(null, List.of(), List.of(foreign));
		assertThat(this.consumer.start()).isNull();
		assertThat(held.state()).isEqualTo(State.HELD);
		assertThat(foreign.taken).hasValue(0);
	}

	@Test
	void requestWaitsUntilTheOwnerKnowsTheIdOfItsTopic() {
		Delivery delivery = this.consumer.fetch(1).get(0);
		this.controls.set("Paused", List.of(), List.of(giveUp("same")));
		this.consumer.settlement.advance(this.consumer.ticker.now);
		assertThat(this.consumer.settlement.takeFailed()).isNull();
		setTopicId("same");
		this.consumer.settlement.advance(this.consumer.ticker.now);
		assertThat(this.consumer.settlement.takeFailed()).isSameAs(delivery);
	}

	@Test
	void copyOfAnotherRecordWithTheSameOffsetDoesNotStandInForOne() {
		Delivery delivery = this.consumer.fetch("a").get(0);
		Retention retention = this.consumer.settlement.retention();
		long timestamp = delivery.wire().timestamp();
		ByteBuffer key = ByteBuffer.wrap(new byte[] { 'a' });
		assertThat(retention.matches(delivery, key, timestamp, null)).isTrue();
		assertThat(retention.matches(delivery, key, timestamp - 1, null)).isFalse();
		delivery.ledger.reloads.evict(delivery);
		assertThat(retention.matches(delivery, key, timestamp, null)).isTrue();
		assertThat(retention.matches(delivery, ByteBuffer.wrap(new byte[] { 'b' }), timestamp, null)).isFalse();
	}

	@Test
	void throttleReplacesTheLimitUntilItEnds() {
		RateLimit limit = new RateLimit(0);
		limit.throttle(1.0);
		assertThat(limit.available(1000)).isZero();
		limit.throttle(null);
		assertThat(limit.available(1000)).isEqualTo(Integer.MAX_VALUE);
	}

	private void setTopicId(String id) {
		this.consumer.settlement.ledgers.topicIds = (topic) -> id;
	}

	private static Directive giveUp(String topicId) {
		return new Directive("alice",
				Map.of(SimulatedConsumer.PARTITION, new Directive.Targets(topicId, new long[] { 0 }, new int[] { 0 })));
	}

	private static Directive retryNow() {
		return new Directive(null, Map.of(SimulatedConsumer.PARTITION,
				new Directive.Targets("", new long[] { 0 }, new int[] { Directive.stage(1, 1) })));
	}

	private Delivery fail(Verdict verdict) {
		Delivery delivery = this.consumer.start();
		this.consumer.settlement.failed(delivery,
				new FailedCall(new IllegalStateException(), verdict, false, Runnable::run), this.consumer.ticker.now);
		return delivery;
	}

	private void handOver(long now) {
		OffsetAndMetadata commit = new Checkpoints(this.consumer.settlement, (topic) -> "", 4000)
			.storeAll(this.consumer.ticker.now)
			.get(SimulatedConsumer.PARTITION)
			.join();
		this.consumer = new SimulatedConsumer(this.outage, true, commit, this.consumer.ticker.wallOffset);
		this.consumer.ticker.now = now;
		this.consumer.fetch(1);
	}

}
