package io.github.asyncapikafka.internal.settle;

import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Preview;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.deadletter.Steering;
import io.github.asyncapikafka.deadletter.SteeringAction;
import io.github.asyncapikafka.deadletter.SteeringRequest;
import io.github.asyncapikafka.deadletter.WaitingPage;
import io.github.asyncapikafka.deadletter.WaitingRecord;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.retry.FailureClassifier;
import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.retry.GivenUpException;
import io.github.asyncapikafka.retry.Verdict;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.Scripted;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.topology.Topology;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.util.Assert;

import static io.github.asyncapikafka.deadletter.WaitingRecord.State.DEPENDENCY;
import static io.github.asyncapikafka.deadletter.WaitingRecord.State.KEY;
import static io.github.asyncapikafka.deadletter.WaitingRecord.State.RETRY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

/** Listing waiting records, running them now and giving them up. */
@Execution(ExecutionMode.CONCURRENT)
@NeedsBroker
class WaitingRecordsTests {

	@AutoClose
	private final Scenario app = new Scenario().billing("1h", "1h");

	private final Set<String> mended = ConcurrentHashMap.newKeySet();

	private final Scripted.Script script = (record) -> {
		this.app.calls.note("tried", record.value());
		if (record.value().startsWith("down") && !this.mended.contains(record.value())) {
			throw new UnsupportedOperationException("Come back in an hour");
		}
		Assert.state(!record.value().startsWith("bad") || this.mended.contains(record.value()),
				"Declined " + record.value());
	};

	@ParameterizedTest
	@EnumSource(names = { "RECORDS", "BATCHES", "PARALLEL", "TRANSACTIONS", "SHARED_TRANSACTIONS" })
	void takesWhatItsDryRunCounted(ListenerMode mode) {
		mode.start(this.app.with("asyncapi.kafka.defaults.outage.after=100"), this.script, Classifier.class);
		// A batch that is told when to come back waits as a whole
		List<String> values = List.of("bad 0", "down 1", "bad 2", "down 3", "bad 4");
		for (int i = 0; i < values.size(); i++) {
			this.app.send("orders", values.get(i));
			awaitWaiting(i + 1);
		}
		assertThat(awaitWaiting(5))
			.extracting(WaitingRecord::offset, WaitingRecord::state, WaitingRecord::attempt,
					(record) -> record.failure().exception())
			.containsExactly(tuple(0L, RETRY, 2, IllegalStateException.class.getName()),
					tuple(1L, DEPENDENCY, 1, "UnsupportedOperationException"),
					tuple(2L, RETRY, 2, IllegalStateException.class.getName()),
					tuple(3L, DEPENDENCY, 1, "UnsupportedOperationException"),
					tuple(4L, RETRY, 2, IllegalStateException.class.getName()));
		assertThat(awaitWaiting(5))
			.allSatisfy((record) -> assertThat(record.due()).isAfter(Instant.now().plusSeconds(3000)));

		// One that is counted moves to the next retry topic, and another begins to wait
		Preview counted = steering().dryRun("bill", SteeringRequest.giveUp(Selection.ALL.from(Instant.EPOCH)).limit(2));
		assertThat(perform(SteeringRequest.retryNow(Selection.ALL.key("bad 0")))).isOne();
		Scenario.eventually()
			.until(() -> list(Selection.ALL.key("bad 0")), (found) -> found.size() == 1 && found.get(0).attempt() == 3);
		this.app.send("orders", "bad 5");
		awaitWaiting(6);
		assertThat(perform(SteeringRequest.giveUp(Selection.ALL.snapshot(counted.snapshot())).by("alice", "wrong")))
			.isEqualTo(2);
		assertThat(letters(2))
			.extracting((letter) -> Scenario.text(letter.value()), (letter) -> letter.failure().attempts(),
					(letter) -> letter.failure().offset(), (letter) -> letter.failure().message())
			.containsExactlyInAnyOrder(tuple("bad 0", 2, 0L, "Declined bad 0"), tuple("down 1", 0, 1L,
					"'alice' has given this record up while it waited for a dependency (UnsupportedOperationException)"));
		awaitWaiting(4);
		assertThat(perform(SteeringRequest.giveUp(Selection.ALL.snapshot(counted.snapshot())))).isZero();

		this.mended.addAll(List.of("bad 2", "down 3", "bad 4", "bad 5"));
		assertThat(perform(SteeringRequest.retryNow(Selection.ALL.offsets("0:2-4")))).isEqualTo(3);
		// In key order the last record waits in the main topic
		this.app.awaitCommitted("billing", (mode == ListenerMode.SHARED_TRANSACTIONS) ? 5 : 6);
		assertThat(awaitWaiting(1)).extracting(WaitingRecord::offset).containsExactly(5L);
		assertThat(this.app.calls.of("done")).containsExactlyInAnyOrder("bad 2", "down 3", "bad 4");
		assertThat(this.app.values("bill.dlq")).hasSize(2);
	}

	@ParameterizedTest
	@EnumSource(names = { "RECORDS", "BATCHES", "PARALLEL", "TRANSACTIONS", "SHARED_TRANSACTIONS" })
	void keepsEachKeysOrder(ListenerMode mode) {
		this.app.with("asyncapi.kafka.defaults.ordering=key");
		ConfigurableApplicationContext first = mode.start(this.app, this.script);
		Stream.of("bad a0", "a1", "a2", "a3", "bad b0", "b1", "b2")
			.forEach((value) -> this.app.sendTo("orders", 0, value.substring(value.length() - 2, value.length() - 1),
					value));
		Scenario.eventually().until(() -> list(Selection.ALL.message("Declined")).size() == 2);
		assertThat(awaitWaiting(7).subList(0, 2))
			.extracting(WaitingRecord::state, WaitingRecord::retryTopic, WaitingRecord::behind)
			.containsExactly(tuple(RETRY, firstRetryTopic(), null), tuple(KEY, null, 0L));
		assertThat(steering().dryRun("bill", SteeringRequest.retryNow(Selection.ALL.key("a"))).progress().records())
			.isOne();

		// The next owner has never run them, and gives them up during the pause
		perform(SteeringRequest.pause());
		first.close();
		mode.start(this.app, this.script);
		assertThatThrownBy(() -> perform(SteeringRequest.retryNow(Selection.ALL))).hasMessageContaining("is paused");
		assertThat(perform(SteeringRequest.giveUp(Selection.ALL.offsets("0:2,0:4-5")))).isEqualTo(3);
		assertThat(letters(3))
			.extracting((letter) -> Scenario.text(letter.value()), (letter) -> letter.failure().exception())
			.containsExactly(tuple("a2", GivenUpException.class.getName()),
					tuple("bad b0", IllegalStateException.class.getName()),
					tuple("b1", GivenUpException.class.getName()));
		assertThat(this.app.calls.of("done")).isEmpty();

		perform(SteeringRequest.resume());
		assertThat(this.app.calls.await("done", 1)).containsExactly("b2");
		this.mended.add("bad a0");
		assertThat(perform(SteeringRequest.retryNow(Selection.ALL.key("a")))).isOne();
		this.app.awaitCommitted("billing", 7);
		assertThat(this.app.calls.of("done")).containsExactly("b2", "bad a0", "a1", "a3");
		assertThat(awaitWaiting(0)).isEmpty();
	}

	@Test
	void countAndCopiesOfADeletedTopicDoNotStandForTheNewOnesRecords() {
		ConfigurableApplicationContext first = ListenerMode.KEY_ORDER.start(this.app, this.script);
		this.app.send("orders", "bad old 0", "bad old 1");
		awaitWaiting(2);
		String token = steering().dryRun("bill", SteeringRequest.giveUp(Selection.ALL)).snapshot();
		first.close();
		this.app.broker.deleteTopic(this.app.name("orders"));
		this.app.broker.createTopic(this.app.name("orders"), 1);
		ConfigurableApplicationContext second = ListenerMode.KEY_ORDER.start(this.app, this.script);
		Stream.of("bad new 0", "new 1").forEach((value) -> this.app.sendTo("orders", 0, "bad old 0", value));
		Scenario.eventually().until(() -> list(Selection.ALL.waitingFor(KEY)).size() == 1);
		// The next owner knows only their offsets and their key, which the old copy has
		// too
		second.close();
		ListenerMode.KEY_ORDER.start(this.app, this.script);
		assertThatThrownBy(() -> perform(SteeringRequest.giveUp(Selection.ALL.snapshot(token))))
			.hasMessageContaining("Repeat the dry run");
		assertThat(perform(SteeringRequest.giveUp(Selection.ALL))).isEqualTo(2);
		assertThat(this.app.awaitValues("bill.dlq", 2)).containsExactly("bad new 0", "new 1");
	}

	@Test
	void listsAndPausesInSharedRetryGroups() {
		this.app.receive("bill", "orders", "billing",
				("x-error-topics: { addressTemplate: '%s', retryTopics: 2, x-retryDelays: [100ms, 1h], "
						+ "x-retryGroups: '${groupId}-${suffix}', retry: { partitions: 1 }, dlq: { partitions: 1 } }")
					.formatted(this.app.name("bill.${suffix}")));
		ListenerMode.RECORDS.start(this.app, this.script);
		this.app.send("orders", "bad 0", "good 1");
		Scenario.eventually()
			.untilAsserted(() -> assertThat(list(Selection.ALL))
				.extracting(WaitingRecord::offset, WaitingRecord::state, WaitingRecord::attempt)
				.containsExactly(tuple(0L, RETRY, 3)));
		Scenario.eventually()
			.until(() -> steering().perform("bill", SteeringRequest.pause()).unconfirmed(), List.of()::equals);
		this.app.send("orders", "good 2");
		Scenario.eventually()
			.until(() -> this.app.bean(ListenerBindings.class)
				.activity(this.app.bean(Topology.class).operations().get(0))
				.count(State.WAITING) == 1);
		assertThat(this.app.calls.of("done")).containsExactly("good 1");
		perform(SteeringRequest.resume());
		assertThat(this.app.calls.await("done", 2)).endsWith("good 2");
	}

	@ParameterizedTest
	@EnumSource(names = { "RECORDS", "BATCHES", "PARALLEL", "TRANSACTIONS" })
	void recordThatWaitsInASharedRetryGroupKeepsAllOfItsAttempts(ListenerMode mode) {
		this.app.receive("bill", "orders", "billing",
				("x-error-topics: { addressTemplate: '%s', retryTopics: 2, x-retryDelays: [100ms, 100ms], "
						+ "x-retryGroups: '${groupId}-${suffix}', retry: { partitions: 1 }, dlq: { partitions: 1 } }")
					.formatted(this.app.name("bill.${suffix}")));
		Scripted.Script script = (record) -> {
			if (!this.mended.contains("dependency")) {
				throw new UncheckedIOException(new ConnectException("Refused"));
			}
			this.app.calls.note("attempts",
					String.valueOf(HeaderValues.number(record.headers(), KafkaHeaders.DELIVERY_ATTEMPT)));
			throw new IllegalStateException("Declined");
		};
		ConfigurableApplicationContext first = mode.start(this.app, script);
		this.app.send("orders", "bad 0");
		this.app.awaitCommitted("billing", 1);
		Scenario.eventually().until(() -> list(Selection.ALL.waitingFor(DEPENDENCY)).size() == 1);
		assertThat(awaitWaiting(1)).extracting(WaitingRecord::attempt).containsExactly(1);
		first.close();
		this.mended.add("dependency");
		mode.start(this.app, script);
		assertThat(letters(1).get(0).failure().attempts()).isEqualTo(3);
		assertThat(this.app.calls.of("attempts")).containsExactly("1", "2", "3");
	}

	private String firstRetryTopic() {
		return this.app.bean(Topology.class).operations().get(0).chain().retry(2).topic();
	}

	@Test
	void pagesAndSearchesMoreThanACommitCanName() {
		ListenerMode.KEY_ORDER.start(this.app.with("asyncapi.kafka.defaults.retry-jitter=0.5"), this.script);
		IntStream.range(0, 3000).forEach((i) -> this.app.sendTo("orders", 0, "key " + i % 1000, "bad " + i));
		Scenario.eventually()
			.until(() -> steering().waiting("bill", Selection.ALL, 1, null)
				.counts()
				.equals(Map.of(RETRY, 1000L, KEY, 2000L, DEPENDENCY, 0L)));
		WaitingPage first = steering().waiting("bill", Selection.ALL.waitingFor(KEY), 5000, null);
		WaitingPage second = steering().waiting("bill", Selection.ALL.waitingFor(KEY), 5000, first.next());
		assertThat(Stream.concat(first.records().stream(), second.records().stream()).map(WaitingRecord::offset))
			.containsExactlyElementsOf(LongStream.range(1000, 3000).boxed().toList());
		assertThat(second).extracting(WaitingPage::preceding, WaitingPage::matching, WaitingPage::next)
			.containsExactly(1000L, 2000L, null);
		assertThat(list(Selection.ALL.key("key 7"))).extracting(WaitingRecord::offset)
			.containsExactly(7L, 1007L, 2007L);
		assertThat(list(Selection.ALL.message("Declined bad 999"))).extracting(WaitingRecord::offset)
			.containsExactly(999L);
		assertThat(list(Selection.ALL.contains("bad 2999"))).extracting(WaitingRecord::behind).containsExactly(999L);
		assertThat(this.app.bean(DeadLetters.class)
			.masked((name, text) -> name.equals("value") ? "hidden" : text)
			.steering()
			.waiting("bill", Selection.ALL.contains("bad 2999"), 10, null)
			.records()).isEmpty();
		assertThatThrownBy(() -> list(Selection.ALL.snapshot("e30.AAAA"))).hasMessageContaining("token of a dry run");

		// The copies of the others lie before the one that was found last
		assertThat(perform(SteeringRequest.giveUp(Selection.ALL.key("key 999")))).isEqualTo(3);
		assertThat(perform(SteeringRequest.giveUp(Selection.ALL))).isEqualTo(2997);
		assertThat(this.app.awaitValues("bill.dlq", 3000))
			.containsExactlyElementsOf(IntStream.concat(IntStream.of(999, 1999, 2999), IntStream.range(0, 3000))
				.distinct()
				.mapToObj((i) -> "bad " + i)
				.toList());
		assertThat(this.app.awaitRecords("bill.dlq", 3000).subList(3, 1002))
			.extracting((letter) -> FailureHeaders.read(letter.headers()).exception())
			.containsOnly(IllegalStateException.class.getName());
		assertThat(this.app.calls.of("tried")).hasSize(1000);
	}

	private Steering steering() {
		return this.app.bean(Steering.class);
	}

	private List<WaitingRecord> list(Selection selection) {
		return steering().waiting("bill", selection, 100, null).records();
	}

	private List<WaitingRecord> awaitWaiting(int count) {
		return Scenario.eventually().until(() -> list(Selection.ALL), (records) -> records.size() == count);
	}

	private List<DeadLetter> letters(int count) {
		return Scenario.eventually()
			.until(() -> this.app.bean(DeadLetters.class).list("bill", 100, null).records(),
					(letters) -> letters.size() >= count);
	}

	private long perform(SteeringRequest request) {
		String id = steering().perform("bill", request).id();
		SteeringAction action = Scenario.eventually()
			.until(() -> steering().history("bill").get(0), (latest) -> latest.state() == Progress.State.DONE);
		assertThat(action.id()).isEqualTo(id);
		return action.records();
	}

	static class Classifier {

		@Bean
		FailureClassifier classifier() {
			return (operation, record, attempt, exception) -> (exception instanceof UnsupportedOperationException)
					? Verdict.unavailableFor(Duration.ofHours(1)) : null;
		}

	}

}
