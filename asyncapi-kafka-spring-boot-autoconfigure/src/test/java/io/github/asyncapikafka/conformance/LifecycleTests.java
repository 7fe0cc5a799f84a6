package io.github.asyncapikafka.conformance;

import java.time.Duration;
import java.util.List;

import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.event.KafkaEvent;
import org.springframework.kafka.listener.ContainerGroupSequencer;

import static org.assertj.core.api.Assertions.catchThrowable;

/**
 * Starting and stopping, by the application and by the container itself.
 */
@Conformance
class LifecycleTests {

	@Test
	@Covers({ "autoStartup", "phase", "mainListenerId", "containerCustomizer", "groupId" })
	void registryHasOneContainerThatWaitsToBeStarted() {
		new Twins().factory((side, factory) -> {
			factory.setAutoStartup(false);
			factory.setPhase(17);
		}).container((side, container) -> container.setMainListenerId("main")).input("a").script((side) -> {
			side.note("registered " + side.registry().getListenerContainerIds());
			side.note("phase %d, main id %s, group %s, topics %s, running %s".formatted(side.container().getPhase(),
					side.container().getMainListenerId(), side.container().getGroupId(),
					List.of(side.container().getContainerProperties().getTopics()), side.container().isRunning()));
			side.container().start();
			side.awaitCommitted(1);
		})
			.records(
					"registered [billing]; phase 17, main id main, group billing, topics [orders], running false; call a; commit 1");
	}

	@Test
	void stopEndsThePollAfterTheCallAndARestartGoesOn() {
		new Twins().onCall((side, call) -> {
			if (call.has("a")) {
				side.container().stop(() -> side.note("stopped"));
			}
		}).script((side) -> {
			side.await("stopped");
			side.note("running " + side.container().isRunning() + ", as expected "
					+ side.container().isInExpectedState());
			side.container().start();
			side.awaitCommitted(3);
		})
			.records("call a; commit 1; stopped; running false, as expected true; call b; call c; commit 3")
			.batches("call a b; commit 2; stopped; running false, as expected true; call c; commit 3");
	}

	@Test
	@Covers("shutdownTimeout")
	void stopWaitsForACallOnlyUntilItsTimeout() {
		new Twins().properties((side, properties) -> properties.setShutdownTimeout(200))
			.input("a")
			.onCall((side, call) -> {
				side.await("stop returned");
				side.note("call ended");
			})
			.script((side) -> {
				side.await("call a");
				long began = System.nanoTime();
				side.container().stop();
				side.note("stop returned, having waited " + (System.nanoTime() - began > 190_000_000));
				side.await("event ConsumerStopped");
			})
			.records("call a; stop returned, having waited true; call ended; commit 1")
			.batches("call a; stop returned, having waited true; call ended; commit 1");
	}

	@Test
	void unregisteredContainerIsGoneAndMayBeStopped() {
		new Twins().input("a").script((side) -> {
			side.awaitCommitted(1);
			side.registry().unregisterListenerContainer(side.id()).stop();
			side.note("registered " + side.registry().getListenerContainerIds());
		}).records("call a; commit 1; registered []");
	}

	@Test
	@Covers("missingTopicsFatal")
	void missingTopicStopsTheStart() {
		startChecked().script((side) -> {
			side.broker.deleteTopic(side.name("orders"));
			side.note(catchThrowable(side.container()::start).getMessage());
		}).records("Topic(s) [orders] is/are not present and missingTopicsFatal is true");
	}

	@Test
	@Covers("topicCheckTimeout")
	void topicThatIsNotFoundInTimeCountsAsMissing() {
		startChecked().container((side, container) -> container.setTopicCheckTimeout(0))
			.script((side) -> side.note(catchThrowable(side.container()::start).getMessage()))
			.records("Topic(s) [orders] is/are not present and missingTopicsFatal is true");
	}

	private static Twins startChecked() {
		return new Twins().input().factory((side, factory) -> {
			factory.setAutoStartup(false);
			factory.setMissingTopicsFatal(true);
		});
	}

	@Test
	void refusedGroupStopsTheContainer() {
		refusedOnce().script((side) -> {
			side.await("event ConcurrentContainerStopped");
			side.note("running " + side.container().isRunning() + ", as expected "
					+ side.container().isInExpectedState());
		}).records("stopped for AUTH; running false, as expected false");
	}

	@Test
	@Covers("authExceptionRetryInterval")
	void refusedGroupIsAskedAgain() {
		refusedOnce().properties((side, properties) -> properties.setAuthExceptionRetryInterval(Duration.ofMillis(100)))
			.showing("event ConsumerRetryAuth", "event ConsumerRetryAuthSuccessful")
			.inAnyOrder()
			.records(
					"event ConsumerRetryAuth billing-0; event ConsumerRetryAuthSuccessful billing-0; call a; commit 1; stopped for NORMAL");
	}

	@Test
	@Covers("restartAfterAuthExceptions")
	void refusedContainerIsStartedAgain() {
		refusedOnce().properties((side, properties) -> properties.setRestartAfterAuthExceptions(true))
			.records("stopped for AUTH; call a; commit 1; stopped for NORMAL");
	}

	private static Twins refusedOnce() {
		return new Twins().input("a")
			.onRequest((side, request) -> side.isFirst("request") ? Errors.GROUP_AUTHORIZATION_FAILED : Errors.NONE)
			.onEvent(LifecycleTests::noteReason);
	}

	@Test
	void partitionWithoutAnOffsetStopsTheContainer() {
		new Twins().with("spring.kafka.consumer.auto-offset-reset=none")
			.onEvent(LifecycleTests::noteReason)
			.script((side) -> side.await("event ConcurrentContainerStopped"))
			.records("stopped for NO_OFFSET");
	}

	private static void noteReason(Side side, KafkaEvent event) {
		if (event instanceof ConsumerStoppedEvent stopped) {
			side.note("stopped for " + stopped.getReason());
		}
	}

	@Test
	void sequencerStartsTheNextGroupOnceTheFirstIsIdle() {
		new Twins().listener(Sequenced.class)
			.properties((side, properties) -> properties.setIdleBeforeDataMultiplier(10_000))
			.script((side) -> side.await("audit c"))
			.ignoring("commit")
			.records("call a; call b; call c; audit a; first is running false; audit b; audit c");
	}

	record Sequenced(Side side) {

		@KafkaListener(id = "${side}.billing", topics = "${side}.orders", containerGroup = "first")
		void bill(String value) {
			this.side.note("call " + value);
		}

		@KafkaListener(id = "${side}.audit", topics = "${side}.orders", containerGroup = "second")
		void audit(String value) {
			this.side.note("audit " + value);
			if (value.equals("a")) {
				this.side.note("first is running " + this.side.container().isRunning());
			}
		}

		@Bean
		static ContainerGroupSequencer sequencer(KafkaListenerEndpointRegistry registry) {
			return new ContainerGroupSequencer(registry, 500, "first", "second");
		}

	}

}
