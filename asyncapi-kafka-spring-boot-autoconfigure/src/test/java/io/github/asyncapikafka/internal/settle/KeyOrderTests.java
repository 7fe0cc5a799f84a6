package io.github.asyncapikafka.internal.settle;

import java.math.BigInteger;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.Scripted;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.micrometer.core.instrument.MeterRegistry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * {@code ordering=key}. A value is its key and its number, such as {@code a 2}.
 */
@NeedsBroker
class KeyOrderTests {

	private static final String ORDERING = "asyncapi.kafka.operations.bill.ordering=";

	@AutoClose
	private final Scenario app = new Scenario().with(ORDERING + "key");

	private final Set<String> failing = ConcurrentHashMap.newKeySet();

	private final Scripted.Script script = (record) -> {
		String value = record.value().strip();
		this.app.calls.note("attempt", value + " #" + Scripted.attempt(record));
		Assert.state(!this.failing.contains(value), "Declined");
		this.app.calls.note("done", value);
	};

	@ParameterizedTest
	@ValueSource(ints = { 1, 8 })
	void noRecordOvertakesAndOnlyTheHopelessAreDeadLettered(int parallelism) {
		this.app.channel("orders", "{ partitions: 3 }")
			.billing("20ms", "40ms")
			.with("asyncapi.kafka.defaults.parallelism=" + parallelism)
			.start((record) -> {
				int number = number(record.value());
				Assert.state(number % 500 != 3 && (number % 10 != 0 || Scripted.attempt(record) > 1), "Declined");
				this.app.calls.note("done", record.value());
			});
		IntStream.range(0, 4000)
			.forEach((i) -> this.app.sendTo("orders", i % 60 % 3, "k" + i % 60, "k" + i % 60 + " " + i));
		this.app.awaitCommitted("billing", 4000);
		assertInOrder(3992);
		assertThat(this.app.values("bill.dlq")).hasSize(8);
		assertThat(this.app.values("bill.retry-0")).hasSize(408);
		assertThat(this.app.calls.of("billing")).hasSize(4416);
	}

	@Test
	void blockedKeyOutlastsARestartWithItsAttemptAndTime() {
		this.failing.add("a 1");
		ConfigurableApplicationContext first = this.app.billing("10ms", "4s").start(this.script);
		send("a 1", "b 1", "a 2", "b 2");
		this.app.awaitRecords("bill.retry-1", 1);
		Scenario.eventually().until(() -> gauge("blocked.keys") == 1 && gauge("blocked.records") == 1);
		assertThat(this.app.calls.of("done")).containsExactly("b 1", "b 2");
		first.close();
		assertThat(commit().metadata()).startsWith("v2 done=1+1,1+1 v3=0.");
		this.failing.clear();
		this.app.start(this.script);
		send("a 3", "b 3");
		this.app.awaitCommitted("billing", 6);
		assertInOrder(6);
		assertThat(this.app.calls.of("attempt")).filteredOn((call) -> call.startsWith("a 1"))
			.containsExactly("a 1 #1", "a 1 #2", "a 1 #3");
		List<Long> times = this.app.calls.times("billing", "a 1");
		assertThat(times.get(2) - times.get(1)).isGreaterThanOrEqualTo(4000);
	}

	@Test
	void copyThatIsTooLargeForTheRetryTopicStopsOnlyItsKey() {
		this.app.errorTopics("{ partitions: 1, topicConfiguration: { max.message.bytes: 5000 } }")
			.billing("10ms")
			.start((record) -> Assert.state(record.value().length() < 100 || Scripted.attempt(record) > 1, "Declined"));
		String large = "a " + new BigInteger(100_000, new Random(1)).toString(36);
		send(large, "a 2");
		this.app.awaitProblem("max.message.bytes must be raised");
		// Any other copy that takes this long closes its partition
		Scenario.eventually().during(Duration.ofMillis(2500)).until(() -> this.app.calls.of("billing").size() == 1);
		send("b 1");
		assertThat(this.app.calls.await("billing", 2)).containsExactly(large, "b 1");
		this.app.broker.configure(this.app.name("bill.retry-0"), "max.message.bytes", "100000");
		assertThat(this.app.calls.await("billing", 4)).containsExactly(large, "b 1", large, "a 2");
	}

	@Test
	void nullKeysTakeTheRetryTopicsAndHoldNothing() {
		this.failing.add("a 1");
		this.app.billing("1h").start(this.script);
		Stream.of("a 1", "a 2").forEach((value) -> this.app.sendTo("orders", 0, null, value));
		this.app.awaitCommitted("billing", 2);
		assertThat(this.app.calls.of("done")).containsExactly("a 2");
	}

	@Test
	void keysThatShareAHashWaitTogether() {
		Map<Long, String> seen = new HashMap<>();
		Random random = new Random(1);
		String key;
		String twin;
		do {
			key = Long.toString(random.nextLong(), 36);
			CRC32C checksum = new CRC32C();
			checksum.update(Scenario.bytes(key));
			twin = seen.put(checksum.getValue() & Integer.MAX_VALUE, key);
		}
		while (twin == null);
		this.failing.add(key + " 1");
		this.app.billing("300ms").start(this.script);
		send(key + " 1", twin + " 1", "c 1");
		this.app.awaitCommitted("billing", 3);
		assertThat(this.app.calls.of("done")).containsExactly("c 1", twin + " 1");
	}

	@Test
	void recordBehindAnotherHasItsOwnDelays() {
		this.app.billing("500ms").start((record) -> Assert.state(Scripted.attempt(record) > 1, "Declined"));
		send("a 1", "a 2", "a 3");
		this.app.awaitCommitted("billing", 3);
		assertThat(List.of("a 1", "a 2", "a 3")).allSatisfy((value) -> {
			List<Long> times = this.app.calls.times("billing", value);
			assertThat(times.get(1) - times.get(0)).isGreaterThanOrEqualTo(500);
		});
	}

	@Test
	void waitingCountsAgainstTheDelaysOfAHopelessKey() {
		IntStream.range(0, 100).forEach((i) -> this.failing.add("a " + i));
		this.app.billing("1s").start(this.script);
		IntStream.range(0, 100).forEach((i) -> send("a " + i));
		// One after another they would take longer than the test waits
		assertThat(this.app.awaitValues("bill.dlq", 100))
			.isEqualTo(IntStream.range(0, 100).mapToObj((i) -> "a " + i).toList());
	}

	@Test
	void wipedMetadataOrDeletedCopiesStrandNothing() throws Exception {
		park();
		this.app.broker.admin()
			.alterConsumerGroupOffsets(this.app.name("billing"),
					Map.of(partition("orders"), new OffsetAndMetadata(commit().offset())))
			.all()
			.get();
		this.app.broker.admin()
			.deleteRecords(Map.of(partition("bill.retry-0"), RecordsToDelete.beforeOffset(1)))
			.all()
			.get();
		this.app.start(this.script);
		this.app.awaitCommitted("billing", 3);
		assertThat(this.app.calls.of("done")).containsExactly("b 1", "a 1", "b 1", "a 2");
	}

	@Test
	void leavingKeyOrderFinishesTheParkedRecordsOnce() {
		park();
		this.app.with(ORDERING + "none").start(this.script);
		this.app.awaitCommitted("billing", 3);
		this.app.awaitCommitted("billing.retry", 1);
		assertThat(this.app.calls.of("done")).containsExactly("b 1", "a 1", "a 2");
	}

	@Test
	void enteringKeyOrderFinishesTheWaitingRetries() {
		this.app.with(ORDERING + "none");
		park();
		this.app.with(ORDERING + "key").start(this.script);
		this.app.awaitCommitted("billing.retry", 1);
		assertThat(this.app.calls.of("done")).containsExactly("b 1", "a 2", "a 1");
	}

	@Test
	void backlogBeyondTheMemoryBudgetIsReadAgainAndStopsNoOtherKey() {
		this.failing.add("a 0");
		this.app
			.billing("1s", "1s", "1s", "1s", "1s", "1s", "1s", "1s", "1s", "1s", "1s", "1s", "1s", "1s", "1s", "1s",
					"1s", "1s", "1s", "1s")
			.start(this.script);
		String padding = " ".repeat(100_000);
		IntStream.range(0, 800).forEach((i) -> this.app.sendTo("orders", 0, "a", "a " + i + padding));
		send("b 1");
		assertThat(this.app.calls.await("done", 1)).containsExactly("b 1");
		this.failing.clear();
		send("b 2");
		this.app.awaitCommitted("billing", 802);
		assertInOrder(802);
	}

	/**
	 * Leave {@code a 1} waiting for its retry, and stop.
	 */
	private void park() {
		this.failing.add("a 1");
		try (ConfigurableApplicationContext context = this.app.billing("3s").start(this.script)) {
			send("a 1", "b 1", "a 2");
			this.app.awaitRecords("bill.retry-0", 1);
			this.app.calls.await("done", 1);
			assertThat(context.isRunning()).isTrue();
		}
		this.failing.clear();
	}

	private void send(String... values) {
		Stream.of(values).forEach((value) -> this.app.sendTo("orders", 0, value.split(" ")[0], value));
	}

	private void assertInOrder(int count) {
		List<String> done = this.app.calls.of("done");
		assertThat(done).hasSize(count).doesNotHaveDuplicates();
		assertThat(done.stream()
			.collect(Collectors.groupingBy((value) -> value.split(" ")[0],
					Collectors.mapping(KeyOrderTests::number, Collectors.toList())))
			.values()).allSatisfy((numbers) -> assertThat(numbers).isSorted());
	}

	private static int number(String value) {
		return Integer.parseInt(value.split(" ")[1]);
	}

	private TopicPartition partition(String topic) {
		return new TopicPartition(this.app.name(topic), 0);
	}

	private OffsetAndMetadata commit() {
		return this.app.broker.admin()
			.listConsumerGroupOffsets(this.app.name("billing"))
			.partitionsToOffsetAndMetadata()
			.toCompletionStage()
			.toCompletableFuture()
			.join()
			.get(partition("orders"));
	}

	private double gauge(String name) {
		return this.app.bean(MeterRegistry.class).get("asyncapi.kafka." + name).gauge().value();
	}

}
