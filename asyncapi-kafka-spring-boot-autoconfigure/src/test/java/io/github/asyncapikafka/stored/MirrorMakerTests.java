package io.github.asyncapikafka.stored;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;

import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * An application fails over to a cluster that a real MirrorMaker 2 has filled.
 * {@code scripts/check-failover} fetches that program, and runs this test.
 */
@NeedsBroker
@EnabledIfSystemProperty(named = "mirror-maker", matches = ".+")
class MirrorMakerTests {

	/**
	 * The records that are deleted before mirroring, so that the clusters' offsets
	 * differ.
	 */
	private static final int DELETED = 37;

	private static final int FIRST_BLOCKED = 1090;

	/** Each key has an order in either half. */
	private static final int ORDERS = 4000;

	@AutoClose
	private final TestBroker primary = TestBroker.builder().start();

	@AutoClose
	private final TestBroker standby = TestBroker.builder().start();

	@Test
	void failoverSkipsNoBlockedKeyRetryOrDeadLetter() throws Exception {
		try (Scenario app = new Scenario(this.primary).billing("1h").with("asyncapi.kafka.defaults.ordering=key")) {
			TopicPartition orders = new TopicPartition(app.name("orders"), 0);
			OffsetAndMetadata stored = leaveWorkWaiting(app, orders);
			assertThat(stored.offset()).isEqualTo(FIRST_BLOCKED);
			assertThat(stored.metadata()).as("a pointer to the journal").containsPattern(" v3=.+:");

			mirror(app);
			OffsetAndMetadata translated = commit(this.standby, app, orders);
			int resumed = DELETED + (int) translated.offset();
			System.out.println("The offset " + stored.offset() + " became that of order " + resumed);
			assertThat(translated.metadata()).isEqualTo(stored.metadata());
			assertThat(resumed).isLessThan(FIRST_BLOCKED);

			List<String> calls = new CopyOnWriteArrayList<>();
			app.with(this.standby.springProperties())
				.with("asyncapi.kafka.operations.bill.retry-delays=10ms")
				.start((record) -> calls.add(record.value()));
			eventually().until(() -> this.standby.committed(app.name("billing")).get(orders) == ORDERS + 1 - DELETED);
			assertThat(calls).filteredOn((value) -> !value.equals("keyless"))
				.containsExactlyElementsOf(IntStream.range(resumed, ORDERS).mapToObj(String::valueOf).toList());
			// One call is from the main topic, and the other from its retry's copy
			eventually().untilAsserted(() -> assertThat(calls).filteredOn("keyless"::equals).hasSize(2));
			// The discarded letter is there, but a replay of all that is pending leaves
			// it alone
			DeadLetters letters = app.bean(DeadLetters.class);
			assertThat(letters.export("bill", Selection.ALL)).isEmpty();
			assertThat(letters.export("bill", Selection.ALL.state(DeadLetter.State.UNCERTAIN))
				.map(UpgradedApplication::value)).containsExactly("50");
		}
	}

	/**
	 * Run the application until it has a discarded letter, a retry in its topic, and more
	 * blocked keys than a commit holds.
	 */
	private OffsetAndMetadata leaveWorkWaiting(Scenario app, TopicPartition orders) throws Exception {
		try (ConfigurableApplicationContext context = app.start(MirrorMakerTests::billOnPrimary)) {
			for (int order = 0; order < ORDERS; order++) {
				app.sendTo("orders", 0, "key-" + order % (ORDERS / 2), String.valueOf(order));
			}
			app.sendTo("orders", 0, null, "keyless");
			eventually().until(() -> app.calls.of("billing").contains("keyless"));
			app.awaitRecords("bill.dlq", 1);
			assertThat(context.getBean(DeadLetters.class).discard("bill", 1).await(Duration.ofMinutes(1)).records())
				.isOne();
		}
		this.primary.admin().deleteRecords(Map.of(orders, RecordsToDelete.beforeOffset(DELETED))).all().get();
		return commit(this.primary, app, orders);
	}

	private static void billOnPrimary(ConsumerRecord<String, String> record) {
		if (record.offset() == 50) {
			throw new ClassCastException("This is never retried");
		}
		boolean blocks = record.offset() >= FIRST_BLOCKED && record.offset() < ORDERS / 2 && record.offset() % 2 == 0;
		Assert.state(!blocks && record.key() != null, "Declined");
	}

	private void mirror(Scenario app) throws IOException {
		try (MirrorMaker mirror = new MirrorMaker(System.getProperty("mirror-maker"), this.primary, this.standby)) {
			eventually().atMost(Duration.ofMinutes(3))
				.pollInterval(Duration.ofSeconds(1))
				.ignoreExceptions()
				.untilAsserted(() -> {
					assertThat(this.standby.committed(app.name("billing"))).isNotEmpty();
					assertThat(this.standby.committed(app.name("billing.retry"))).isNotEmpty();
					for (String topic : List.of("orders", "bill.retry-0", "bill.dlq", "bill.journal")) {
						assertThat(this.standby.records(app.name(topic)))
							.hasSameSizeAs(this.primary.records(app.name(topic)));
					}
				});
		}
	}

	private static OffsetAndMetadata commit(TestBroker cluster, Scenario app, TopicPartition partition)
			throws Exception {
		return cluster.admin()
			.listConsumerGroupOffsets(app.name("billing"))
			.partitionsToOffsetAndMetadata()
			.get()
			.get(partition);
	}

}
