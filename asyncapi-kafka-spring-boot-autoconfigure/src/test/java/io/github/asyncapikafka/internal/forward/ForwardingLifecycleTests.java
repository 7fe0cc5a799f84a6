package io.github.asyncapikafka.internal.forward;

import java.util.Set;
import java.util.stream.Collectors;

import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;

import static org.assertj.core.api.Assertions.assertThat;

@NeedsBroker
class ForwardingLifecycleTests {

	private final Scenario app = new Scenario();

	@AfterEach
	void close() {
		this.app.close();
	}

	@ParameterizedTest
	@ValueSource(strings = { "classic", "consumer" })
	void shutdownInAStormCommitsExactlyWhatWasForwarded(String protocol) {
		this.app.broker.createTopics(this.app.name("orders"));
		for (int i = 0; i < 20_000; i++) {
			this.app.broker.producer().send(new ProducerRecord<>(this.app.name("orders"), Scenario.bytes("bad " + i)));
		}
		this.app.broker.producer().flush();
		ConfigurableApplicationContext context = this.app.groupProtocol(protocol)
			.billing()
			.start(FailingUntilShutdown.class);
		this.app.calls.await("storm", 1);
		context.close();
		assertThat(this.app.committed("billing")).isBetween(1200L, 2000L);
		assertThat(this.app.values("bill.dlq")).hasSize((int) this.app.committed("billing"));
	}

	@Test
	void forwardingResumesAfterTheContextWasStoppedOrPaused() {
		Set<Thread> before = forwarderThreads();
		ConfigurableApplicationContext context = this.app.billing("10ms").start(Billing.class);
		this.app.send("orders", "bad 1");
		this.app.awaitCommitted("billing.retry", 1);
		assertThat(forwarderThreads()).hasSizeGreaterThan(before.size());
		context.stop();
		Scenario.eventually().until(() -> before.containsAll(forwarderThreads()));
		this.app.send("orders", "bad 2");
		context.start();
		this.app.awaitCommitted("billing.retry", 2);
		context.pause();
		this.app.send("orders", "bad 3");
		context.restart();
		this.app.awaitCommitted("billing.retry", 3);
		assertThat(this.app.values("bill.dlq")).containsExactly("bad 1", "bad 2", "bad 3");
		assertThat(this.app.problems()).isEmpty();
	}

	@Test
	void noProducerExistsWithoutABoundChain() {
		Set<Thread> before = forwarderThreads();
		this.app.receive("bill", "orders", "billing", "").start(Billing.class);
		this.app.send("orders", "good");
		this.app.awaitCommitted("billing", 1);
		assertThat(before).containsAll(forwarderThreads());
	}

	@Test
	void errorInARetryIsAProblemAndLosesNothing() {
		ConfigurableApplicationContext context = this.app.billing("10ms").start(FatalRetry.class);
		this.app.send("orders", "flaky");
		Scenario.eventually()
			.untilAsserted(() -> assertThat(this.app.problems()).singleElement()
				.asString()
				.contains("FatalRetry.bill", "stopped abnormally"));
		context.close();
		assertThat(this.app.committed("billing.retry")).isZero();
		this.app.start(Billing.class);
		this.app.awaitCommitted("billing.retry", 1);
		assertThat(this.app.calls.of("billing")).hasSize(3);
	}

	@Test
	@EnabledForJreRange(minVersion = 21)
	void listenersRunOnVirtualThreads() {
		this.app.billing("10ms").with("spring.threads.virtual.enabled=true").start(ThreadNaming.class);
		this.app.send("orders", "order");
		this.app.awaitCommitted("billing.retry", 1);
		assertThat(this.app.values("bill.dlq")).containsExactly("order");
		assertThat(this.app.calls.of("thread")).hasSize(2).allMatch((name) -> name.startsWith("VirtualThread"));
	}

	private static Set<Thread> forwarderThreads() {
		return Thread.getAllStackTraces()
			.keySet()
			.stream()
			.filter((thread) -> thread.getName().contains("asyncapi-forwarder"))
			.collect(Collectors.toSet());
	}

	record FailingUntilShutdown(Calls calls, KafkaListenerEndpointRegistry registry) {

		@KafkaListener(id = "billing", topics = "${p}.orders", groupId = "${p}.billing")
		void bill(ConsumerRecord<String, String> record) {
			if (record.offset() == 1200) {
				this.calls.note("storm", "");
				Scenario.eventually()
					.until(() -> ((ConcurrentMessageListenerContainer<?, ?>) this.registry
						.getListenerContainer("billing")).getContainers()
						.stream()
						.noneMatch(MessageListenerContainer::isRunning));
			}
			throw new IllegalStateException();
		}

	}

	record FatalRetry(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			this.calls.handle("billing", order);
			throw new NoClassDefFoundError("com/example/Missing");
		}

	}

	record ThreadNaming(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			this.calls.note("thread", Thread.currentThread().toString());
			throw new IllegalStateException();
		}

	}

}
