package io.github.asyncapikafka.deadletter;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;

import io.github.asyncapikafka.actuate.AsyncApiHealthIndicator;
import io.github.asyncapikafka.internal.position.JournalPointer;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

import static io.github.asyncapikafka.deadletter.DeadLetterAction.Kind.DISCARD;
import static io.github.asyncapikafka.deadletter.DeadLetterAction.Kind.REPLAY;
import static io.github.asyncapikafka.deadletter.DeadLetterAction.Kind.RESTORE;
import static io.github.asyncapikafka.deadletter.Desk.act;
import static io.github.asyncapikafka.deadletter.Desk.bury;
import static io.github.asyncapikafka.deadletter.Desk.pending;
import static io.github.asyncapikafka.deadletter.Desk.replayAll;
import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A letter that may have been replayed or discarded does not run again unasked, whatever
 * happens to the journal.
 */
@NeedsBroker
class LostMarksTests {

	private static final Selection UNCERTAIN = Selection.ALL.state(DeadLetter.State.UNCERTAIN);

	private static final Map<String, String> COMPACTED = Map.of("cleanup.policy", "compact");

	@AutoClose
	private final Scenario scenario = new Scenario().billing();

	private ConfigurableApplicationContext context;

	private DeadLetters deadLetters;

	@ParameterizedTest(name = "while running: {0}, created again: {1}")
	@CsvSource({ "true,false", "true,true", "false,false", "false,true" })
	void deletedJournalLeavesUncertainLettersAndAFinding(boolean running, boolean createdAgain) {
		start();
		bury(this.scenario, "billed", "discarded", "untouched");
		act(this.deadLetters, REPLAY, Selection.ALL.key("billed"));
		act(this.deadLetters, DISCARD, Selection.ALL.key("discarded"));
		bury(this.scenario, "later");
		if (!running) {
			this.context.close();
		}
		this.scenario.broker.deleteTopic(journal());
		if (createdAgain) {
			this.scenario.broker.createTopic(journal(), 1, COMPACTED);
			writePosition(0, new byte[10]);
		}
		if (!running) {
			start();
		}
		assertThat(uncertain()).containsExactly("billed", "discarded", "untouched");
		assertThat(findings()).contains("Operation 'bill' has 3 uncertain dead letters");
		assertThat(replayAll(this.deadLetters, "bill")).isOne();
		assertThat(uncertain()).containsExactly("billed", "discarded", "untouched");

		act(this.deadLetters, RESTORE, UNCERTAIN.key("untouched"));
		act(this.deadLetters, DISCARD, UNCERTAIN);
		assertThat(pending(this.deadLetters, "bill")).containsExactly("untouched");
		assertThat(findings()).isEmpty();
		assertThat(this.scenario.calls.of("billing")).containsExactly("billed", "later");
	}

	@ParameterizedTest(name = "the copy lacks the last action: {0}")
	@ValueSource(booleans = { false, true })
	void lettersFromBeforeAFailoverAreUncertain(boolean lagging) {
		start();
		bury(this.scenario, "expired", "billed", "untouched");
		act(this.deadLetters, REPLAY, Selection.ALL.key("billed"));
		List<ConsumerRecord<byte[], byte[]>> early = this.scenario.broker.records(journal());
		bury(this.scenario, "discarded");
		act(this.deadLetters, DISCARD, Selection.ALL.key("discarded"));
		this.context.close();
		replace(journal(), COMPACTED, lagging ? early : this.scenario.broker.records(journal()));
		replace(dlq(), Map.of(), this.scenario.broker.records(dlq()).subList(1, 4));

		start();
		bury(this.scenario, "new");
		assertThat(uncertain()).containsExactly("billed", "untouched", "discarded");
		assertThat(findings()).contains("has 3 uncertain dead letters");
		assertThat(replayAll(this.deadLetters, "bill")).isOne();
		bury(this.scenario, "newer");

		start();
		assertThat(pending(this.deadLetters, "bill")).containsExactly("newer");
		act(this.deadLetters, REPLAY, UNCERTAIN.key("untouched"));
		assertThat(uncertain()).containsExactly("billed", "discarded");
		assertThat(this.scenario.calls.of("billing")).containsExactly("billed", "new", "untouched");
	}

	@Test
	void lettersOfADlqThatWasCreatedAgainArePending() {
		start();
		bury(this.scenario, "old");
		replayAll(this.deadLetters, "bill");
		this.context.close();
		replace(dlq(), Map.of(), List.of());
		bury(this.scenario, "new");
		start();
		assertThat(pending(this.deadLetters, "bill")).containsExactly("new");
		assertThat(findings()).contains("created again while this instance was not running")
			.doesNotContain("uncertain");
	}

	@Test
	void journalThatHadOnlyPositionsMayGo() {
		this.scenario.broker.createTopics(dlq());
		this.scenario.broker.createTopic(journal(), 1, COMPACTED);
		bury(this.scenario, "adopted");
		writePosition(0, new byte[10]);
		start();
		assertThat(act(this.deadLetters, DISCARD, Selection.ALL.key("nobody")).records()).isZero();
		this.scenario.broker.deleteTopic(journal());
		start();
		assertThat(pending(this.deadLetters, "bill")).containsExactly("adopted");
		assertThat(findings()).isEmpty();
	}

	@Test
	void expiredEvidenceIsSuppliedFromTheJournal() throws Exception {
		start();
		bury(this.scenario, "billed");
		replayAll(this.deadLetters, "bill");
		this.context.close();
		String group = this.scenario.name("billing.dlq");
		this.scenario.broker.admin().deleteConsumerGroups(List.of(group)).all().get();
		start();
		eventually().until(() -> !this.scenario.broker.committed(group).isEmpty());
		this.context.close();
		this.scenario.broker.deleteTopic(journal());
		start();
		assertThat(uncertain()).containsExactly("billed");
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void positionsAmongTheMarksChangeNothing(CapturedOutput output) {
		this.scenario.broker.createTopic(journal(), 1, COMPACTED);
		byte[] chunk = new byte[256 * 1024];
		new Random(1).nextBytes(chunk);
		IntStream.range(0, 100).forEach((i) -> writePosition(i, chunk));
		start();
		this.scenario.sendAll("bill.dlq", 50, (i) -> "order " + i);
		DeadLetterAction replay = this.deadLetters.start("bill", ActionRequest.of(REPLAY, Selection.ALL).rate(50.0));
		for (int i = 0; i < 100 && replay.progress().state() == Progress.State.RUNNING; i++) {
			writePosition(100 + i, chunk);
			writePosition(i, null);
		}
		assertThat(Desk.finish(replay).state()).isEqualTo(Progress.State.DONE);
		start();
		assertThat(pending(this.deadLetters, "bill")).isEmpty();
		assertThat(uncertain()).isEmpty();
		assertThat(this.deadLetters.history("bill")).hasSize(1);
		assertThat(this.scenario.calls.of("billing")).hasSize(50).doesNotHaveDuplicates();
		assertThat(output).doesNotContain("Skipping offset");
	}

	private void writePosition(int number, byte[] chunk) {
		byte[] key = Scenario.bytes(JournalPointer.KEY_PREFIX + "series/" + number);
		if (chunk != null) {
			this.scenario.broker.send(journal(), key, Scenario.bytes("{}"),
					new RecordHeader(JournalPointer.HEADER, chunk));
		}
		else {
			this.scenario.broker.send(journal(), key, null);
		}
	}

	/**
	 * Gives a topic a new id, and fills it with copies that keep their timestamps, as
	 * MirrorMaker's do.
	 */
	private void replace(String topic, Map<String, String> config, List<ConsumerRecord<byte[], byte[]>> records) {
		this.scenario.broker.deleteTopic(topic);
		this.scenario.broker.createTopic(topic, 1, config);
		try (Producer<byte[], byte[]> producer = new KafkaProducer<>(this.scenario.broker.clientProperties(),
				new ByteArraySerializer(), new ByteArraySerializer())) {
			records.forEach((record) -> producer.send(new ProducerRecord<>(topic, 0, record.timestamp(), record.key(),
					record.value(), record.headers())));
		}
	}

	private List<String> uncertain() {
		DeadLetterPage page = this.deadLetters.list("bill", UNCERTAIN, 100, null);
		assertThat(page.backlog().uncertain()).isEqualTo(page.records().size());
		return Desk.values(page);
	}

	private String findings() {
		return Objects
			.toString(this.context.getBean(AsyncApiHealthIndicator.class).health().getDetails().get("findings"), "");
	}

	private String dlq() {
		return this.scenario.name("bill.dlq");
	}

	private String journal() {
		return this.scenario.name("bill.journal");
	}

	/** Starts the application, or starts it again. */
	private void start() {
		if (this.context != null) {
			this.context.close();
		}
		this.context = this.scenario.start(Billing.class);
		this.deadLetters = this.context.getBean(DeadLetters.class);
	}

}
