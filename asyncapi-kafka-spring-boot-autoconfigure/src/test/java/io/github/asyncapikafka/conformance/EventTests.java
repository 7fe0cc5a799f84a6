package io.github.asyncapikafka.conformance;

import org.junit.jupiter.api.Test;

import org.springframework.kafka.event.ConsumerStartedEvent;
import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.event.ListenerContainerIdleEvent;
import org.springframework.kafka.event.ListenerContainerPartitionIdleEvent;
import org.springframework.kafka.event.ListenerContainerPartitionNoLongerIdleEvent;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * Application events, and pausing, which they report.
 */
@Conformance
class EventTests {

	@Test
	@Covers("applicationEventPublisher")
	void consumersLifeIsPublishedInOrder() {
		String story = "event ConsumerStarting billing-0; event ConsumerStarted billing-0; call a; commit 1; event ConsumerStopping billing-0; event ConsumerStopped billing-0; event ConcurrentContainerStopped billing";
		new Twins().input("a")
			.showing("event ConsumerStarting", "event ConsumerStarted", "event ConsumerStopping",
					"event ConsumerStopped", "event ConcurrentContainerStopped")
			.records(story)
			.batches(story);
	}

	@Test
	@Covers("applicationEventPublisher")
	void eventsGoToTheContainersOwnPublisher() {
		new Twins().container((side, container) -> container.setApplicationEventPublisher((event) -> {
			if (event instanceof ConsumerStartedEvent || event instanceof ConsumerStoppedEvent) {
				side.note("own " + event.getClass().getSimpleName());
			}
		})).input("a").showing("event").records("own ConsumerStartedEvent; call a; commit 1; own ConsumerStoppedEvent");
	}

	@Test
	@Covers("idleEventInterval")
	void listenerIsIdleOnceAtTheEndOfItsBacklog() {
		// The backlog takes several times as long as the interval
		new Twins().idleAfter(200)
			.input("a", "b", "c", "d", "e", "f")
			.onCall((side, call) -> Side.work(150L * call.records().size()))
			.onEvent((side, event) -> {
				if (event instanceof ListenerContainerIdleEvent idle) {
					side.note("idle with " + idle.getTopicPartitions() + ", paused " + idle.isPaused());
					event.getContainer(MessageListenerContainer.class).stop(() -> side.note("stopped"));
				}
			})
			.script((side) -> side.await("stopped"))
			.ignoring("commit")
			.records("call a; call b; call c; call d; call e; call f; idle with [orders-0], paused false; stopped")
			.batches("call a b; call c d; call e f; idle with [orders-0], paused false; stopped");
	}

	@Test
	@Covers("idleEventInterval")
	void nextRecordEndsIdleness() {
		new Twins().idleAfter(200).input("a").script((side) -> {
			side.await("event Idle");
			side.send("b");
			side.awaitCommitted(2);
		})
			.showing("event NoLongerIdle")
			.records("call a; commit 1; event NoLongerIdle billing-0; call b; commit 2")
			.batches("call a; commit 1; event NoLongerIdle billing-0; call b; commit 2");
	}

	@Test
	@Covers("idleBeforeDataMultiplier")
	void listenerThatHasHadNoRecordIsIdleLater() {
		new Twins().properties((side, properties) -> {
			properties.setIdleEventInterval(100L);
			properties.setIdleBeforeDataMultiplier(12);
		}).input().onEvent((side, event) -> {
			if (event instanceof ListenerContainerIdleEvent idle && side.isFirst("idle")) {
				side.note("idle after twelve intervals " + (idle.getIdleTime() >= 1200));
			}
		}).script((side) -> side.await("idle")).records("idle after twelve intervals true");
	}

	@Test
	@Covers("idlePartitionEventInterval")
	void eachPartitionIsIdleByItself() {
		new Twins().properties((side, properties) -> properties.setIdlePartitionEventInterval(200L))
			.partitions(2)
			.input()
			.onEvent((side, event) -> {
				if (event instanceof ListenerContainerPartitionIdleEvent idle
						&& side.isFirst("idle " + idle.getTopicPartition())) {
					side.note("idle " + idle.getTopicPartition());
				}
				if (event instanceof ListenerContainerPartitionNoLongerIdleEvent busy) {
					side.note("busy " + busy.getTopicPartition());
				}
			})
			.script((side) -> {
				side.await("idle", 2);
				side.send("p1:a");
				side.awaitCommitted(1);
			})
			.inAnyOrder()
			.records("idle orders-0; idle orders-1; busy orders-1; call a; commit p1:1");
	}

	@Test
	void pauseTakesEffectAfterTheCallAndResumeGoesOn() {
		new Twins().idleAfter(200).onCall((side, call) -> {
			if (call.has("a")) {
				side.container().pause();
			}
		}).script((side) -> {
			side.await("event Idle");
			side.note("paused " + side.container().isContainerPaused());
			side.container().resume();
			side.awaitCommitted(3);
		})
			.showing("event ConsumerPaused", "event ConsumerResumed")
			.ignoring("commit")
			.batches("call a b; event ConsumerPaused billing-0; paused true; event ConsumerResumed billing-0; call c");
	}

	@Test
	void pauseWithinAPollKeepsTheRestOfItForLater() {
		// Spring Kafka calls the listener for the rest before it publishes that it has
		// resumed
		new Twins().idleAfter(200).onCall((side, call) -> {
			if (call.has("a")) {
				side.container().pause();
			}
		}).script((side) -> {
			side.await("event Idle");
			side.note("paused " + side.container().isContainerPaused() + " at " + side.committed());
			side.container().resume();
			side.awaitCommitted(3);
		})
			.showing("event ConsumerPaused")
			.ignoring("commit")
			.records("call a; event ConsumerPaused billing-0; paused true at 1; call b; call c");
	}

	@Test
	void containerThatIsPausedBeforeItsStartRunsNothing() {
		new Twins().container((side, container) -> container.pause()).input("a").script((side) -> {
			side.await("the pause",
					() -> side.container().isContainerPaused() && !side.container().getAssignedPartitions().isEmpty());
			side.note("resume");
			side.container().resume();
			side.awaitCommitted(1);
		}).records("resume; call a; commit 1");
	}

	@Test
	void pausedPartitionWaitsWhileTheOtherGoesOn() {
		String story = "call a; commit 1; event ConsumerPartitionPaused billing-0; call c; commit 2; paused true; event ConsumerPartitionResumed billing-0; call b; commit p1:1";
		new Twins().partitions(2).input("a").script((side) -> {
			side.awaitCommitted(1);
			side.container().pausePartition(side.partition(1));
			side.await("event ConsumerPartitionPaused");
			side.send("p1:b", "c");
			side.awaitCommitted(2);
			side.note("paused " + side.container().isPartitionPaused(side.partition(1)));
			side.container().resumePartition(side.partition(1));
			side.awaitCommitted(3);
		}).showing("event ConsumerPartitionPaused", "event ConsumerPartitionResumed").records(story).batches(story);
	}

	@Test
	void listenerMayPauseItsConsumerAndResumeItWhenIdle() {
		new Twins().listeners(Listeners.ConsumerAwareRecords.class, Listeners.ConsumerAwareBatches.class)
			.idleAfter(200)
			.onCall((side, call) -> {
				if (call.has("b")) {
					call.consumer().pause(call.consumer().assignment());
				}
			})
			.onEvent((side, event) -> {
				if (event instanceof ListenerContainerIdleEvent idle && side.isFirst("idle")) {
					side.note("resume " + idle.getConsumer().paused());
					idle.getConsumer().resume(idle.getConsumer().paused());
				}
			})
			.records("call a; call b; commit 2; resume [orders-0]; call c; commit 3")
			.batches("call a b; commit 2; resume [orders-0]; call c; commit 3");
	}

}
