package io.github.asyncapikafka.conformance;

import java.time.Duration;

import org.junit.jupiter.api.Test;

import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.support.Acknowledgment;

/**
 * Manual acknowledgments, in order and out of it, and nacks.
 */
@Conformance
class AcknowledgingTests {

	@Test
	@Covers("ackMode")
	void manualAcksAreCommittedAfterThePoll() {
		new Twins().ackMode(AckMode.MANUAL)
			.onCall((side, call) -> call.ack().acknowledge())
			.records("call a; call b; commit 2; call c; commit 3")
			.batches("call a b; commit 2; call c; commit 3");
	}

	@Test
	@Covers("ackMode")
	void immediateAckIsCommittedBeforeTheNextCall() {
		new Twins().ackMode(AckMode.MANUAL_IMMEDIATE)
			.onCall((side, call) -> call.ack().acknowledge())
			.records("call a; commit 1; call b; commit 2; call c; commit 3")
			.batches("call a b; commit 2; call c; commit 3");
	}

	@Test
	void laterAckCoversEarlierRecords() {
		new Twins().ackMode(AckMode.MANUAL).onCall((side, call) -> {
			if (call.has("c")) {
				call.ack().acknowledge();
			}
		}).records("call a; call b; call c; commit 3").batches("call a b; call c; commit 3");
	}

	@Test
	void ackMayComeLaterFromAnotherThread() {
		new Twins().ackMode(AckMode.MANUAL_IMMEDIATE)
			.input("a")
			.onCall((side, call) -> side.keep("ack", call.ack()))
			.idleAfter(200)
			.script((side) -> {
				side.await("event Idle");
				side.note("ack");
				side.awaitKept("ack", Acknowledgment.class).acknowledge();
				side.awaitCommitted(1);
			})
			.records("call a; ack; commit 1")
			.batches("call a; ack; commit 1");
	}

	@Test
	void unacknowledgedRecordsRunAgainAfterARestart() {
		new Twins().ackMode(AckMode.MANUAL).input("a", "b").onCall((side, call) -> {
			if (call.has("a") || !side.isFirst("b")) {
				call.ack().acknowledge();
			}
		}).script((side) -> {
			side.awaitCommitted(1);
			side.container().stop();
			side.container().start();
			side.awaitCommitted(2);
		}).records("call a; call b; commit 1; call b; commit 2");
	}

	@Test
	void nackCommitsTheEarlierRecordsAndRepeatsTheRest() {
		new Twins().ackMode(AckMode.MANUAL).input("a", "b").onCall((side, call) -> {
			if (!call.has("b") || !side.isFirst("b")) {
				call.ack().acknowledge();
			}
			else if (call.records().size() == 1) {
				call.ack().nack(Duration.ofMillis(500));
			}
			else {
				call.ack().nack(1, Duration.ofMillis(500));
			}
		}).records("call a; call b; commit 1; call b; commit 2").batches("call a b; commit 1; call b; commit 2");
	}

	@Test
	void nackWithASleepPausesTheConsumer() {
		new Twins().ackMode(AckMode.MANUAL).input("a").onCall((side, call) -> {
			if (side.isFirst("a")) {
				side.keep("nacked", System.nanoTime());
				call.ack().nack(Duration.ofMillis(300));
				return;
			}
			side.note("slept " + (System.nanoTime() - side.awaitKept("nacked", Long.class) > 290_000_000));
			call.ack().acknowledge();
		})
			.showing("event ConsumerPaused", "event ConsumerResumed")
			.records(
					"call a; event ConsumerPaused billing-0; event ConsumerResumed billing-0; call a; slept true; commit 1");
	}

	@Test
	void partOfABatchMayBeAcknowledged() {
		new Twins().ackMode(AckMode.MANUAL_IMMEDIATE).input("a", "b").onCall((side, call) -> {
			call.ack().acknowledge(0);
			side.note("acked the first");
			call.ack().acknowledge();
		}).batches("call a b; commit 1; acked the first; commit 2");
	}

	@Test
	@Covers("asyncAcks")
	void acksOutOfOrderAreCommittedOnceThereIsNoGap() {
		new Twins().ackMode(AckMode.MANUAL)
			.properties((side, properties) -> properties.setAsyncAcks(true))
			.input("a", "b")
			.onCall((side, call) -> side.keep(call.values(), call.ack()))
			.script((side) -> {
				side.awaitKept("b", Acknowledgment.class).acknowledge();
				side.note("stored " + side.committed());
				side.awaitKept("a", Acknowledgment.class).acknowledge();
				side.awaitCommitted(2);
			})
			.ignoring("event ConsumerPaused", "event ConsumerResumed")
			.records("call a; call b; stored 0; commit 2");
	}

}
