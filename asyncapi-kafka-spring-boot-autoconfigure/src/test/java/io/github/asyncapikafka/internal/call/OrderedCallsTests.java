package io.github.asyncapikafka.internal.call;

import java.net.ConnectException;
import java.util.List;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.call.TransactionTests.Out;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.PickyDeserializer;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.ApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.listener.BatchListenerFailedException;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Key order in batches, and with a transaction for each call. One account has every kind
 * of failure, and another has none.
 */
@NeedsBroker
class OrderedCallsTests {

	private static final List<String> TROUBLED = List.of("a", "flaky", "b", "poison", "c", "bad", "d", "away", "e");

	private static final List<String> SUCCESSES = List.of("a", "flaky", "b", "c", "d", "away", "e");

	private static final List<String> HEALTHY = TROUBLED.stream().map((order) -> "other " + order).toList();

	@AutoClose
	private final Scenario app = new Scenario().billing("200ms");

	@BeforeEach
	void sendOrders() {
		this.app.broker.createTopics(this.app.name("orders"), this.app.name("out"));
		for (String order : TROUBLED) {
			this.app.sendTo("orders", 0, "troubled", order);
			this.app.sendTo("orders", 0, "healthy", "other " + order);
		}
		this.app.broker.producer().flush();
		this.app.with("asyncapi.kafka.operations.bill.ordering=key",
				"spring.kafka.consumer.value-deserializer=" + PickyDeserializer.class.getName());
	}

	@ParameterizedTest(name = "in transactions: {0}")
	@ValueSource(booleans = { false, true })
	void batchHasNoRecordBeyondAFailedOneOfItsKey(boolean transactional) {
		this.app.with("spring.kafka.producer.transaction-id-prefix=" + (transactional ? this.app.name("tx-") : ""))
			.start(Batches.class);
		assertOrderWasKept();
		List<List<String>> batches = this.app.calls.of("batch")
			.stream()
			.map((batch) -> Stream.of(batch.split(",")).filter(TROUBLED::contains).toList())
			.toList();
		assertThat(batches).as("the troubled account's part of each batch")
			.anyMatch((batch) -> batch.size() > 1)
			.noneMatch((batch) -> batch.contains("b") && batch.contains("c"));
		assertThat(batches).filteredOn((batch) -> batch.contains("flaky")).last().isEqualTo(List.of("flaky"));
	}

	@Test
	void transactionForEachCallKeepsTheOrderBesideAListenerThatHasNone() {
		this.app.operation("audit", "orders", "auditing")
			.with("spring.kafka.producer.transaction-id-prefix=" + this.app.name("tx-"))
			.start(Records.class);
		assertOrderWasKept();
		this.app.awaitCommitted("auditing", 18);
	}

	private void assertOrderWasKept() {
		this.app.awaitCommitted("billing", 18);
		List<String> outputs = this.app.awaitValues("out", 16);
		assertThat(outputs).filteredOn(TROUBLED::contains).isEqualTo(SUCCESSES);
		assertThat(outputs).filteredOn(HEALTHY::contains).isEqualTo(HEALTHY);
		assertThat(outputs.indexOf("other e")).as("the healthy account goes on").isLessThan(outputs.indexOf("away"));
		assertThat(this.app.awaitValues("bill.dlq", 2)).containsExactly("poison", "bad");
		assertThat(this.app.values("bill.retry-0")).containsExactly("flaky", "bad");
		assertThat(this.app.problems()).isEmpty();
	}

	/** Fails until the failure has been that of the record itself. */
	private static void charge(String order, Calls calls, boolean counts) throws ConnectException {
		boolean first = calls.times("failed", order).isEmpty();
		if (order.equals("bad") || (first && List.of("flaky", "away").contains(order))) {
			calls.note(counts ? "failed" : "ignored", order);
			if (order.equals("away")) {
				throw new ConnectException("Connection refused");
			}
			throw new IllegalStateException("Declined");
		}
	}

	record Batches(Calls calls, ApplicationContext context) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing", batch = "true")
		void bill(List<String> orders) {
			this.calls.note("batch", String.join(",", orders));
			for (int i = 0; i < orders.size(); i++) {
				try {
					charge(orders.get(i), this.calls, orders.stream().limit(i).noneMatch(TROUBLED::contains));
				}
				catch (ConnectException | RuntimeException ex) {
					throw new BatchListenerFailedException("An order has failed", ex, i);
				}
			}
			orders.forEach(Out.of(this.context)::send);
		}

	}

	record Records(Calls calls, ApplicationContext context) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) throws ConnectException {
			Out.of(this.context).send(order);
			charge(order, this.calls, true);
		}

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.auditing")
		void audit(String order) {
		}

	}

}
