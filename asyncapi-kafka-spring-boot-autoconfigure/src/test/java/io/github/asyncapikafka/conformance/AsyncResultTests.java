package io.github.asyncapikafka.conformance;

import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

import org.springframework.messaging.handler.annotation.SendTo;

import static io.github.asyncapikafka.support.Scenario.text;

/**
 * Listeners that return a future or a {@code Mono}. Spring Kafka pauses its consumer only
 * if a result is still outstanding at its next poll, so those events are not compared.
 */
@Conformance
class AsyncResultTests {

	private final Twins twins = new Twins().listeners(Listeners.AsyncRecords.class, Listeners.AsyncBatches.class)
		.ignoring("event ConsumerPaused", "event ConsumerResumed");

	@Test
	void recordIsCommittedOnceItsFutureAndTheEarlierOnesHaveCompleted() {
		this.twins.input("a", "b").script((side) -> {
			complete(side, "b");
			side.note("stored " + side.committed());
			complete(side, "a");
			side.awaitCommitted(2);
		}).records("call a; call b; stored 0; commit 2");
	}

	@Test
	void nextBatchWaitsForTheFuture() {
		this.twins.script((side) -> {
			side.await("call a b");
			side.note("stored " + side.committed());
			complete(side, "a b");
			complete(side, "c");
			side.awaitCommitted(3);
		}).ignoring("commit").batches("call a b; stored 0; call c");
	}

	@Test
	void valueOfAMonoIsSentAsTheReply() {
		this.twins.listener(Reactive.class)
			.input("a")
			.before((side) -> side.broker.createTopics(side.name("replies")))
			.script((side) -> {
				side.awaitCommitted(1);
				side.await("the reply", () -> !side.broker.records(side.name("replies")).isEmpty());
				side.broker.records(side.name("replies")).forEach((reply) -> side.note("reply " + text(reply.value())));
			})
			.records("call a; commit 1; reply A");
	}

	@Test
	@Covers("awaitAsyncResultsOnStop")
	void stopWaitsForAResultAndCommitsIt() {
		this.twins.properties((side, properties) -> properties.setAwaitAsyncResultsOnStop(true))
			.input("a")
			.script((side) -> {
				side.awaitKept("a", Future.class);
				side.container().stop(() -> side.note("stopped"));
				side.note("stored " + side.committed());
				complete(side, "a");
				side.await("stopped");
			})
			.records("call a; stored 0; commit 1; stopped")
			.batches("call a; stored 0; commit 1; stopped");
	}

	@Test
	@Covers({ "awaitAsyncResultsOnStop", "shutdownTimeout" })
	void resultThatOutlastsTheStopIsCancelled() {
		this.twins.properties((side, properties) -> {
			properties.setAwaitAsyncResultsOnStop(true);
			properties.setShutdownTimeout(300);
		}).input("a").script((side) -> {
			Future<?> result = side.awaitKept("a", Future.class);
			side.container().stop();
			side.await("event ConsumerStopped");
			side.note("cancelled " + result.isCancelled());
		})
			.showing("committed")
			.records("call a; cancelled true; committed 0")
			.batches("call a; cancelled true; committed 0");
	}

	private static void complete(Side side, String call) {
		CompletableFuture<?> result = side.awaitKept(call, CompletableFuture.class);
		result.complete(null);
	}

	record Reactive(Side side) {

		@OrdersListener
		@SendTo("${side}.replies")
		Mono<String> listen(String value) {
			this.side.note("call " + value);
			return Mono.delay(Duration.ofMillis(20)).thenReturn(value.toUpperCase(Locale.ROOT));
		}

	}

}
