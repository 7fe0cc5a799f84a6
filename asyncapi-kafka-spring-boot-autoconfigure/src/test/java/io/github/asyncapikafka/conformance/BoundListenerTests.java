package io.github.asyncapikafka.conformance;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;

import ch.qos.logback.classic.Level;
import io.github.asyncapikafka.deadletter.DeadLetters;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.event.KafkaEvent;
import org.springframework.kafka.event.ListenerContainerIdleEvent;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.DefaultAfterRollbackProcessor;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.util.backoff.FixedBackOff;

/**
 * What a plain listener has no twin for: retries, replays and workers, which must look to
 * the application like calls of its one container.
 */
@Conformance
class BoundListenerTests {

	private final Twins bound = new Twins().boundOnly().ignoring("commit");

	@Test
	void failuresLogLinesAndTheDltHandlerAreInTheRecordsTrace() {
		String story = "call bad in trace-bad; call bad in trace-bad; dead letter bad in trace-bad; logged in [trace-bad]";
		this.bound.with("spring.kafka.listener.observation-enabled=true")
			.listeners(RecordsWithHandler.class, BatchesWithHandler.class)
			.input("bad")
			.script((side) -> {
				side.await("dead letter");
				side.await("the log line", () -> !side.log.containing(side.name("dlq"), side.name("orders")).isEmpty());
				side.note("logged in " + side.log.containing(side.name("orders"))
					.stream()
					.filter((line) -> line.getThrowableProxy() != null
							|| line.getFormattedMessage().contains("IllegalStateException"))
					.map((line) -> line.getMDCPropertyMap().get(Telemetry.TRACE))
					.distinct()
					.toList());
			})
			.records(story)
			.batches(story);
	}

	@Test
	void retryAndReplayHaveWhatTheConsumersThreadHas() {
		String call = "call bad; group billing, seek callback true, thread state true; ";
		String story = call + call + "replay; " + call + call
				+ "meter spring.kafka.listener exception=IllegalStateException name=billing-0 result=failure x4";
		threadState().input("bad").script((side) -> {
			side.awaitDeadLetters(1);
			side.note("replay");
			side.context.getBean(DeadLetters.class).replay("bill", DeadLetters.ALL).await(Duration.ofSeconds(30));
			side.awaitDeadLetters(2);
		}).showing("meter spring.kafka.listener").records(story).batches(story);
	}

	@Test
	void parallelWorkersHaveWhatTheConsumersThreadHas() {
		String state = "group billing, seek callback true, thread state true; ";
		threadState().with("asyncapi.kafka.operations.bill.parallelism=2").input("a", "b").onCall((side, call) -> {
			side.await("call", 2);
			noteThreadState(side, call);
		})
			.showing("meter spring.kafka.listener")
			.inAnyOrder()
			.records("call a; call b; " + state + state
					+ "meter spring.kafka.listener exception=none name=billing-0 result=success x2");
	}

	private Twins threadState() {
		return this.bound.listeners(SeekingTests.SeekingRecords.class, SeekingTests.SeekingBatches.class)
			.factory((side, factory) -> {
				InterceptingTests.ThreadState state = side.keep("state", new InterceptingTests.ThreadState(side));
				factory.setRecordInterceptor(state);
				factory.setBatchInterceptor(state);
			})
			.ignoring("cleared")
			.onCall(BoundListenerTests::noteThreadState);
	}

	private static void noteThreadState(Side side, Call call) {
		side.note("group %s, seek callback %s, thread state %s".formatted(KafkaUtils.getConsumerGroupId(),
				side.context.getBean(SeekingTests.Seeking.class).callback.get() != null,
				side.awaitKept("state", InterceptingTests.ThreadState.class).isSetUp()));
	}

	@Test
	void listenerIsNotIdleWhileARetryRuns() {
		this.bound.idleAfter(500).input("bad").onCall((side, call) -> {
			if (!side.isFirst("bad")) {
				int before = side.lines("event Idle").size();
				Side.work(1500);
				side.note("idle events during the retry " + (side.lines("event Idle").size() - before));
			}
		}).script((side) -> {
			side.awaitDeadLetters(1);
			side.await("event Idle", side.lines("event Idle").size() + 1);
			side.note("from " + side.lines("event Idle").stream().distinct().toList());
		}).records("call bad; call bad; idle events during the retry 0; from [event Idle billing-0]");
	}

	@Test
	void listenerIsIdleOnlyWhenBothOfItsConsumersAre() {
		this.bound.factory((side, factory) -> factory.setConcurrency(2))
			.partitions(2)
			.idleAfter(200)
			.input()
			.onCall((side, call) -> {
				if (call.has("a")) {
					side.await("call b");
					Side.work(1000);
					side.note("ended a");
				}
			})
			.onEvent(BoundListenerTests::noteFirstIdle)
			.script((side) -> {
				side.await("a partition each",
						() -> side.container()
							.getContainers()
							.stream()
							.allMatch((child) -> child.getAssignedPartitions().size() == 1));
				side.send("a");
				side.await("call a");
				side.send("p1:b");
				side.await("idle");
			})
			.records("call a; call b; ended a; idle");
	}

	private static void noteFirstIdle(Side side, KafkaEvent event) {
		if (event instanceof ListenerContainerIdleEvent && side.isFirst("idle")) {
			side.note("idle");
		}
	}

	@Test
	void pausingAnEventsContainerHaltsMainRecordsAndRetries() {
		this.bound.idleAfter(200).input("bad").onCall((side, call) -> {
			if (side.isFirst("call")) {
				source(side).pause();
			}
		}).script((side) -> {
			side.await("the retry's copy", () -> !side.broker.records(side.name("retry-0")).isEmpty());
			side.send("a");
			side.await("event Idle", side.lines("event Idle").size() + 4);
			side.note("paused " + side.container().isContainerPaused() + " after calls " + side.lines("call").size());
			source(side).resume();
			side.awaitCommitted(2);
			side.awaitDeadLetters(1);
		}).inAnyOrder().records("call bad; paused true after calls 1; call a; call bad");
	}

	@Test
	void stoppingAnEventsContainerStopsTheWholeListener() {
		this.bound.input("a").script((side) -> {
			side.awaitCommitted(1);
			source(side).stop();
			side.await("the retry group to empty",
					() -> side.broker.admin()
						.describeConsumerGroups(List.of(side.id() + ".retry"))
						.all()
						.get()
						.get(side.id() + ".retry")
						.members()
						.isEmpty());
			side.await("every consumer to end", () -> !side.container().isChildRunning());
			side.note("assigned " + side.container().getAssignedPartitions());
		}).records("call a; assigned []");
	}

	private static MessageListenerContainer source(Side side) {
		return side.events.get(0).getSource(MessageListenerContainer.class);
	}

	@Test
	void afterRollbackProcessorIsReportedAsReplaced() {
		this.bound.with("spring.kafka.producer.transaction-id-prefix=${side}.tx-")
			.factory((side,
					factory) -> factory.setAfterRollbackProcessor(new DefaultAfterRollbackProcessor<>(
							(record, ex) -> side.note("processor"), new FixedBackOff(0, 0))))
			.input("bad")
			.script((side) -> {
				side.awaitDeadLetters(1);
				side.note("startup lines "
						+ side.log.containing("afterRollbackProcessor", DefaultAfterRollbackProcessor.class.getName())
							.stream()
							.filter((line) -> line.getLevel().isGreaterOrEqual(Level.INFO))
							.count());
			})
			.records("call bad; call bad; startup lines 1");
	}

	@Test
	void listenerOfABoundAndAnOrdinaryTopicStaysInItsGroupAndIsIdleOnlyWhenBothAre() {
		// A poll of four calls just fits, but not one that takes turns with the other
		// topic's
		this.bound.listener(TwoTopics.class)
			.with("spring.kafka.consumer.max-poll-records=4",
					"spring.kafka.consumer.properties.max.poll.interval.ms=2600")
			.idleAfter(300)
			.input()
			.before((side) -> side.broker.createTopics(side.name("notices")))
			.properties(
					(side, properties) -> properties.setConsumerRebalanceListener(new ConsumerAwareRebalanceListener() {

						@Override
						public void onPartitionsLost(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
							side.note("lost " + partitions);
						}

					}))
			.onCall((side, call) -> Side.work(400))
			.onEvent((side, event) -> {
				if (event instanceof ListenerContainerIdleEvent && side.isFirst("idle")) {
					side.note("idle after calls " + side.lines("call").size());
				}
			})
			.script((side) -> {
				side.await("both topics", () -> side.container().getAssignedPartitions().size() == 2);
				IntStream.range(0, 8).forEach((i) -> side.broker.producer().send(side.record("notices", "n" + i)));
				side.send("a", "b", "c", "d", "e");
				side.await("idle");
				side.awaitCommitted(13);
				side.note("calls " + side.lines("call").size());
			})
			.ignoring("call")
			.records("idle after calls 13; calls 13");
	}

	record TwoTopics(Side side) {

		@KafkaListener(id = "${side}.billing", topics = { "${side}.orders", "${side}.notices" })
		void listen(ConsumerRecord<String, String> record) {
			this.side.handle(new Call(List.of(record)));
		}

	}

	record RecordsWithHandler(Side side) {

		@OrdersListener
		void listen(ConsumerRecord<String, String> record) {
			this.side.handle(new Call(List.of(record)));
		}

		@DltHandler
		void giveUp(String value) {
			this.side.note("dead letter " + value + Telemetry.currentTrace());
		}

	}

	record BatchesWithHandler(Side side) {

		@OrdersListener
		void listen(List<ConsumerRecord<String, String>> records) {
			this.side.handle(new Call(records));
		}

		@DltHandler
		void giveUp(String value) {
			this.side.note("dead letter " + value + Telemetry.currentTrace());
		}

	}

}
