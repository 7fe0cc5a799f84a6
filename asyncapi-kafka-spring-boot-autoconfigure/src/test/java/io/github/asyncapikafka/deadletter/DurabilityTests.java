package io.github.asyncapikafka.deadletter;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

import io.github.asyncapikafka.internal.monitoring.DeadLetterHealthDetails;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Former;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.Scripted;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.micrometer.core.instrument.MeterRegistry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.test.util.ReflectionTestUtils;

import static io.github.asyncapikafka.deadletter.DeadLetterAction.Kind.DISCARD;
import static io.github.asyncapikafka.deadletter.Desk.act;
import static io.github.asyncapikafka.deadletter.Desk.bury;
import static io.github.asyncapikafka.deadletter.Desk.buryFrom;
import static io.github.asyncapikafka.deadletter.Desk.finish;
import static io.github.asyncapikafka.deadletter.Desk.pending;
import static io.github.asyncapikafka.deadletter.Desk.replayAll;
import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * What has become of a letter outlasts the things that happen to a cluster.
 */
@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class DurabilityTests {

	@AutoClose
	private final Scenario scenario = new Scenario();

	private ConfigurableApplicationContext context;

	@ParameterizedTest(name = "written before topics had ids: {0}")
	@ValueSource(booleans = { false, true })
	void cursorIsCarriedOverAtStartupAndThenItsGroupMayGo(boolean withoutId) throws Exception {
		this.scenario.broker.createTopics(dlq());
		bury(this.scenario, "a", "b", "c");
		commit(1,
				"v1 %s *=0 %s=1".formatted(withoutId ? Uuid.ZERO_UUID : this.scenario.broker.describe(dlq()).topicId(),
						this.scenario.name("orders")));
		DeadLetters deadLetters = start(this.scenario.billing(), Billing.class);
		assertThat(pending(deadLetters, "bill")).containsExactly("b", "c");
		eventually().until(() -> this.scenario.broker.topics().contains(journal()) && !stored().isEmpty());
		act(deadLetters, DISCARD, Selection.ALL.key("c"));
		this.scenario.broker.admin().deleteConsumerGroups(List.of(this.scenario.name("billing.dlq"))).all().get();
		deadLetters = start(this.scenario, Billing.class);
		assertThat(pending(deadLetters, "bill")).containsExactly("b");
		act(deadLetters, DeadLetterAction.Kind.RESTORE, Selection.ALL);
		assertThat(pending(deadLetters, "bill")).containsExactly("b", "c");
	}

	@Test
	void cursorOfAnEarlierTopicHidesNothing() throws Exception {
		DeadLetters deadLetters = start(this.scenario.billing(), Billing.class);
		bury(this.scenario, "a");
		commit(1, "v1 " + Uuid.randomUuid() + " *=1");
		assertThat(pending(deadLetters, "bill")).containsExactly("a");
	}

	@Test
	void applicationsOwnListenerInTheReplayGroupChangesNothing() {
		DeadLetters deadLetters = start(this.scenario.billing(), Billing.class, DlqReader.class);
		bury(this.scenario, "a", "b");
		this.scenario.awaitCommitted("billing.dlq", 2);
		assertThat(finish(deadLetters.replay("bill", 1)).records()).isOne();
		assertThat(pending(deadLetters, "bill")).containsExactly("b");
		assertThat(this.scenario.committed("billing.dlq")).isEqualTo(2);
	}

	@Test
	void renamedGroupKeepsItsLettersAndTheirStates() {
		DeadLetters deadLetters = start(this.scenario.operation("bill", "orders", "former"), Former.class);
		Stream.of("a", "b", "c").forEach((value) -> buryFrom(this.scenario, "bill.dlq", "orders", "former", value));
		finish(deadLetters.discard("bill", 1));
		deadLetters = start(this.scenario.billing(), Billing.class);
		assertThat(deadLetters.history("bill")).hasSize(1);
		assertThat(replayAll(deadLetters, "bill")).isEqualTo(2);
		assertThat(this.scenario.calls.of("billing")).containsExactly("b", "c");
	}

	@Test
	void lettersOfAnotherGroupThatStillRunsAreNotTakenOver() {
		DeadLetters deadLetters = start(this.scenario.billing(), Billing.class, Former.class);
		this.scenario.awaitMembers("former", 1);
		buryFrom(this.scenario, "bill.dlq", "orders", "former", "theirs");
		assertThat(pending(deadLetters, "bill")).isEmpty();
	}

	@Test
	void deletedLettersAreCountedIfPendingAndLeaveTheJournal(CapturedOutput output) throws Exception {
		DeadLetters deadLetters = start(this.scenario.billing(), Billing.class);
		assertThat(this.scenario.broker.config(dlq(), "retention.ms")).isEqualTo("-1");
		bury(this.scenario, "a", "b", "c", "d");
		finish(deadLetters.discard("bill", 1));
		assertThat(deadLetters.backlogs().get(0).oldestExpires()).isNull();
		this.scenario.broker.configure(dlq(), "retention.ms", "86400000");
		Backlog backlog = deadLetters.backlogs().get(0);
		assertThat(backlog.oldestExpires()).isEqualTo(backlog.oldest().plus(Duration.ofDays(1)));
		assertThat(stored()).anyMatch((key) -> key.startsWith("2/marks/"));
		this.scenario.broker.admin()
			.deleteRecords(Map.of(new TopicPartition(dlq(), 0), RecordsToDelete.beforeOffset(3)))
			.all()
			.get();
		assertThat(pending(deadLetters, "bill")).containsExactly("d");
		assertThat(expired()).isEqualTo(2);
		assertThat(output).contains("has deleted 2 pending dead letters of operation 'bill'");
		assertThat(deadLetters.backlogs().get(0).losses()).extracting(Backlog.Loss::letters).containsExactly(2L);
		eventually().until(() -> stored().stream().noneMatch((key) -> key.startsWith("2/marks/")));
		assertThat(pending(start(this.scenario, Billing.class), "bill")).containsExactly("d");
		assertThat(expired()).isZero();
	}

	@Test
	void dlqThatIsCreatedAgainIsAFindingThatCountsItsLetters() {
		DeadLetters deadLetters = start(this.scenario.billing(), Billing.class);
		bury(this.scenario, "a", "b", "c");
		finish(deadLetters.discard("bill", 1));
		assertThatThrownBy(() -> deadLetters.dryRun("bill",
				ActionRequest.of(DeadLetterAction.Kind.REPLAY, Selection.ALL.offsets("0:1")).value(new byte[1])))
			.hasMessageContaining("Editing is off");
		this.scenario.broker.deleteTopic(dlq());
		this.scenario.broker.createTopics(dlq());
		assertThat(deadLetters.backlogs().get(0).losses()).extracting(Backlog.Loss::letters).containsExactly(2L);
		assertThat(this.context.getBean(DeadLetterHealthDetails.class).details().get("findings")).asString()
			.contains("was deleted and created again, and so has lost 2 pending dead letters");
	}

	@Test
	void letterInFlightIsRecordedAfterTheLeaseHasLapsed() {
		CompletableFuture<Void> brokerIsBack = new CompletableFuture<>();
		DeadLetters deadLetters = start(this.scenario.billing().script((record) -> brokerIsBack.join()),
				Scripted.class);
		bury(this.scenario, "a", "b");
		DeadLetterAction replay = deadLetters.replay("bill", 2);
		this.scenario.calls.await("billing", 1);
		ReflectionTestUtils.setField(ReflectionTestUtils.getField(replay, "lease"), "lost", true);
		assertThat(replay.await(Duration.ofMillis(500)).state()).isEqualTo(Progress.State.RUNNING);
		brokerIsBack.complete(null);
		assertThat(finish(replay)).extracting("state", "records").containsExactly(Progress.State.FAILED, 1L);
		assertThat(pending(deadLetters, "bill")).containsExactly("b");
	}

	@Test
	void startReadsNoSettledLettersUntilTheyAreAskedFor() {
		DeadLetters before = start(this.scenario.billing(), Billing.class);
		this.scenario.sendAll("bill.dlq", 20_000, (i) -> "r" + i);
		DeadLetterAction mistake = before.start("bill",
				ActionRequest.of(DISCARD, Selection.ALL.offsets("0:5000-5001")));
		finish(mistake);
		act(before, DISCARD, Selection.ALL.offsets("0:1-9999,0:10001-19998"));

		DeadLetters deadLetters = start(this.scenario, Billing.class);
		assertThat(pending(deadLetters, "bill")).containsExactly("r0", "r10000", "r19999");
		assertThat(deadLetters.find("bill", 0, 7000).letter().state()).isEqualTo(DeadLetter.State.DISCARDED);
		act(deadLetters, DeadLetterAction.Kind.RESTORE, Selection.ALL.takenBy(mistake.id()));
		assertThat(pending(deadLetters, "bill")).containsExactly("r0", "r5000", "r5001", "r10000", "r19999");
		assertThat(consumed()).isLessThan(3000);
		assertThat(deadLetters.list("bill", Selection.ALL.state(DeadLetter.State.DISCARDED), 1, null).matching())
			.isEqualTo(19_995);
		assertThat(pending(deadLetters, "bill")).hasSize(5);
	}

	@Test
	void compactedJournalSaysTheSame() {
		this.scenario.broker.createTopic(journal(), 1, Map.of("cleanup.policy", "compact", "segment.ms", "1",
				"min.cleanable.dirty.ratio", "0", "delete.retention.ms", "0"));
		DeadLetters deadLetters = start(this.scenario.billing(), Billing.class);
		bury(this.scenario, "a", "b", "c", "d", "e", "f");
		act(deadLetters, ActionRequest.of(DeadLetterAction.Kind.REPLAY, Selection.ALL).limit(3).rate(10.0));
		act(deadLetters, DISCARD, Selection.ALL.offsets("0:3-4"));
		act(deadLetters, DeadLetterAction.Kind.RESTORE, Selection.ALL.key("d"));
		act(deadLetters, DISCARD, Selection.ALL.key("f"));
		List<Progress> history = deadLetters.history("bill").stream().map(DeadLetterAction::progress).toList();
		// The replay has written its marks and its progress several times
		eventually().until(() -> this.scenario.broker.records(journal()), (records) -> records.size() == stored().size()
				&& records.get(records.size() - 1).offset() >= records.size());
		deadLetters = start(this.scenario, Billing.class);
		assertThat(pending(deadLetters, "bill")).containsExactly("d");
		assertThat(Desk.values(deadLetters.list("bill", Selection.ALL.state(DeadLetter.State.DISCARDED), 10, null)))
			.containsExactly("e", "f");
		assertThat(deadLetters.history("bill")).map(DeadLetterAction::progress).isEqualTo(history);
		assertThat(replayAll(deadLetters, "bill")).isOne();
		assertThat(this.scenario.calls.of("billing")).containsExactly("a", "b", "c", "d");
	}

	@Test
	void lettersBeyondAFullIndexAreReachedAsTheOldestGo(CapturedOutput output) {
		DeadLetters deadLetters = start(this.scenario.billing(), Billing.class);
		Object budget = ReflectionTestUtils.getField(this.context.getBean(DeadLetterRuntime.class).actions().queues,
				"budget");
		ReflectionTestUtils.setField(budget, "capacity", 1200L);
		this.scenario.sendAll("bill.dlq", 3000, (i) -> "order " + i);
		Backlog backlog = deadLetters.backlogs().get(0);
		assertThat(backlog.exact()).isFalse();
		assertThat(backlog.scan().read()).isBetween(1000L, 2000L);
		assertThat(backlog.scan().total()).isEqualTo(3000);
		assertThat(backlog.pending()).isEqualTo(3000);
		assertThat(output).contains("have more than the 1200 letters that this heap can index");
		assertThat(replayAll(deadLetters, "bill")).isBetween(1000L, 2000L);
		eventually().pollInterval(Duration.ofSeconds(1)).until(() -> {
			replayAll(deadLetters, "bill");
			return deadLetters.backlogs().get(0);
		}, (rest) -> rest.exact() && rest.pending() == 0);
		assertThat(this.scenario.calls.of("billing")).hasSize(3000).doesNotHaveDuplicates();
		assertThat(pending(deadLetters, "bill")).isEmpty();
	}

	@Test
	void journalThatWouldForgetIsRefused() {
		this.scenario.broker.createTopics(journal());
		DeadLetters deadLetters = start(this.scenario.billing(), Billing.class);
		assertThatThrownBy(() -> deadLetters.discard("bill", 1))
			.hasMessageContaining("--add-config cleanup.policy=compact");
	}

	@Test
	void othersRecordsInASharedDlqAreReadOnceAndNotAtTheNextStart() {
		this.scenario.broker.createTopics(this.scenario.name("dlq"));
		DeadLetters deadLetters = start(this.scenario.receive("bill", "orders", "billing",
				"x-error-topics: { addressTemplate: '${groupId}.${suffix}', dlq: { x-address: "
						+ this.scenario.name("dlq") + " } }"),
				Billing.class);
		buryFrom(this.scenario, "dlq", "orders", "billing", "first");
		this.scenario.sendAll("dlq", 30_000, (i) -> "foreign " + "x".repeat(100));
		buryFrom(this.scenario, "dlq", "orders", "billing", "last");
		assertThat(pending(deadLetters, "bill")).containsExactly("first", "last");
		double consumed = consumed();
		assertThat(consumed).isGreaterThan(30_000);
		assertThat(pending(deadLetters, "bill")).containsExactly("first", "last");
		assertThat(consumed() - consumed).isLessThan(1000);

		act(deadLetters, DISCARD, Selection.ALL.contains("first"));
		eventually().until(() -> this.scenario.broker.records(this.scenario.name("billing.journal"))
			.stream()
			.anyMatch((record) -> Scenario.text(record.key()).startsWith("2/progress/bookmark/")));
		DeadLetters restarted = start(this.scenario, Billing.class);
		assertThat(pending(restarted, "bill")).containsExactly("last");
		act(restarted, DeadLetterAction.Kind.RESTORE, Selection.ALL);
		assertThat(pending(start(this.scenario, Billing.class), "bill")).containsExactly("first", "last");
		assertThat(consumed()).isLessThan(1000);
	}

	/**
	 * Returns how many records of the shared DLQ the application's consumers have
	 * fetched.
	 */
	private double consumed() {
		try {
			MBeanServer server = ManagementFactory.getPlatformMBeanServer();
			double total = 0;
			for (ObjectName name : server.queryNames(
					new ObjectName(
							"kafka.consumer:type=consumer-fetch-manager-metrics,client-id=asyncapi-dead-letters-*"),
					null)) {
				total += (Double) server.getAttribute(name, "records-consumed-total");
			}
			return total;
		}
		catch (JMException ex) {
			throw new IllegalStateException(ex);
		}
	}

	private double expired() {
		return this.context.getBean(MeterRegistry.class)
			.get("asyncapi.kafka.dead.letters.expired")
			.functionCounter()
			.count();
	}

	/** Returns the keys that compaction would leave in the journal. */
	private Set<String> stored() {
		Map<String, byte[]> latest = new HashMap<>();
		this.scenario.broker.records(journal())
			.forEach((record) -> latest.compute(Scenario.text(record.key()), (key, old) -> record.value()));
		return latest.keySet();
	}

	private void commit(long offset, String metadata) throws Exception {
		this.scenario.broker.admin()
			.alterConsumerGroupOffsets(this.scenario.name("billing.dlq"),
					Map.of(new TopicPartition(dlq(), 0), new OffsetAndMetadata(offset, metadata)))
			.all()
			.get();
	}

	private String dlq() {
		return this.scenario.name("bill.dlq");
	}

	private String journal() {
		return this.scenario.name("bill.journal");
	}

	/** Starts the application, or starts it again. */
	private DeadLetters start(Scenario scenario, Class<?>... listeners) {
		if (this.context != null) {
			this.context.close();
		}
		this.context = scenario.start(listeners);
		return this.context.getBean(DeadLetters.class);
	}

	record DlqReader(Calls calls) {

		@KafkaListener(topics = "${p}.bill.dlq", groupId = "${p}.billing.dlq")
		void read(String letter) {
			this.calls.note("dlq", letter);
		}

	}

}
