package io.github.asyncapikafka.internal.call;

import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.internal.call.TransactionTests.Out;
import io.github.asyncapikafka.internal.call.TransactionTests.Sending;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.admin.TransactionState;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.transaction.KafkaAwareTransactionManager;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.support.DefaultTransactionStatus;

import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What ends a transaction: its interval, its size, its time-out, a handover, or a
 * database that refuses to commit.
 */
@NeedsBroker
class TransactionLimitsTests {

	private static final String DEFAULTS = "asyncapi.kafka.defaults.";

	private static final String SHORT_TIMEOUT = "spring.kafka.producer.properties.transaction.timeout.ms=1500";

	@AutoClose
	private final Scenario app = new Scenario();

	@BeforeEach
	void useTransactions() {
		this.app.with("spring.kafka.producer.transaction-id-prefix=" + this.app.name("tx-")).broker
			.createTopics(this.app.name("out"));
	}

	@ParameterizedTest
	@ValueSource(strings = { "classic", "consumer" })
	void longIntervalIsCutShortByMaxRecordsARebalanceAReplayAndAStop(String protocol) {
		ConfigurableApplicationContext first = this.app.channel("orders", "{ partitions: 2 }")
			.billing()
			.groupProtocol(protocol)
			.with(DEFAULTS + "transaction.commit-interval=1h", DEFAULTS + "transaction.max-records=5")
			.start(Sending.class);
		IntStream.range(0, 8).forEach((i) -> this.app.sendTo("orders", i % 2, null, "order " + i));
		this.app.calls.await("billing", 8);
		this.app.awaitCommitted("billing", 5);
		assertThat(this.app.awaitValues("out", 5)).hasSize(5);

		ConfigurableApplicationContext second = this.app
			.with("spring.kafka.producer.transaction-id-prefix=" + this.app.name("second-"))
			.start(Sending.class);
		this.app.awaitMembers("billing", 2);
		this.app.awaitCommitted("billing", 8);

		this.app.send("bill.dlq", "letter");
		assertThat(this.app.bean(DeadLetters.class)
			.replay("bill", DeadLetters.ALL)
			.await(Duration.ofSeconds(60))
			.succeeded()).isOne();

		IntStream.range(8, 10).forEach((i) -> this.app.sendTo("orders", i % 2, null, "order " + i));
		this.app.calls.await("billing", 11);
		assertThat(this.app.committed("billing")).isLessThan(10);
		first.close();
		second.close();
		assertThat(this.app.committed("billing")).isEqualTo(10);
		assertThat(this.app.awaitValues("out", 11)).hasSize(11).doesNotHaveDuplicates();
		assertThat(this.app.calls.of("billing")).hasSize(11);
	}

	@Test
	@SuppressWarnings("unchecked")
	void slowCallOrImpossibleSendHoldsNoSharedTransactionUpAndALateSuccessCounts() {
		CompletableFuture<Void> released = new CompletableFuture<>();
		this.app.billing()
			.with(DEFAULTS + "transaction.commit-interval=100ms", DEFAULTS + "call-timeout=1s",
					DEFAULTS + "outage.enabled=false")
			.start((record) -> {
				this.app.bean(KafkaTemplate.class).send(this.app.name("out"), record.value());
				if (record.value().equals("interruptible")) {
					released.get();
				}
				else if (record.value().equals("nowhere")) {
					this.app.bean(KafkaTemplate.class)
						.send(this.app.name("out"), 9, null, "There is no such partition");
				}
				else if (record.value().equals("deaf")) {
					released.join();
				}
			});
		this.app.send("orders", "a", "interruptible", "nowhere", "deaf", "b");
		assertThat(this.app.awaitValues("bill.dlq", 2)).containsExactly("interruptible", "nowhere");
		assertThat(this.app.awaitValues("out", 2)).containsExactly("a", "b");
		released.complete(null);
		this.app.awaitCommitted("billing", 5);
		assertThat(this.app.awaitValues("out", 3)).containsExactly("a", "b", "deaf");
		assertThat(this.app.calls.of("billing")).hasSize(5);
	}

	@Test
	@SuppressWarnings("unchecked")
	void outputsThatFitTheirTopicOnlyInTheApplicationsBatchesAreNotRefused() {
		this.app.broker.configure(this.app.name("out"), "max.message.bytes", "20000");
		this.app.billing()
			.with(DEFAULTS + "transaction.commit-interval=100ms")
			.start((record) -> IntStream.range(0, 300)
				.forEach((i) -> this.app.bean(KafkaTemplate.class)
					.send(this.app.name("out"), 0, null, record.value() + i + " ".repeat(1000))));
		this.app.send("orders", "a");
		this.app.awaitCommitted("billing", 1);
		this.app.send("orders", "b");
		this.app.awaitCommitted("billing", 2);
		assertThat(this.app.awaitValues("out", 600)).hasSize(600).doesNotHaveDuplicates();
		assertThat(this.app.calls.of("billing")).containsExactly("a", "b");
		assertThat(this.app.values("bill.dlq")).isEmpty();
	}

	@Test
	void batchThatOutlastsItsTransactionIsSplit() {
		this.app.broker.createTopics(this.app.name("orders"));
		this.app.sendAll("orders", 20, (i) -> "order " + i);
		this.app.billing().with(SHORT_TIMEOUT).start(SlowBatches.class);
		this.app.awaitCommitted("billing", 20);
		assertThat(this.app.awaitValues("out", 20)).hasSize(20).doesNotHaveDuplicates();
		assertThat(this.app.calls.of("size")).containsOnlyOnce("20");
		assertThat(this.app.values("bill.dlq")).isEmpty();
		assertThat(this.app.problems()).isEmpty();
	}

	@Test
	void callThatOutlastsItsTransactionFailsAsThatRecord() {
		this.app.billing().with(SHORT_TIMEOUT).start(Slow.class);
		this.app.send("orders", "slow", "a", "slow and sends again", "b");
		this.app.awaitCommitted("billing", 4);
		assertThat(this.app.awaitValues("bill.dlq", 2)).containsExactly("slow", "slow and sends again");
		assertThat(Scenario
			.text(this.app.awaitRecords("bill.dlq", 1).get(0).headers().lastHeader("kafka_exception-message").value()))
			.contains("transaction.timeout.ms is 1500");
		assertThat(this.app.awaitValues("out", 2)).containsExactly("a", "b");
		assertThat(this.app.calls.of("billing")).hasSize(4);
	}

	@ParameterizedTest(name = "commit-interval: {0}")
	@ValueSource(strings = { "", "100ms" })
	void outputThatKafkasProducerWouldSplitForEverFailsItsRecord(String interval) {
		this.app.broker.configure(this.app.name("out"), "max.message.bytes", "2000");
		this.app.billing()
			.with(DEFAULTS + "transaction.commit-interval=" + interval,
					"spring.kafka.producer.properties.transaction.timeout.ms=" + (interval.isEmpty() ? 1500 : 15_000),
					"spring.kafka.producer.properties.linger.ms=500",
					"logging.level.org.apache.kafka.clients.producer.internals.Sender=error")
			.start(WithReceipt.class);
		this.app.send("orders", "huge", "a");
		assertThat(Scenario
			.text(this.app.awaitRecords("bill.dlq", 1).get(0).headers().lastHeader("kafka_exception-message").value()))
			// A shared transaction does not linger, so the large output may go alone
			.containsAnyOf("max.message.bytes", "larger than the max message size");
		assertThat(this.app.awaitValues("out", 2)).containsExactly("a", "r");
		assertThat(this.app.calls.of("billing")).containsExactly("huge", "a");
	}

	@ParameterizedTest(name = "commit-interval: {0}")
	@ValueSource(strings = { "", "100ms" })
	void commitOfAChainedDatabaseFailsAsItsCallWould(String interval) {
		this.app.billing("10ms")
			.with(DEFAULTS + "transaction.commit-interval=" + interval)
			.start(Sending.class, Chained.class);
		this.app.send("orders", "a", "duplicate", "unsaved", "disconnected", "b");
		assertThat(this.app.awaitValues("bill.dlq", 2)).containsExactlyInAnyOrder("duplicate", "unsaved");
		this.app.awaitCommitted("billing", 5);
		assertThat(this.app.awaitValues("out", 3)).containsExactlyInAnyOrder("a", "disconnected", "b");
		assertThat(this.app.values("bill.retry-0")).containsExactlyInAnyOrder("duplicate", "unsaved");
	}

	/** Waits, in a call that has sent something, until the broker has given up on it. */
	private static void outlastTheTransaction(ApplicationContext context) {
		String prefix = context.getEnvironment().getProperty("p") + ".tx-";
		eventually().until(() -> TestBroker.shared()
			.admin()
			.listTransactions()
			.all()
			.get()
			.stream()
			.noneMatch((each) -> each.transactionalId().matches(prefix + "\\d+")
					&& each.state() == TransactionState.ONGOING));
	}

	/** Follows each output with one so small that no split parts the two. */
	record WithReceipt(Calls calls, ApplicationContext context) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) {
			this.calls.note("billing", order);
			Out out = Out.of(this.context);
			out.template().send(out.topic(), order.equals("huge") ? "x".repeat(3000) : order);
			out.template().send(out.topic(), "r");
		}

	}

	record SlowBatches(Calls calls, ApplicationContext context) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing", batch = "true")
		void bill(List<String> orders) {
			this.calls.note("size", String.valueOf(orders.size()));
			orders.forEach(Out.of(this.context)::send);
			if (orders.size() > 10) {
				outlastTheTransaction(this.context);
			}
		}

	}

	record Slow(Calls calls, ApplicationContext context) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) throws Exception {
			this.calls.note("billing", order);
			Out out = Out.of(this.context);
			out.send(order);
			if (order.startsWith("slow")) {
				outlastTheTransaction(this.context);
			}
			if (order.endsWith("again")) {
				out.template().send(out.topic(), order).get();
			}
		}

	}

	/** Commits a database just before Kafka. H2 has no deferred constraints. */
	static class Chained {

		@Bean
		@Primary
		@SuppressWarnings({ "deprecation", "serial" })
		KafkaAwareTransactionManager<Object, Object> chained(KafkaTransactionManager<?, ?> kafka, Calls calls) {
			return new org.springframework.kafka.transaction.ChainedKafkaTransactionManager<>(kafka,
					new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:")) {

						@Override
						protected void doCommit(DefaultTransactionStatus status) {
							String order = calls.of("billing").stream().reduce("", (earlier, later) -> later);
							refuse(order, calls.times("billing", order).size());
							super.doCommit(status);
						}

					});
		}

		private static void refuse(String order, int calls) {
			if (order.equals("duplicate")) {
				throw new TransactionSystemException("JDBC commit failed",
						new SQLIntegrityConstraintViolationException("Duplicate key", "23505"));
			}
			if (order.equals("unsaved")) {
				// JPA reports an entity that it cannot flush in this way
				throw new InvalidDataAccessApiUsageException("Unsaved reference", new IllegalStateException());
			}
			if (order.equals("disconnected") && calls == 1) {
				throw new TransactionSystemException("JDBC commit failed",
						new SQLNonTransientConnectionException("Connection lost", "08006"));
			}
		}

	}

}
