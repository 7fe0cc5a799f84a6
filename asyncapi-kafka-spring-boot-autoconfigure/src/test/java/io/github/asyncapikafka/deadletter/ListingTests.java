package io.github.asyncapikafka.deadletter;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

import static io.github.asyncapikafka.deadletter.Desk.bury;
import static io.github.asyncapikafka.deadletter.Desk.finish;
import static io.github.asyncapikafka.deadletter.Desk.pending;
import static io.github.asyncapikafka.deadletter.Desk.replayAll;
import static io.github.asyncapikafka.deadletter.Desk.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@NeedsBroker
class ListingTests {

	@AutoClose
	private final Scenario scenario = new Scenario();

	@Test
	void showsTheRecordAndItsFailure() {
		DeadLetters deadLetters = start(this.scenario.billing("10ms"));
		this.scenario.send("orders", "good");
		this.scenario.broker.send(this.scenario.name("orders"), null, Scenario.bytes("bad"),
				new RecordHeader("trace", new byte[] { 7 }));
		this.scenario.awaitRecords("bill.dlq", 1);
		DeadLetterPage page = deadLetters.list("bill", 10, null);
		assertThat(page.next()).isNull();
		assertThat(page.records()).singleElement().satisfies((letter) -> {
			assertThat(letter.key()).isNull();
			assertThat(letter.time()).isEqualTo(page.backlog().oldest());
			assertThat(letter.headers()).containsExactly(new RecordHeader("trace", new byte[] { 7 }));
			assertThat(letter.failure()).extracting("topic", "offset", "attempts", "exception")
				.containsExactly(this.scenario.name("orders"), 1L, 2, "java.lang.IllegalStateException");
		});
		assertThat(this.scenario.broker.topics()).doesNotContain(this.scenario.name("bill.journal"));
	}

	@Test
	void pagesAndLimitsTakeTheOldestAcrossPartitions() {
		DeadLetters deadLetters = start(this.scenario.errorTopics("{ partitions: 3 }").billing());
		List<String> sent = IntStream.range(0, 400).mapToObj((i) -> "r" + i).toList();
		Random random = new Random(1);
		long now = System.currentTimeMillis();
		for (int i = 0; i < sent.size(); i++) {
			this.scenario.broker.producer()
				.send(new ProducerRecord<>(dlq(), random.nextInt(3), now - 1000 + i, null,
						Scenario.bytes(sent.get(i))));
		}
		this.scenario.broker.producer().flush();
		List<String> listed = new ArrayList<>();
		String after = null;
		do {
			DeadLetterPage page = deadLetters.list("bill", 100, after);
			assertThat(page.records()).hasSize(100);
			listed.addAll(values(page));
			after = page.next();
		}
		while (after != null);
		assertThat(listed).isEqualTo(sent);
		Progress preview = deadLetters.dryRun("bill", 7);
		assertThat(this.scenario.broker.topics()).doesNotContain(this.scenario.name("bill.journal"));
		assertThat(finish(deadLetters.discard("bill", 7))).isEqualTo(preview);
		assertThat(finish(deadLetters.replay("bill", 5)).records()).isEqualTo(5);
		assertThat(this.scenario.calls.of("billing")).containsExactlyInAnyOrderElementsOf(sent.subList(7, 12));
		assertThat(pending(deadLetters, "bill")).isEqualTo(sent.subList(12, 400));
		assertThat(this.scenario.values("bill.dlq")).hasSize(400);
	}

	@Test
	void pageOfLargeRecordsEndsEarly() {
		DeadLetters deadLetters = start(this.scenario.billing());
		IntStream.range(0, 6).forEach((i) -> this.scenario.broker.send(dlq(), null, new byte[1_000_000]));
		DeadLetterPage page = deadLetters.list("bill", 100, null);
		assertThat(page.records()).hasSize(4);
		assertThat(deadLetters.list("bill", 100, page.next()).records()).hasSize(2);
	}

	@Test
	void largeBacklogIsCountedExactlyBySeveralReaders() {
		this.scenario.broker.createTopic(dlq(), 4);
		IntStream.range(0, 160_000)
			.forEach(
					(i) -> this.scenario.broker.producer().send(new ProducerRecord<>(dlq(), i % 4, null, new byte[1])));
		this.scenario.broker.producer().flush();
		DeadLetters deadLetters = start(this.scenario.errorTopics("{ partitions: 4 }").billing());
		assertThat(deadLetters.dryRun("bill", DeadLetters.ALL).records()).isEqualTo(160_000);
		DeadLetterPage page = deadLetters.list("bill", Integer.MAX_VALUE, null);
		assertThat(page.backlog().pending()).isEqualTo(160_000);
		assertThat(page.records()).hasSize(1000);
		assertThat(finish(deadLetters.discard("bill", 159_999)).records()).isEqualTo(159_999);
		assertThat(pending(deadLetters, "bill")).hasSize(1);
		assertThat(deadLetters.backlogs()).singleElement().matches(Backlog::exact);
	}

	@Test
	void transactionMarkersAndAbortedRecordsAreNoDeadLetters() {
		DeadLetters deadLetters = start(this.scenario.billing());
		Map<String, Object> properties = this.scenario.broker.clientProperties();
		properties.put("transactional.id", this.scenario.prefix);
		try (Producer<String, String> producer = new KafkaProducer<>(properties, new StringSerializer(),
				new StringSerializer())) {
			producer.initTransactions();
			for (String value : List.of("a", "aborted", "b")) {
				producer.beginTransaction();
				producer.send(new ProducerRecord<>(dlq(), value));
				producer.flush();
				(value.equals("aborted") ? (Runnable) producer::abortTransaction
						: (Runnable) producer::commitTransaction)
					.run();
			}
		}
		Scenario.eventually().untilAsserted(() -> assertThat(pending(deadLetters, "bill")).containsExactly("a", "b"));
		assertThat(replayAll(deadLetters, "bill")).isEqualTo(2);
		assertThat(pending(deadLetters, "bill")).isEmpty();
	}

	@Test
	void deletedDlqIsNamedAndItsSuccessorStartsAfresh() {
		DeadLetters deadLetters = start(this.scenario.billing().operation("ship", "orders", "shipping"));
		bury(this.scenario, "a", "b");
		finish(deadLetters.discard("bill", DeadLetters.ALL));
		this.scenario.broker.deleteTopic(dlq());
		assertThatThrownBy(() -> deadLetters.list("bill", 1, null)).isInstanceOf(DeadLetterException.class)
			.hasMessageContainingAll(dlq(), "must be provisioned");
		assertThat(deadLetters.backlogs()).extracting((backlog) -> backlog.problem() != null)
			.containsExactly(true, false);
		this.scenario.broker.createTopics(dlq());
		bury(this.scenario, "x", "y", "z");
		assertThat(pending(deadLetters, "bill")).containsExactly("x", "y", "z");
	}

	private String dlq() {
		return this.scenario.name("bill.dlq");
	}

	private static DeadLetters start(Scenario scenario) {
		return scenario.start(Billing.class).getBean(DeadLetters.class);
	}

}
