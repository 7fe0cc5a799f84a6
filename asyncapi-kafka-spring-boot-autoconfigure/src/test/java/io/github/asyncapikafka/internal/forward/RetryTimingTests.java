package io.github.asyncapikafka.internal.forward;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;

import io.github.asyncapikafka.internal.flow.Flows;
import io.github.asyncapikafka.retry.FailureClassifier;
import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.retry.RetryAfterException;
import io.github.asyncapikafka.retry.Verdict;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.Scripted;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.micrometer.core.instrument.MeterRegistry;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * How often and when a record is tried, as the settings, the listener and the classifiers
 * have it, with and without key order.
 */
@Execution(ExecutionMode.CONCURRENT)
@NeedsBroker
class RetryTimingTests {

	@AutoClose
	private final Scenario app = new Scenario();

	@ParameterizedTest
	@ValueSource(strings = { "none", "key" })
	void lastTopicIsUsedAgainWithJitterAcrossARestart(String ordering) {
		Scripted.Script script = (record) -> {
			this.app.calls.note("attempt", String.valueOf(Scripted.attempt(record)));
			throw (Scripted.attempt(record) == 3) ? new RetryAfterException(Duration.ofSeconds(3), null)
					: new IllegalStateException();
		};
		ConfigurableApplicationContext first = settings(ordering, "max-attempts=6", "retry-jitter=0.5")
			.billing("10ms", "200ms")
			.start(script);
		this.app.send("orders", "a");
		this.app.awaitRecords("bill.retry-1", 2);
		first.close();
		this.app.start(script);
		assertThat(attempts(this.app.awaitRecords("bill.dlq", 1).get(0))).isEqualTo(6);
		assertThat(this.app.calls.of("attempt")).containsExactly("1", "2", "3", "4", "5", "6");
		List<Long> delays = this.app.awaitRecords("bill.retry-1", 4).stream().map((copy) -> delay(copy, 200)).toList();
		List<Long> least = List.of(200L, 3000L, 200L, 200L);
		assertThat(delays).hasSize(4).isNotEqualTo(least);
		List<Long> times = this.app.calls.times("billing", "a");
		for (int i = 0; i < delays.size(); i++) {
			assertThat(delays.get(i)).isBetween(least.get(i), least.get(i) * 3 / 2);
			assertThat(times.get(i + 2) - times.get(i + 1)).isGreaterThanOrEqualTo(delays.get(i));
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "none", "key" })
	void timeOutCountsFromTheFirstFailureAcrossARestart(String ordering) {
		Scripted.Script script = (record) -> {
			throw record.value().equals("slow") ? new RetryAfterException(Duration.ofSeconds(3), null)
					: new IllegalStateException();
		};
		ConfigurableApplicationContext first = settings(ordering, "max-attempts=1000", "retry-timeout=2s")
			.billing("300ms")
			.start(script);
		this.app.send("orders", "slow");
		this.app.awaitRecords("bill.retry-0", 1);
		first.close();
		this.app.start(script);
		assertThat(attempts(this.app.awaitRecords("bill.dlq", 1).get(0))).isEqualTo(2);
		this.app.send("orders", "quick");
		ConsumerRecord<byte[], byte[]> letter = this.app.awaitRecords("bill.dlq", 2).get(1);
		assertThat(attempts(letter)).isBetween(2, 8);
		assertThat(letter.timestamp() - this.app.calls.times("billing", "quick").get(0)).isGreaterThanOrEqualTo(2000);
	}

	@ParameterizedTest
	@ValueSource(strings = { "none", "key" })
	void shortDelayPassesALongOneAndOnlyThatIsCounted(String ordering) {
		Scripted.Script script = (record) -> {
			if (record.value().equals("long")) {
				throw new RetryAfterException(Duration.ofHours(1), null);
			}
			Assert.state(Scripted.attempt(record) > 1, "Not yet");
		};
		ConfigurableApplicationContext first = settings(ordering).billing("10ms").start(script);
		this.app.send("orders", "long", "short 1", "short 2");
		this.app.calls.await("billing", 5);
		first.close();
		this.app.start(script);
		this.app.send("orders", "short 3");
		assertThat(this.app.calls.await("billing", 7)).containsExactlyInAnyOrder("long", "short 1", "short 1",
				"short 2", "short 2", "short 3", "short 3");
		Scenario.eventually()
			.untilAsserted(() -> assertThat(this.app.bean(Flows.class).flows().get("bill").retries())
				.containsExactly(new Flows.Waiting(this.app.name("bill.retry-0"), 1, 0)));
		MeterRegistry meters = this.app.bean(MeterRegistry.class);
		assertThat(meters.get("asyncapi.kafka.retry.waiting").gauge().value()).isOne();
		assertThat(meters.get("asyncapi.kafka.retry.overdue").timeGauge().value()).isZero();
	}

	@ParameterizedTest
	@ValueSource(strings = { "none", "key" })
	void firstClassifierWithAnOpinionDecidesBeforeTheProperties(String ordering) {
		settings(ordering, "non-retryable=java.lang.IllegalStateException").billing("1h").start((record) -> {
			this.app.calls.note(record.value(), String.valueOf(Scripted.attempt(record)));
			Assert.state(record.value().equals("waits") && this.app.calls.of("waits").size() > 1, "Declined");
		}, Classifiers.class);
		this.app.send("orders", "dead", "unjudged", "retried", "waits");
		assertThat(this.app.awaitValues("bill.dlq", 3)).containsExactlyInAnyOrder("dead", "unjudged", "retried");
		assertThat(this.app.calls.await("waits", 2)).containsExactly("1", "1");
		assertThat(this.app.values("bill.retry-0")).containsExactly("retried");
		assertThat(this.app.calls.of("asked")).contains("bill retried 1 Declined", "bill retried 2 Declined")
			.noneMatch((question) -> question.contains("dead"));
	}

	private Scenario settings(String ordering, String... settings) {
		List.of(settings).forEach((setting) -> this.app.with("asyncapi.kafka.operations.bill." + setting));
		return this.app.with("asyncapi.kafka.defaults.ordering=" + ordering);
	}

	private static int attempts(ConsumerRecord<?, ?> letter) {
		return FailureHeaders.read(letter.headers()).attempts();
	}

	private static long delay(ConsumerRecord<?, ?> copy, long ofTheTopic) {
		return (copy.headers().lastHeader(FailureHeaders.DELAY) != null)
				? ByteBuffer.wrap(copy.headers().lastHeader(FailureHeaders.DELAY).value()).getLong() : ofTheTopic;
	}

	static class Classifiers {

		/** It depends on the listener's bean, as one that is declared there does. */
		@Bean
		@Order(3)
		static FailureClassifier last(Calls calls, Scripted listener) {
			return (operation, record, attempt, exception) -> {
				calls.note("asked",
						operation.id() + " " + record.value() + " " + attempt + " " + exception.getMessage());
				return switch ((String) record.value()) {
					case "unjudged" -> null;
					case "waits" -> Verdict.unavailable();
					default -> Verdict.retryAfter(Duration.ofMillis(10));
				};
			};
		}

		@Bean
		@Order(2)
		static FailureClassifier earlier() {
			return (operation, record, attempt, exception) -> record.value().equals("dead") ? Verdict.deadLetter()
					: null;
		}

		@Bean
		@Order(1)
		static FailureClassifier broken() {
			return (operation, record, attempt, exception) -> {
				throw new UnsupportedOperationException();
			};
		}

	}

}
