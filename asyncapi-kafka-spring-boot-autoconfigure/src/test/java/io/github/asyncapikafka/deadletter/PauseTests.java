package io.github.asyncapikafka.deadletter;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.actuate.AsyncApiHealthIndicator;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.flow.Flows;
import io.github.asyncapikafka.internal.monitoring.SteeringMeters;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.RequestRule;
import io.github.asyncapikafka.testing.TestBroker;
import io.github.asyncapikafka.topology.Topology;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.ListOffsetsRequest;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.actuate.audit.listener.AuditApplicationEvent;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.tuple;

/** Pauses and throttles. {@code ControlsTests} has what they do to single records. */
@Execution(ExecutionMode.CONCURRENT)
@NeedsBroker
class PauseTests {

	@AutoClose
	private final Scenario app = new Scenario().channel("orders", "{ partitions: 2 }");

	@TempDir
	private Path directory;

	@Test
	void instancesInOtherJvmsFollowThoughTheyStartOrAreKilledMeanwhile() throws Exception {
		this.app.errorTopics("{ partitions: 2 }")
			.billing("10ms")
			.with("spring.kafka.consumer.properties.session.timeout.ms=9000");
		this.app.start(Billing.class);
		try (Instance first = start("first")) {
			this.app.awaitMembers("billing", 2);
			this.app.awaitMembers("billing.retry", 2);
			assertThat(perform(SteeringRequest.pause().by("alice", "wrong prices")).unconfirmed()).isEmpty();
			sendToBoth("paused");
		}
		// It was killed, and is a member until its session ends
		assertThat(perform(SteeringRequest.throttle(20.0)).unconfirmed()).extracting(SteeringAction.Member::group)
			.containsExactly(this.app.name("billing"), this.app.name("billing.retry"));
		try (Instance second = start("second")) {
			Scenario.eventually()
				.until(() -> this.app.broker.admin()
					.describeConsumerGroups(List.of(this.app.name("billing")))
					.all()
					.get()
					.get(this.app.name("billing"))
					.members()
					.stream()
					.anyMatch((member) -> member.clientId().startsWith("second")
							&& !member.assignment().topicPartitions().isEmpty()));
			assertThat(second.ask("state")).isEqualTo("paused by alice, 20.0");
			// The answer takes long enough for a record to run, if one could
			assertThat(perform(SteeringRequest.pause().by("bob", null)).unconfirmed()).isEmpty();
			assertThat(Stream.of(this.app.calls.of("billing"), calls("first"), calls("second")))
				.allMatch(List::isEmpty);

			assertThat(second.ask("resume")).isEqualTo("[]");
			IntStream.range(0, 10).forEach((i) -> sendToBoth("throttled"));
			this.app.awaitCommitted("billing", 22);
			assertThat(calls("second")).hasSize(11);
			// A ceiling: half of 20 a second leaves 100 ms between two records
			List<Long> times = this.app.calls.times("billing", "throttled");
			assertThat(times.get(9) - times.get(0)).isGreaterThan(700);
			assertThat(steering().history("bill")).extracting(SteeringAction::kind, SteeringAction::principal)
				.containsExactly(tuple(SteeringAction.Kind.RESUME, "application"),
						tuple(SteeringAction.Kind.PAUSE, "bob"), tuple(SteeringAction.Kind.THROTTLE, "application"),
						tuple(SteeringAction.Kind.PAUSE, "alice"));
		}
	}

	@Test
	void pauseIsShownLetsAReplayRunAndOutlastsItsJournal() throws Exception {
		this.app.billing("10ms").start(Billing.class, Audit.class);
		Desk.bury(this.app, "letter", "flaky letter");
		perform(SteeringRequest.pause().by("alice", "wrong prices"));
		this.app.send("orders", "order");
		assertThat(Desk.replayAll(this.app.bean(DeadLetters.class), "bill")).isEqualTo(2);
		Scenario.eventually().until(() -> steering().waiting("bill", Selection.ALL, 10, null).waiting() == 1);

		Health health = this.app.bean(AsyncApiHealthIndicator.class).health();
		assertThat(health.getStatus()).isEqualTo(Status.UP);
		assertThat(health.getDetails().get("paused")).asString()
			.contains("bill=", "principal=alice", "reason=wrong prices");
		MeterRegistry meters = new SimpleMeterRegistry();
		this.app.bean(SteeringMeters.class).bindTo(meters);
		assertThat(meters.get("asyncapi.kafka.pause.age").timeGauge().value()).isPositive();
		assertThat(this.app.calls.of("audit")).contains("DEAD_LETTERS_PAUSE alice");
		assertThat(this.app.bean(Flows.class).flows().get("bill")).extracting(Flows.Flow::state, Flows.Flow::cause)
			.containsExactly("paused", "Paused by 'alice': 'wrong prices'");

		String journal = this.app.bean(Topology.class).operations().get(0).chain().journal();
		this.app.broker.admin().deleteTopics(List.of(journal)).all().get();
		Scenario.eventually()
			.untilAsserted(() -> assertThat(this.app.bean(ListenerBindings.class).findings())
				.anyMatch((finding) -> finding.contains("was deleted. This instance stays paused")));
		assertThat(this.app.calls.of("billing")).containsExactly("letter", "flaky letter");

		perform(SteeringRequest.resume());
		assertThat(this.app.calls.await("billing", 4)).containsExactlyInAnyOrder("letter", "flaky letter",
				"flaky letter", "order");
		assertThat(meters.get("asyncapi.kafka.pause.age").timeGauge().value()).isZero();
		assertThat(this.app.bean(ListenerBindings.class).findings()).isEmpty();
	}

	@Test
	void instanceThatCannotReachTheJournalKeepsItsStateAndOneThatStartsSoWaits() {
		AtomicBoolean away = new AtomicBoolean();
		RequestRule rule = (request) -> (away.get() && request instanceof ListOffsetsRequest offsets
				&& offsets.topics().stream().anyMatch((topic) -> topic.name().endsWith(".journal")))
						? Errors.UNKNOWN_SERVER_ERROR : Errors.NONE;
		try (TestBroker broker = TestBroker.builder().enforcing(rule).start();
				Scenario app = new Scenario(broker).billing()) {
			ConfigurableApplicationContext first = app.start(Billing.class);
			Steering steering = app.bean(Steering.class);
			steering.perform("bill", SteeringRequest.throttle(100.0));
			away.set(true);
			assertThat(steering.state("bill").problem()).contains("keeps the state that it last knew");
			app.send("orders", "runs on");
			app.awaitCommitted("billing", 1);
			assertThat(app.problems()).isEmpty();
			assertThatExceptionOfType(DeadLetterException.class)
				.isThrownBy(() -> steering.perform("bill", SteeringRequest.pause()))
				.extracting(DeadLetterException::getReason)
				.isEqualTo(DeadLetterException.Reason.UNAVAILABLE);

			away.set(false);
			steering.perform("bill", SteeringRequest.pause());
			away.set(true);
			assertThat(steering.state("bill").isPaused()).isTrue();
			Scenario.eventually()
				.untilAsserted(() -> assertThat(app.bean(ListenerBindings.class).findings()).singleElement()
					.asString()
					.contains("keeps the state that it last knew"));
			app.send("orders", "waits");
			away.set(false);
			first.getBean(KafkaListenerEndpointRegistry.class).stop();
			steering.perform("bill", SteeringRequest.resume());
			first.close();

			away.set(true);
			app.start(Billing.class);
			app.awaitProblem("cannot be read", "runs no record until it is known whether it is paused");
			app.awaitMembers("billing", 1);
			Scenario.eventually().until(() -> fetched(app) > 0);
			assertThat(app.calls.of("billing")).containsExactly("runs on");
			away.set(false);
			assertThat(app.calls.await("billing", 2)).containsExactly("runs on", "waits");
			assertThat(app.problems()).isEmpty();
		}
	}

	private static double fetched(Scenario app) {
		return app.container("billing")
			.metrics()
			.values()
			.stream()
			.flatMap((metrics) -> metrics.values().stream())
			.filter((metric) -> metric.metricName().name().equals("records-consumed-total"))
			.mapToDouble((metric) -> (Double) metric.metricValue())
			.sum();
	}

	private Steering steering() {
		return this.app.bean(Steering.class);
	}

	private SteeringAction perform(SteeringRequest request) {
		return steering().perform("bill", request);
	}

	private void sendToBoth(String value) {
		IntStream.of(0, 1).forEach((partition) -> this.app.sendTo("orders", partition, null, value));
	}

	private Instance start(String name) throws IOException {
		return new Instance(Application.class, this.directory, name,
				Stream.concat(this.app.properties().stream(), Stream.of("spring.kafka.consumer.client-id=" + name))
					.toList());
	}

	private List<String> calls(String name) throws IOException {
		Path file = this.directory.resolve(name + ".calls");
		return Files.exists(file) ? Files.readAllLines(file) : List.of();
	}

	record Audit(Calls calls) {

		@EventListener
		void note(AuditApplicationEvent event) {
			this.calls.note("audit", event.getAuditEvent().getType() + " " + event.getAuditEvent().getPrincipal());
		}

	}

	@EnableAutoConfiguration
	record Application(Environment environment) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(String order) throws IOException {
			Files.writeString(Path.of(this.environment.getRequiredProperty("calls")), order + "\n",
					StandardOpenOption.CREATE, StandardOpenOption.APPEND);
		}

		/** Runs until standard input closes, as it also does when the test's JVM dies. */
		public static void main(String[] args) {
			Steering steering = new SpringApplicationBuilder(Application.class).web(WebApplicationType.NONE)
				.run(args)
				.getBean(Steering.class);
			new BufferedReader(new InputStreamReader(System.in)).lines().forEach((command) -> {
				SteeringState state = steering.states().get("bill");
				System.err.println("> "
						+ (command.equals("resume") ? steering.perform("bill", SteeringRequest.resume()).unconfirmed()
								: "paused by " + state.pause().principal() + ", " + state.throttle().rate()));
			});
			System.exit(0);
		}

	}

}
