package io.github.asyncapikafka.internal.consumer;

import java.time.Duration;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.monitoring.ListenerHealthDetails;
import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.Scripted;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import io.micrometer.core.instrument.MeterRegistry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Records that their topic removes while they wait in key order.
 */
@ExtendWith(OutputCaptureExtension.class)
@NeedsBroker
class RemovedRecordsTests {

	private static final String KEY_ORDER = "asyncapi.kafka.defaults.ordering=key";

	@AutoClose
	private final Scenario app = new Scenario().with(KEY_ORDER, "spring.kafka.listener.poll-timeout=200ms");

	@Test
	void laterValueRunsInPlaceOfThoseThatCompactionRemoves(CapturedOutput output) {
		try (TestBroker broker = TestBroker.builder().property("log.cleaner.backoff.ms", "100").start();
				Scenario app = new Scenario(broker).with(KEY_ORDER).billing("1h")) {
			broker.createTopic(app.name("orders"), 1,
					Map.of("cleanup.policy", "compact", "min.cleanable.dirty.ratio", "0"));
			Scripted.Script script = (record) -> Assert.state(!record.value().equals("a 1"), "Declined");
			ConfigurableApplicationContext first = app.start(script);
			List.of("a 1", "a 2", "a 3", "b 1").forEach((value) -> app.sendTo("orders", 0, value.split(" ")[0], value));
			assertThat(app.calls.await("billing", 2)).containsExactly("a 1", "b 1");
			first.close();
			// The cleaner leaves the newest segment alone
			broker.configure(app.name("orders"), "segment.ms", "1");
			Scenario.eventually().until(() -> {
				app.send("orders", "filler");
				return !app.values("orders").contains("a 1");
			});
			app.start(script);
			Scenario.eventually()
				.until(() -> app.calls.of("billing").contains("filler") && removed(app, "superseded") > 0);
			assertThat(app.calls.of("billing")).filteredOn((value) -> !value.equals("filler"))
				.containsExactly("a 1", "b 1", "a 3");
			assertThat(removed(app, "superseded")).isEqualTo(2);
			Scenario.eventually().untilAsserted(() -> assertThat(output).contains("Compaction has removed 2 records"));
			assertThat(app.values("bill.dlq")).isEmpty();
		}
	}

	@Test
	void retentionIsForeseenAndThenSendsTheFailedRecordToTheDlq() throws Exception {
		this.app.broker.createTopic(this.app.name("orders"), 1, Map.of("retention.ms", "36000000"));
		this.app.billing("1h").start(Billing.class);
		byte[] value = { 'b', 'a', 'd', 0, -1 };
		RecordHeader header = new RecordHeader("source", new byte[] { -2 });
		this.app.broker.producer()
			.send(new ProducerRecord<>(this.app.name("orders"), 0,
					System.currentTimeMillis() - Duration.ofHours(8).toMillis(), Scenario.bytes("a"), value,
					List.of(header)));
		this.app.sendTo("orders", 0, "a", "behind");
		awaitFinding("three quarters of the topic's retention.ms");
		deleteBefore(2);
		// The second record is still in memory
		assertThat(this.app.calls.await("billing", 2)).element(1).isEqualTo("behind");
		ConsumerRecord<byte[], byte[]> letter = this.app.awaitRecords("bill.dlq", 1).get(0);
		assertThat(letter.key()).asString().isEqualTo("a");
		assertThat(letter.value()).isEqualTo(value);
		assertThat(letter.headers()).contains(header).noneMatch((each) -> each.key().equals("asyncapi_ordered"));
		assertThat(FailureHeaders.read(letter.headers()).message()).contains("Cannot handle this one");
		awaitFinding("1 went to the DLQ from the copy of their last failure, and 0 never run");
		this.app.awaitCommitted("billing", 2);
		assertThat(this.app.problems()).isEmpty();
	}

	@Test
	void recordBehindAFailedOneIsAFindingIfNoInstanceHasIt() throws Exception {
		ConfigurableApplicationContext first = this.app.billing("1h").start(Billing.class);
		List.of("bad", "lost", "kept").forEach((value) -> this.app.sendTo("orders", 0, "a", value));
		this.app.sendTo("orders", 0, "b", "other");
		this.app.calls.await("billing", 2);
		first.close();
		deleteBefore(2);
		this.app.with("spring.kafka.consumer.auto-offset-reset=latest").start(Billing.class);
		this.app.awaitCommitted("billing", 4);
		assertThat(this.app.calls.of("billing")).containsExactly("bad", "other", "kept");
		assertThat(this.app.values("bill.dlq")).containsExactly("bad");
		awaitFinding("1 went to the DLQ from the copy of their last failure, and 1 never run");
		assertThat(List.of(removed(this.app, "dead-lettered"), removed(this.app, "lost"))).containsOnly(1.0);
	}

	private void deleteBefore(long offset) throws Exception {
		this.app.broker.admin()
			.deleteRecords(Map.of(new TopicPartition(this.app.name("orders"), 0), RecordsToDelete.beforeOffset(offset)))
			.all()
			.get();
	}

	private void awaitFinding(String text) {
		ListenerHealthDetails health = new ListenerHealthDetails(this.app.bean(ListenerBindings.class));
		Scenario.eventually()
			.untilAsserted(() -> assertThat(String.valueOf(health.details().get("findings"))).contains(text));
	}

	private static double removed(Scenario app, String outcome) {
		return app.bean(MeterRegistry.class)
			.get("asyncapi.kafka.records.removed")
			.tag("outcome", outcome)
			.functionCounter()
			.count();
	}

}
