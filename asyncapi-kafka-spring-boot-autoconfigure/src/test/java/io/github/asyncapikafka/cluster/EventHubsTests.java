package io.github.asyncapikafka.cluster;

import java.util.Map;
import java.util.concurrent.locks.LockSupport;

import io.github.asyncapikafka.cluster.EventHubsRules.Throttling;
import io.github.asyncapikafka.cluster.ManagedServiceTests.Recording;
import io.github.asyncapikafka.internal.position.StoredPosition;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.Scripted;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.annotation.Bean;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A local broker with all the limits that Azure Event Hubs documents.
 */
@NeedsBroker
class EventHubsTests {

	private static final EventHubsRules rules = new EventHubsRules();

	private static final Scripted.Script BUSY = (record) -> {
		LockSupport.parkNanos(1_000_000);
		if (record.value().startsWith("bad")) {
			throw new IllegalStateException("Cannot bill");
		}
	};

	private static TestBroker broker;

	private final Scenario app = new Scenario(broker).with("spring.kafka.consumer.max-poll-records=10");

	@BeforeAll
	static void startBroker() {
		broker = TestBroker.builder()
			.property("socket.request.max.bytes", "1046528")
			.property("offset.metadata.max.bytes", "1024")
			.enforcing(rules)
			.start();
	}

	@AfterAll
	static void stopBroker() {
		broker.close();
	}

	@AfterEach
	void close() {
		this.app.close();
		rules.reset();
	}

	@Test
	void theApplicationsLimitsAreKept() {
		this.app
			.with("spring.kafka.producer.properties.max.request.size=1000000",
					"spring.kafka.producer.compression-type=gzip", "spring.kafka.properties.request.timeout.ms=60000",
					"spring.kafka.client-id=shop")
			.billing()
			.start(Billing.class, Recording.class);
		assertForwarded(1_046_000);
		assertThat(ManagedServiceTests.producers(this.app)).extracting((producer) -> producer.get("compression.type"))
			.containsExactly("none", "gzip");
		assertThat(ManagedServiceTests.producers(this.app)).allSatisfy((producer) -> {
			assertThat(producer).containsEntry("request.timeout.ms", 60_000);
			assertThat(producer.get("client.id")).asString().startsWith("shop-asyncapi-forwarder-");
		});
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void gzipAndTheTimeOutNeedNoSetting(boolean transactions) {
		broker.createTopic(this.app.name("bill.dlq"), 1, Map.of("max.message.bytes", "100000"));
		this.app.with("spring.kafka.producer.transaction-id-prefix=" + (transactions ? this.app.name("tx-") : ""))
			.billing()
			.start(Billing.class, Recording.class);
		assertForwarded(200_000);
		assertThat(ManagedServiceTests.producers(this.app)).extracting((producer) -> producer.get("compression.type"))
			.containsExactly("none", "zstd", "gzip");
	}

	private void assertForwarded(int size) {
		byte[] order = Scenario.bytes("bad " + "x".repeat(size));
		broker.send(this.app.name("orders"), null, order);
		assertThat(this.app.awaitRecords("bill.dlq", 1).get(0).value()).isEqualTo(order);
	}

	@ParameterizedTest
	@EnumSource
	void commitsSlowDownToWhatTheServiceTakes(Throttling throttling) {
		rules.throttling = throttling;
		this.app.billing().start(BUSY);
		this.app.sendAll("orders", 1500, (i) -> "good " + i);
		this.app.awaitCommitted("billing", 1500);
		assertThat(rules.throttled).hasValueLessThan(6);
		assertThat(this.app.problems()).isEmpty();
	}

	@ParameterizedTest
	@CsvSource({ "REFUSE, batch, true, classic", "REFUSE, record, true, consumer", "REFUSE, record, false, classic",
			"DELAY, record, false, classic" })
	void aGracefulStopRepeatsNothing(Throttling throttling, String ackMode, boolean sync, String protocol) {
		rules.throttling = throttling;
		this.app.groupProtocol(protocol).with("spring.kafka.listener.ack-mode=" + ackMode).billing();
		this.app.start(BUSY, sync ? new Class<?>[0] : new Class<?>[] { AsyncCommits.class });
		this.app.sendAll("orders", 600, (i) -> ((i % 10 == 0) ? "bad " : "good ") + i);
		this.app.calls.await("billing", 100);
		rules.toRefuse.set(3);
		this.app.container("billing").stop();
		assertThat(this.app.committed("billing")).isEqualTo(this.app.calls.of("billing").size());
		this.app.container("billing").start();
		this.app.awaitCommitted("billing", 600);
		assertThat(this.app.calls.of("billing")).hasSize(600).doesNotHaveDuplicates();
		assertThat(this.app.values("bill.dlq")).hasSize(60);
	}

	@Test
	void keyOrderFitsItsStateIntoAThrottledCommit() {
		rules.throttling = Throttling.REFUSE;
		this.app.with("asyncapi.kafka.operations.bill.ordering=key").billing("1h").start(Billing.class);
		this.app.sendAll("orders", 401, (i) -> ((i == 0) ? "good " : "bad ") + i);
		this.app.awaitRecords("bill.retry-0", 400);
		Scenario.eventually()
			.untilAsserted(() -> assertThat(broker.admin()
				.listConsumerGroupOffsets(this.app.name("billing"))
				.partitionsToOffsetAndMetadata()
				.get()
				.values()).singleElement()
				.satisfies((commit) -> assertThat(StoredPosition.passed(commit)).isEqualTo(400)));
		Scenario.eventually().until(() -> this.app.problems().isEmpty());
	}

	static class AsyncCommits {

		@Bean
		static ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> async() {
			return (container) -> container.getContainerProperties().setSyncCommits(false);
		}

	}

}
