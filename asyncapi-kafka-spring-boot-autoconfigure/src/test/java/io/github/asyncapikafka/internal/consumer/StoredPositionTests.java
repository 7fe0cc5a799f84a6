package io.github.asyncapikafka.internal.consumer;

import java.net.ConnectException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.Scripted;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import io.micrometer.core.instrument.MeterRegistry;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What a partition's next owner runs, on a broker that allows 1,024 bytes of metadata.
 */
@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class StoredPositionTests {

	private static final String KEY_ORDER = "asyncapi.kafka.defaults.ordering=key";

	@AutoClose
	private static final TestBroker broker = TestBroker.builder().property("offset.metadata.max.bytes", "1024").start();

	@AutoClose
	private final Scenario app = new Scenario(broker);

	@Test
	void handoversWithAHundredThousandBlockedKeysRepeatNothing() throws Exception {
		Scripted.Script script = (record) -> {
			if (record.value().startsWith("dead")) {
				throw new UnsupportedOperationException();
			}
			Assert.state(record.value().startsWith("good"), "Declined");
		};
		this.app.billing("1h")
			.with(KEY_ORDER, "asyncapi.kafka.defaults.non-retryable=" + UnsupportedOperationException.class.getName());
		ConfigurableApplicationContext first = this.app.start(script);
		this.app.sendAll("orders", 110_000, (i) -> ((i % 110 == 0) ? "dead " : (i % 11 == 0) ? "good " : "bad ") + i);
		awaitCalls(30_000);
		ConfigurableApplicationContext second = this.app.start(script);
		awaitCalls(70_000);
		first.close();
		awaitCalls(110_000);
		second.close();
		this.app.start(script);
		// The first two wait behind the earlier records of their keys
		this.app.send("orders", "bad 1", "bad 109999", "good at last");
		Scenario.eventually().until(() -> this.app.calls.of("billing").contains("good at last"));
		assertRanOnce("billing", 110_001);
		assertThat(end("bill.retry-0")).isEqualTo(100_000);
		assertThat(end("bill.dlq")).isEqualTo(1000);
		assertThat(this.app.committed("billing")).isOne();
	}

	@Test
	void parallelCallsOfWhichAThirdAreRefusedRepeatNoSuccess() {
		AtomicBoolean down = new AtomicBoolean(true);
		Scripted.Script script = (record) -> {
			if (down.get() && Integer.parseInt(record.value()) % 10 % 3 == 1) {
				throw new ConnectException("Connection refused");
			}
			this.app.calls.note("done", record.value());
		};
		this.app.billing("2s", "2s", "2s", "2s").with("asyncapi.kafka.defaults.parallelism=8");
		ConfigurableApplicationContext first = this.app.start(script);
		this.app.sendAll("orders", 6000, String::valueOf);
		this.app.calls.await("done", 3000);
		first.close();
		down.set(false);
		this.app.start(script);
		this.app.awaitCommitted("billing", 6000);
		this.app.calls.await("done", 6000);
		assertRanOnce("done", 6000);
	}

	@Test
	void journalThatCannotBeWrittenPausesThePartitionAndRepeatsNothing() {
		try (Scenario app = new Scenario().billing("1h").with(KEY_ORDER)) {
			app.broker.createTopic(app.name("bill.journal"), 1, Map.of("cleanup.policy", "delete"));
			ConfigurableApplicationContext first = app.start(Billing.class);
			app.sendAll("orders", 1000, (i) -> ((i % 2 == 0) ? "bad " : "good ") + i);
			app.awaitProblem("the journal does not take them", "has the cleanup.policy delete");
			first.close();
			assertThat(app.calls.of("billing")).hasSizeBetween(100, 900);
			app.start(Billing.class);
			app.awaitProblem("the journal does not take them");
			app.broker.configure(app.name("bill.journal"), "cleanup.policy", "compact");
			app.awaitRecords("bill.retry-0", 500);
			assertThat(app.calls.await("billing", 1000)).hasSize(1000).doesNotHaveDuplicates();
			Scenario.eventually().until(app::problems, List::isEmpty);
		}
	}

	@Test
	void everythingRunsIfTheJournalNoLongerHasThePosition(CapturedOutput output) {
		ConfigurableApplicationContext first = this.app.billing("1h").with(KEY_ORDER).start(Billing.class);
		this.app.sendAll("orders", 600, (i) -> ((i % 2 == 0) ? "bad " : "good ") + i);
		this.app.calls.await("billing", 600);
		first.close();
		broker.deleteTopic(this.app.name("bill.journal"));
		broker.createTopic(this.app.name("bill.journal"), 1, Map.of("cleanup.policy", "compact"));
		this.app.start(Billing.class);
		assertThat(Set.copyOf(this.app.calls.await("billing", 1200).subList(600, 1200))).hasSize(600);
		assertThat(output).contains("cannot be read: the journal", "Every record from offset 0 runs");
	}

	@Test
	void metadataThatIsCopiedOntoAnEarlierOffsetSkipsNothing() throws Exception {
		ConfigurableApplicationContext first = this.app.billing("1h").with(KEY_ORDER).start(Billing.class);
		this.app.sendAll("orders", 70, (i) -> ((i == 60) ? "bad " : "good ") + i);
		this.app.calls.await("billing", 70);
		first.close();
		assertThat(commit().offset()).isEqualTo(60);
		commit(51, commit().metadata());
		this.app.start(Billing.class);
		List<String> calls = this.app.calls.await("billing", 89);
		assertThat(calls.subList(70, calls.size())).isEqualTo(calls.subList(51, 70));
	}

	@Test
	void transactionsRepeatNoOutputHoweverManyCopiesAreRefused() throws Exception {
		ConfigurableApplicationContext first = startInTransactions();
		broker.deleteTopic(this.app.name("bill.dlq"));
		// Finished records between unfinished ones take the most room
		this.app.sendAll("orders", 800, (i) -> ((i % 2 == 0) ? "bad " : "good ") + i);
		this.app.container("billing").start();
		this.app.awaitRecords("out", 400);
		first.close();
		assertThat(commit().metadata()).as("a pointer to the journal").contains(":");
		this.app.start(Sending.class);
		this.app.awaitCommitted("billing", 800);
		assertThat(this.app.awaitValues("bill.dlq", 400)).hasSize(400).doesNotHaveDuplicates();
		assertThat(this.app.values("out")).hasSize(400).doesNotHaveDuplicates();
	}

	@Test
	void partitionInTransactionsWaitsForAResetIfItsPositionIsDamaged() throws Exception {
		startInTransactions().close();
		this.app.send("orders", "a", "b");
		commit(0, "v2 v3=0..1.AAEA.damaged");
		ConfigurableApplicationContext waiting = this.app.start(Sending.class);
		this.app.awaitProblem("the commit's metadata is damaged", "reset its offset there to 0");
		waiting.close();
		assertThat(this.app.calls.of("billing")).isEmpty();
		commit(0, "");
		this.app.start(Sending.class);
		assertThat(this.app.awaitValues("out", 2)).containsExactly("a", "b");
	}

	@Test
	void withoutFailuresNothingIsWrittenButTheCommit() throws Exception {
		this.app.billing("1h").with(KEY_ORDER, "asyncapi.kafka.defaults.parallelism=8");
		ConfigurableApplicationContext context = this.app.start(Billing.class);
		// The records of one poll are too few to need the journal in any order
		IntStream.range(0, 10).forEach((round) -> {
			this.app.sendAll("orders", 200, (i) -> "good " + i % 50);
			this.app.awaitCommitted("billing", 200 * (round + 1));
		});
		context.close();
		assertThat(commit().metadata()).isEmpty();
		assertThat(broker.topics()).doesNotContain(this.app.name("bill.journal"));
	}

	@Test
	void backlogLeavesOutWhatIsFinishedOrBlocked() {
		this.app.billing("1h").with(KEY_ORDER).start(Billing.class);
		this.app.send("orders", "bad", "good 1", "bad", "good 2");
		this.app.calls.await("billing", 3);
		this.app.container("billing").pause();
		Scenario.eventually().until(this.app.container("billing")::isContainerPaused);
		this.app.send("orders", "good 3", "good 4", "good 5");
		Scenario.eventually()
			.until(() -> this.app.bean(MeterRegistry.class).get("asyncapi.kafka.backlog").gauge().value() == 3);
		assertThat(this.app.committed("billing")).isZero();
	}

	/**
	 * Start an instance whose listener does not run yet, unlike those of later ones.
	 */
	private ConfigurableApplicationContext startInTransactions() {
		broker.createTopic(this.app.name("out"), 1);
		ConfigurableApplicationContext context = this.app.billing()
			.with("auto-startup=false", "spring.kafka.listener.poll-timeout=200ms",
					"spring.kafka.producer.transaction-id-prefix=" + this.app.name("tx-"),
					"spring.kafka.template.default-topic=" + this.app.name("out"),
					"spring.kafka.consumer.max-poll-records=1000",
					"spring.kafka.producer.properties.retry.backoff.ms=5")
			.start(Sending.class);
		this.app.with("auto-startup=true");
		return context;
	}

	/**
	 * Wait in steps, so that a busy machine has time for each.
	 */
	private void awaitCalls(int count) {
		for (int step = 10_000; step <= count; step += 10_000) {
			this.app.calls.await("billing", step);
		}
	}

	private void assertRanOnce(String listener, int records) {
		List<String> calls = this.app.calls.of(listener);
		assertThat(List.of(calls.size(), Set.copyOf(calls).size())).containsOnly(records);
	}

	private long end(String topic) throws Exception {
		TopicPartition partition = partition(topic);
		return broker.admin().listOffsets(Map.of(partition, OffsetSpec.latest())).all().get().get(partition).offset();
	}

	private OffsetAndMetadata commit() throws Exception {
		return broker.admin()
			.listConsumerGroupOffsets(this.app.name("billing"))
			.partitionsToOffsetAndMetadata()
			.get()
			.get(partition("orders"));
	}

	private void commit(long offset, String metadata) throws Exception {
		broker.admin()
			.alterConsumerGroupOffsets(this.app.name("billing"),
					Map.of(partition("orders"), new OffsetAndMetadata(offset, metadata)))
			.all()
			.get();
	}

	private TopicPartition partition(String topic) {
		return new TopicPartition(this.app.name(topic), 0);
	}

	record Sending(Calls calls, KafkaTemplate<String, String> template) {

		@KafkaListener(id = "billing", topics = "${p}.orders", groupId = "${p}.billing",
				autoStartup = "${auto-startup}")
		void bill(String order) {
			this.calls.handle("billing", order);
			this.template.sendDefault(order);
		}

	}

}
