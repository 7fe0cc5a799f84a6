package io.github.asyncapikafka.actuate;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.internal.flow.Flows;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.Scripted;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

/**
 * The gauges of an application whose retry hangs, and the alert rules on its scrape. The
 * rules need {@code promtool}, whose path is the system property of that name.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@NeedsBroker
class FlowMetersTests {

	private static final Path RULES = Path.of("../docs/alerts.yml").toAbsolutePath();

	/**
	 * For each alert, the meter that fires it and that meter's values, a minute apart.
	 */
	private static final String CAUSES = """
			ListenerStopped     listener_stopped                1+0x30
			ForwardingFails     forward_failing                 1+0x30
			Outage              outage                          1+0x30
			RecordsUnavailable  unavailable_records             5+0x30
			RetriesOverdue      retry_overdue_seconds           0+60x30
			RetriesPilingUp     retry_waiting                   20000+0x30
			KeysBlocked         blocked_keys                    300+0x30
			DeadLettersArriving dead_lettered_total             0+50x30
			DeadLettersWaiting  dead_letters_oldest_age_seconds 4000+60x30
			DeadLettersExpired  dead_letters_expired_total      0+1x30
			DeadLettersUnknown  dead_letters_pending            NaN+0x30
			ReplayFailed        replay_outcomes_total           0+1x30
			ManyDiscarded       discarded_total                 0+100x30
			PauseForgotten      pause_age_seconds               0+240x30
			ThrottleForgotten   throttle_age_seconds            0+3600x30
			TopicsDrifted       drift                           1+0x30
			""";

	private final Scenario app = new Scenario();

	private final CountDownLatch release = new CountDownLatch(1);

	private String scrape;

	@BeforeAll
	void hangARetry() {
		this.app.billing("10ms", "1h")
			.with("spring.kafka.consumer.properties.max.poll.interval.ms=2000", "asyncapi.kafka.defaults.parallelism=2",
					"asyncapi.kafka.defaults.non-retryable=java.lang.UnsupportedOperationException")
			.start((record) -> {
				if (record.value().startsWith("dead")) {
					throw new UnsupportedOperationException();
				}
				Assert.state(record.value().equals("hang") && Scripted.attempt(record) == 2, "Declined");
				this.release.await();
			});
		this.app.send("orders", "dead 1", "dead 2", "later 1", "later 2", "later 3");
		this.app.awaitRecords("bill.retry-1", 3);
		this.app.send("orders", "hang");
		Scenario.eventually()
			.until(() -> meter("listener.stalled") == 1
					&& meter("retry.overdue", "topic", this.app.name("bill.retry-0")) > 2
					&& meter("dead.letters.pending") == 2);
		this.scrape = this.app.bean(PrometheusMeterRegistry.class).scrape();
	}

	@AfterAll
	void stop() {
		this.release.countDown();
		this.app.close();
	}

	@Test
	@Order(1)
	void waitingRetriesAndTheStallAreShown() {
		Flows.Flow flow = this.app.bean(Flows.class).flows().get("bill");
		assertThat(flow.state()).isEqualTo("stalled");
		assertThat(flow.cause()).contains("has not returned");
		assertThat(flow.retries()).extracting(Flows.Waiting::records).containsExactly(1L, 3L);
		assertThat(flow.retries().get(1).overdueMillis()).isZero();
		assertThat(meter("retry.waiting", "topic", this.app.name("bill.retry-1"))).isEqualTo(3);
		assertThat(meter("health.problems")).isOne();
	}

	@Test
	@Order(2)
	void pauseActionsAndStopAreShown() {
		this.release.countDown();
		Scenario.eventually().until(() -> state().equals("flowing"));
		DeadLetters letters = this.app.bean(DeadLetters.class);
		letters.replay("bill", 1).await(Duration.ofMinutes(1));
		this.app.awaitRecords("bill.dlq", 3);
		letters.discard("bill", DeadLetters.ALL).await(Duration.ofMinutes(1));
		Scenario.eventually()
			.until(() -> meter("discarded") == 2 && meter("replay.outcomes", "outcome", "failed") == 1);
		this.app.container("billing").pause();
		assertThat(state()).isEqualTo("paused");
		this.app.container("billing").stop();
		assertThat(state()).isEqualTo("stopped");
		assertThat(meter("listener.stopped")).isOne();
	}

	@Test
	void hungRetryFiresAnAlertAndEveryRuleCanFire(@TempDir Path directory) throws Exception {
		String promtool = System.getProperty("promtool");
		assumeTrue(promtool != null, "The alert rules were not tested: -Dpromtool does not name the program");
		List<Map<String, Object>> tests = new ArrayList<>(List.of(test(null, "", "")));
		CAUSES.lines()
			.map((line) -> line.split(" +"))
			.forEach((cause) -> tests.add(test(cause[0], cause[1], cause[2])));
		assertThat(Pattern.compile("alert: (\\w+)")
			.matcher(Files.readString(RULES))
			.results()
			.map((alert) -> alert.group(1))).hasSize(tests.size() + 1)
			.allMatch((alert) -> read("../docs/runbook.md").contains("| `" + alert + "` |"));
		Path file = Files.writeString(directory.resolve("test.yml"), JsonMapper.shared()
			.writeValueAsString(Map.of("rule_files", List.of(RULES.toString()), "tests", tests)));
		Process process = new ProcessBuilder(promtool, "test", "rules", file.toString()).redirectErrorStream(true)
			.start();
		String output = process.inputReader().lines().collect(Collectors.joining("\n"));
		assertThat(process.waitFor()).as(output).isZero();
	}

	/**
	 * The scrape as it is for half an hour, but for one meter.
	 */
	private Map<String, Object> test(String alert, String meter, String values) {
		List<Map<String, String>> series = this.scrape.lines()
			.filter((line) -> line.startsWith("asyncapi_"))
			.map((line) -> {
				String name = line.substring(0, line.lastIndexOf(' '));
				return Map.of("series", name, "values", name.matches("asyncapi_kafka_" + meter + "(\\{.*)?") ? values
						: line.substring(name.length() + 1) + "+0x30");
			})
			.toList();
		List<Map<String, Object>> firing = Stream.of("ListenerStalled", "Unhealthy", alert)
			.filter(Objects::nonNull)
			.map((name) -> Map.<String, Object>of("labels", "{alertname=\"" + name + "\"}", "value", 1))
			.toList();
		return Map.of("interval", "1m", "input_series", series, "promql_expr_test", List.of(Map.of("expr",
				"max by (alertname) (ALERTS{alertstate=\"firing\"})", "eval_time", "30m", "exp_samples", firing)));
	}

	private static String read(String path) {
		return org.assertj.core.util.Files.contentOf(Path.of(path).toFile(), StandardCharsets.UTF_8);
	}

	private String state() {
		return this.app.bean(Flows.class).flows().get("bill").state();
	}

	private double meter(String name, String... tags) {
		return this.app.bean(MeterRegistry.class)
			.get("asyncapi.kafka." + name)
			.tags(tags)
			.meter()
			.measure()
			.iterator()
			.next()
			.getValue();
	}

}
