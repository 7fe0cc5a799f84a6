package io.github.asyncapikafka.internal.call;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;

import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.SimulatedDependency;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.aop.support.AopUtils;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaProducerFactoryCustomizer;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.support.serializer.JacksonJsonDeserializer;
import org.springframework.messaging.handler.annotation.SendTo;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Container transactions. What the topics hold is read with {@code read_committed}.
 */
@NeedsBroker
class TransactionTests {

	@AutoClose
	private final Scenario app = new Scenario().channel("invoices", "{ partitions: 1 }");

	@BeforeEach
	void useTransactions() {
		this.app.with("spring.kafka.producer.transaction-id-prefix=" + this.app.name("tx-")).broker
			.createTopic(this.app.name("out"), 1);
	}

	@ParameterizedTest
	@ValueSource(classes = { Sending.class, Replying.class, SendingBatches.class })
	void failedAttemptLeavesNoOutput(Class<?> listener) {
		this.app.billing("10ms").start(listener);
		this.app.send("orders", "a", "bad", "flaky", "b");
		assertThat(committed("bill.dlq", 1)).containsExactly("bad");
		assertThat(committed("out", 3)).containsExactlyInAnyOrder("a", "flaky", "b");
		this.app.awaitCommitted("billing", 4);
		assertThat(this.app.problems()).isEmpty();
	}

	@ParameterizedTest
	@ValueSource(strings = { "classic", "consumer" })
	void copyThatCannotBeWrittenHoldsTheOffsetAndARestartRepeatsNoOutput(String protocol) {
		this.app.groupProtocol(protocol);
		ConfigurableApplicationContext first = this.app.billing().start(Sending.class);
		this.app.broker.deleteTopic(this.app.name("bill.dlq"));
		this.app.send("orders", "a", "bad", "b");
		this.app.awaitProblem(this.app.name("bill.dlq"), "the topic is missing");
		assertThat(committed("out", 2)).containsExactly("a", "b");
		assertThat(this.app.committed("billing")).isOne();
		first.close();
		this.app.start(Sending.class);
		this.app.awaitCommitted("billing", 3);
		assertThat(committed("bill.dlq", 1)).containsExactly("bad");
		assertThat(committed("out", 2)).containsExactly("a", "b");
	}

	@Test
	void fencedTransactionSpendsNoAttempt() {
		this.app.billing().start(Fenced.class);
		this.app.send("orders", "a", "b");
		this.app.awaitCommitted("billing", 2);
		assertThat(committed("out", 2)).containsExactly("a", "b");
		assertThat(this.app.calls.of("billing")).containsExactly("a", "a", "b");
		assertThat(this.app.values("bill.dlq")).isEmpty();
	}

	@ParameterizedTest(name = "it took effect: {0}")
	@ValueSource(booleans = { true, false })
	void commitWhoseAnswerIsLostGivesOneOutputInAReplayToo(boolean tookEffect) {
		// The broker knows the outcome of an abandoned transaction only after this time
		this.app.billing()
			.with("spring.kafka.producer.properties.transaction.timeout.ms=6000")
			.start(Sending.class, LostAnswers.class);
		LostAnswers answers = this.app.bean(LostAnswers.class);
		answers.loseNext(tookEffect);
		this.app.send("orders", "a", "b");
		this.app.awaitCommitted("billing", 2);
		assertThat(answers.next).hasNullValue();
		this.app.send("bill.dlq", "c", "d");
		answers.loseNext(tookEffect);
		DeadLetters deadLetters = this.app.bean(DeadLetters.class);
		Progress replay = deadLetters.replay("bill", DeadLetters.ALL).await(Duration.ofSeconds(60));
		assertThat(replay.state()).isEqualTo(Progress.State.DONE);
		assertThat(replay.succeeded()).isEqualTo(2);
		assertThat(answers.next).hasNullValue();
		assertThat(deadLetters.backlogs().get(0).pending()).isZero();
		assertThat(committed("out", 4)).containsExactlyInAnyOrder("a", "b", "c", "d");
		assertThat(this.app.calls.of("billing")).hasSize(tookEffect ? 4 : 6);
	}

	@Test
	void kafkasRetriableExceptionSpendsNoAttemptUnlessItIsNonRetryable() {
		this.app.billing()
			.with("asyncapi.kafka.defaults.non-retryable=" + UnknownTopicOrPartitionException.class.getName())
			.start((record) -> {
				this.app.calls.note("script", record.value());
				if (record.value().equals("nowhere")) {
					throw new UnknownTopicOrPartitionException("There is no such topic");
				}
				if (this.app.calls.times("script", "slow").size() == 1) {
					throw new org.apache.kafka.common.errors.TimeoutException("The broker is slow");
				}
			});
		this.app.send("orders", "slow", "nowhere");
		this.app.awaitCommitted("billing", 2);
		assertThat(committed("bill.dlq", 1)).containsExactly("nowhere");
		assertThat(this.app.calls.of("script")).containsExactlyInAnyOrder("slow", "slow", "nowhere");
	}

	@Test
	void outputThatTheBrokerRefusesIsTheRecordsFailure() {
		this.app.billing().with("spring.kafka.producer.properties.max.request.size=5000000").start(Sending.class);
		this.app.send("orders", "huge", "a");
		assertThat(committed("bill.dlq", 1)).containsExactly("huge");
		assertThat(committed("out", 1)).containsExactly("a");
	}

	@Test
	void undecodableRecordGoesToTheDlqAndItsHandlerMaySend() {
		this.app.billing("10ms")
			.with("spring.kafka.consumer.value-deserializer=" + JacksonJsonDeserializer.class.getName(),
					"spring.kafka.consumer.properties.spring.json.value.default.type=java.lang.String")
			.start(Notifying.class);
		this.app.send("orders", "{", "\"bad\"");
		assertThat(committed("bill.dlq", 2)).containsExactly("{", "\"bad\"");
		assertThat(committed("out", 1)).containsExactly("gave up on bad");
	}

	@Test
	void outageLeavesNoOutputAndNoLetter() {
		SimulatedDependency dependency = this.app.billing("10ms")
			.start(Dependent.class, SimulatedDependency.class)
			.getBean(SimulatedDependency.class);
		dependency.down = true;
		this.app.sendAll("orders", 20, (i) -> "order " + i);
		Scenario.eventually().until(() -> dependency.refusals.get() > 5);
		dependency.down = false;
		this.app.awaitCommitted("billing", 20);
		assertThat(committed("out", 20)).hasSize(20).doesNotHaveDuplicates();
		assertThat(this.app.values("bill.dlq")).isEmpty();
	}

	@Test
	void backlogThatAnOutageHasReorderedIsFinished() {
		SimulatedDependency dependency = this.app.billing("10ms")
			.with("spring.kafka.consumer.max-poll-records=2000")
			.start(DependentBatches.class, SimulatedDependency.class)
			.getBean(SimulatedDependency.class);
		dependency.down = true;
		// Taking each key's oldest first leaves more gaps than a commit can name
		Random keys = new Random(1);
		for (int i = 0; i < 16_000; i++) {
			this.app.sendTo("orders", 0, "key " + ((i < 4) ? -1 - i : keys.nextInt(6000)),
					((i < 4) ? "unreachable " : "order ") + i);
		}
		Scenario.eventually()
			.until(() -> this.app.bean(ListenerBindings.class).outages().get("bill"),
					(outage) -> outage != null && outage.waiting() == 16_000);
		dependency.down = false;
		Scenario.eventually().until(() -> this.app.calls.of("done").size() >= 15_996);
		assertThat(this.app.calls.of("done")).doesNotHaveDuplicates();
	}

	@Test
	void stopWaitsForTheHandlerOfEachCommittedLetter() {
		ConfigurableApplicationContext context = this.app.billing().start(SlowlyNotifying.class);
		this.app.sendAll("orders", 8, (i) -> "bad " + i);
		committed("bill.dlq", 8);
		context.close();
		assertThat(this.app.calls.of("handler")).hasSize(8);
	}

	private List<String> committed(String topic, int count) {
		return Scenario.eventually()
			.until(() -> this.app.broker.records(this.app.name(topic))
				.stream()
				.map((record) -> Scenario.text(record.value()))
				.toList(), (values) -> values.size() >= count);
	}

	record Out(KafkaTemplate<String, String> template, String topic) {

		static Out of(ApplicationContext context) {
			@SuppressWarnings("unchecked")
			KafkaTemplate<String, String> template = context.getBean(KafkaTemplate.class);
			return new Out(template, context.getEnvironment().getProperty("p") + ".out");
		}

		void send(String value) {
			this.template.send(this.topic, value);
			// So that an aborted attempt has really written something
			this.template.flush();
		}

	}

	record Sending(Calls calls, ApplicationContext context) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			Out.of(this.context).send(order.equals("huge") ? "x".repeat(2_000_000) : order);
			this.calls.handle("billing", order);
		}

	}

	record Replying(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		@SendTo("${p}.out")
		String bill(String order) {
			this.calls.handle("billing", order);
			return order;
		}

	}

	record SendingBatches(Calls calls, ApplicationContext context) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing", batch = "true")
		void bill(List<String> orders) {
			orders.forEach((order) -> Out.of(this.context).send(order.equals("huge") ? "x".repeat(2_000_000) : order));
			orders.forEach((order) -> this.calls.handle("billing", order));
		}

	}

	record Notifying(Calls calls, ApplicationContext context) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			this.calls.handle("billing", order);
		}

		@DltHandler
		void giveUp(String order) {
			Out.of(this.context).send("gave up on " + order);
		}

	}

	record Dependent(SimulatedDependency dependency, ApplicationContext context) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) throws Exception {
			Out.of(this.context).send(order);
			this.dependency.call(order);
		}

	}

	record DependentBatches(Calls calls, SimulatedDependency dependency) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing", batch = "true")
		void bill(List<String> orders) throws Exception {
			for (String order : orders) {
				this.dependency.call(order);
			}
			orders.forEach((order) -> this.calls.note("done", order));
		}

	}

	record SlowlyNotifying(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			this.calls.handle("billing", order);
		}

		@DltHandler
		void giveUp(String order) throws InterruptedException {
			Thread.sleep(200);
			this.calls.note("handler", order);
		}

	}

	record Fenced(Calls calls, ApplicationContext context) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) throws Exception {
			this.calls.note("billing", order);
			Out.of(this.context).send(order);
			if (this.calls.of("billing").size() == 1) {
				TestBroker.shared()
					.admin()
					.fenceProducers(List.of(this.context.getEnvironment().getProperty("p") + ".tx-0"))
					.all()
					.get();
			}
		}

	}

	/** Lets a commit time out, before or after the broker has done it. */
	static class LostAnswers implements DefaultKafkaProducerFactoryCustomizer {

		final AtomicReference<Boolean> next = new AtomicReference<>();

		void loseNext(boolean tookEffect) {
			this.next.set(tookEffect);
		}

		@Override
		public void customize(DefaultKafkaProducerFactory<?, ?> factory) {
			wrap(factory);
		}

		@SuppressWarnings("unchecked")
		private <K, V> void wrap(DefaultKafkaProducerFactory<K, V> factory) {
			factory.addPostProcessor((producer) -> (Producer<K, V>) org.springframework.aop.framework.ProxyFactory
				.getProxy(Producer.class, (MethodInterceptor) (call) -> {
					Boolean tookEffect = call.getMethod().getName().equals("commitTransaction")
							? this.next.getAndSet(null) : null;
					if (tookEffect == null) {
						return AopUtils.invokeJoinpointUsingReflection(producer, call.getMethod(), call.getArguments());
					}
					if (tookEffect) {
						producer.commitTransaction();
					}
					throw new org.apache.kafka.common.errors.TimeoutException("The commit was not answered");
				}));
		}

	}

}
