package io.github.asyncapikafka.internal.binding;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.deadletter.ActionRequest;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.retry.FailureClassifier;
import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.retry.InvalidPayloadException;
import io.github.asyncapikafka.retry.ListenerBindingException;
import io.github.asyncapikafka.retry.Verdict;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.listener.MessageListenerContainer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Listeners keep to the document's schemas, isolation level and transactions. */
@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class DocumentRulesTests {

	private static final String NEGATIVE = "{ \"amount\": -500, \"card\": \"secret\" }";

	private static final String FLAKY = "{\"amount\":1}";

	private static final String GOOD = "{\"amount\":2}";

	@AutoClose
	private final Scenario app = new Scenario()
		.channel("orders", "{ partitions: 1 }",
				"{ order: { payload: { type: object, properties: { amount: { minimum: 0 } } } } }")
		.with("asyncapi.kafka.defaults.validate-payload=true");

	@Test
	void onlyValidValuesReachAListenerInAnyMode(CapturedOutput output) {
		this.app.billing("10ms")
			.operation("book", "orders", "booking", "10ms")
			.with("asyncapi.kafka.defaults.ordering=key", "asyncapi.kafka.dead-letters.editing=true",
					"spring.kafka.producer.transaction-id-prefix=" + this.app.prefix)
			.start(Records.class, Batches.class, AlwaysRetrying.class);
		List.of(NEGATIVE, FLAKY, "secret", GOOD).forEach((value) -> this.app.sendTo("orders", 0, "key", value));
		this.app.broker.send(this.app.name("orders"), Scenario.bytes("key"), null);

		assertThat(this.app.calls.await("billing", 4)).containsExactly(FLAKY, FLAKY, GOOD, "null");
		assertThat(this.app.calls.await("booking", 3)).containsExactly(FLAKY, GOOD, "null");
		for (String dlq : List.of("bill.dlq", "book.dlq")) {
			List<ConsumerRecord<byte[], byte[]>> letters = this.app.awaitRecords(dlq, 2);
			assertThat(letters)
				.extracting((letter) -> Scenario.text(letter.key()) + "=" + Scenario.text(letter.value()))
				.containsExactly("key=" + NEGATIVE, "key=secret");
			assertThat(FailureHeaders.read(letters.get(0).headers())).extracting("attempts", "exception", "message")
				.containsExactly(1, InvalidPayloadException.class.getName(),
						"The value does not match the message 'order' (/amount breaks minimum: 0)");
			assertThat(letters).flatExtracting((letter) -> List.of(letter.headers().toArray()))
				.noneMatch((header) -> new String(header.value(), StandardCharsets.UTF_8).contains("secret"));
		}
		assertThat(this.app.calls.await("dead", 2)).containsExactly(NEGATIVE, "secret");
		assertThat(output).contains("/amount breaks minimum: 0").doesNotContain("\"secret\"", "'secret'");

		assertThat(replay(0, "{\"amount\":-1}").failed()).isOne();
		assertThat(replay(1, "{\"amount\":3}").succeeded()).isOne();
		assertThat(this.app.calls.of("billing")).endsWith("null", "{\"amount\":3}");
	}

	private Progress replay(int letter, String value) {
		long offset = this.app.awaitRecords("bill.dlq", 2).get(letter).offset();
		ActionRequest edit = ActionRequest.of(DeadLetterAction.Kind.REPLAY, Selection.ALL.offsets("0:" + offset))
			.value(Scenario.bytes(value))
			.by("ada", "Mended");
		return this.app.bean(DeadLetters.class).start("bill", edit).await(Duration.ofSeconds(60));
	}

	@Test
	void listenersWithAndWithoutErrorTopicsSkipAbortedRecords() {
		this.app
			.receive("bill", "orders", "billing",
					"isolationLevel: read_committed, x-error-topics: "
							+ "{ addressTemplate: '${groupId}.${suffix}', dlq: { partitions: 1 } }")
			.receive("book", "orders", "booking", "x-isolationLevel: read_committed")
			.start(Billing.class, Batches.class);
		Map<String, Object> properties = new HashMap<>(this.app.broker.clientProperties());
		properties.put("transactional.id", this.app.prefix);
		try (Producer<String, String> producer = new KafkaProducer<>(properties, new StringSerializer(),
				new StringSerializer())) {
			producer.initTransactions();
			producer.beginTransaction();
			producer.send(new ProducerRecord<>(this.app.name("orders"), FLAKY));
			producer.flush();
			producer.abortTransaction();
		}
		this.app.send("orders", GOOD);
		assertThat(this.app.calls.await("billing", 1)).containsExactly(GOOD);
		assertThat(this.app.calls.await("booking", 1)).containsExactly(GOOD);

		MessageListenerContainer late = this.app.bean(ConcurrentKafkaListenerContainerFactory.class)
			.createContainer(this.app.name("orders"));
		late.getContainerProperties().setGroupId(this.app.name("booking"));
		late.setupMessageListener((MessageListener<String, String>) (record) -> this.app.calls.note("late", ""));
		late.start();
		this.app.awaitProblem("'book', which has isolationLevel: read_committed", "Set isolation.level");
		Scenario.eventually().until(() -> !late.isChildRunning());
		assertThat(this.app.calls.of("late")).isEmpty();
	}

	@Test
	void contradictionsStopStartupAndATransactionalSendIsAWarning(CapturedOutput output) {
		this.app.receive("bill", "orders", "billing", "isolationLevel: read_committed, transactional: true")
			.sending("invoice", "invoices", "transactional: true")
			.with("spring.kafka.consumer.isolation-level=read_uncommitted");
		assertThatThrownBy(() -> this.app.start(Billing.class)).rootCause()
			.isInstanceOf(ListenerBindingException.class)
			.hasMessageContainingAll("spring.kafka.consumer.isolation-level is read_uncommitted",
					"does not run in Kafka transactions");
		assertThat(output).contains("Operation 'invoice' has transactional: true, but no producer factory");
	}

	record Records(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(ConsumerRecord<String, String> record) {
			this.calls.note("billing", String.valueOf(record.value()));
			if (this.calls.of("billing").size() == 1) {
				throw new IllegalStateException("Not yet");
			}
		}

		@DltHandler
		void dead(String value) {
			this.calls.note("dead", value);
		}

	}

	record Batches(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.booking", batch = "true")
		void book(List<ConsumerRecord<String, String>> records) {
			records.forEach((record) -> this.calls.note("booking", String.valueOf(record.value())));
		}

	}

	static class AlwaysRetrying implements FailureClassifier {

		@Override
		public Verdict classify(Operation operation, ConsumerRecord<?, ?> record, int attempt, Throwable exception) {
			return Verdict.retry();
		}

	}

}
