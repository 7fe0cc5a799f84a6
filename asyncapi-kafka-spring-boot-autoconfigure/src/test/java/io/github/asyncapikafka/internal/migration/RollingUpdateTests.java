package io.github.asyncapikafka.internal.migration;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.util.StringUtils;

import static io.github.asyncapikafka.internal.migration.RollingApplication.UNREACHABLE;
import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Rolls a service over from {@code @RetryableTopic} and back while records keep failing.
 * The old version's JVM has none of the starter's classes.
 */
@NeedsBroker
class RollingUpdateTests {

	private static final List<Listener> LISTENERS = List.of(
			new Listener("by-delay", "billing", 3, List.of("retry-600", "retry-1200"), "x-retryDelays: [600, 1200]"),
			new Listener("jittered", "stock", 3, List.of("retry-0", "retry-1"),
					"x-retryDelays: [400, 600], x-retryJitter: 1"),
			new Listener("reused", "mail", 4, List.of("retry"), "x-retryDelays: [600]"),
			new Listener("no-group", "shop", 3, List.of("retry-600", "retry-1200"), "x-retryDelays: [600, 1200]"));

	/** Records fail from 0 to 4 times in turn. */
	private static final int FATES = 5;

	@AutoClose
	private final Scenario shop = new Scenario();

	@AutoClose("shutdownNow")
	private final ScheduledExecutorService traffic = Executors.newSingleThreadScheduledExecutor();

	private final AtomicInteger sent = new AtomicInteger();

	@TempDir(cleanup = CleanupMode.ON_SUCCESS)
	private Path directory;

	@Test
	void everyAttemptAndDltHandlerRunsOnceWhileVersionsComeAndGo() throws Exception {
		describeAndCreateTopics();
		try (Instance old = new Instance("old"); Instance adopted = new Instance("new")) {
			old.start();
			LISTENERS.forEach(this::awaitFirstOffsets);
			this.traffic.scheduleWithFixedDelay(this::sendToAll, 0, 60, TimeUnit.MILLISECONDS);
			awaitRetries("old", "old");
			adopted.start();
			awaitRetries("old", "new");
			awaitRetries("new", "old");
			eventually().until(
					() -> letters().stream().map((letter) -> letter.sender() + " to " + letter.version()).toList(),
					(ways) -> ways.containsAll(List.of("old to new", "new to old")));
			old.stop();
			LISTENERS.forEach((listener) -> this.shop.sendTo(listener.topic(), 0, null, UNREACHABLE));
			awaitOfEachListener((call) -> call.value().equals(UNREACHABLE));
			int waitingSince = this.sent.get();
			awaitOfEachListener((call) -> call.number() > waitingSince + FATES && call.number() % 2 == 0);
			old.start();
			awaitRetries("new", "old");
			adopted.stop();
			this.traffic.shutdown();
			assertThat(this.traffic.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
			eventually().until(() -> Set.copyOf(attempts()).containsAll(expectedAttempts()));
			LISTENERS.forEach(this::assertDeadLetters);
			LISTENERS.forEach((listener) -> eventually().until(() -> handled(listener).containsAll(dead(listener))));
			old.stop();
			for (Listener listener : LISTENERS) {
				assertThat(handled(listener)).containsExactlyInAnyOrderElementsOf(dead(listener));
			}
			assertThat(attempts().stream().sorted().toList()).isEqualTo(expectedAttempts().stream().sorted().toList());
			assertThat(calls()).noneMatch(Call::early);
			assertThat(adopted.log()).doesNotContain(" ERROR ");
		}
	}

	private void describeAndCreateTopics() throws IOException {
		Files.createFile(this.directory.resolve("calls"));
		Files.createFile(this.directory.resolve("letters"));
		this.shop.with("calls=" + this.directory.resolve("calls"), "letters=" + this.directory.resolve("letters"),
				"spring.kafka.consumer.auto-offset-reset=latest",
				"spring.kafka.consumer.properties.heartbeat.interval.ms=",
				"spring.kafka.consumer.group-id=" + this.shop.name("shop"));
		// Spring Kafka spends an attempt on a back-off that a closing scheduler rejects
		this.shop.with("spring.task.scheduling.shutdown.await-termination=true");
		for (Listener listener : LISTENERS) {
			this.shop.broker.createTopic(this.shop.name(listener.topic()), 2);
			this.shop.channel(listener.topic(), "{ partitions: 2 }")
				.receive(listener.topic(), listener.topic(), listener.group(),
						("x-error-topics: { addressTemplate: '${channel.topic}-${suffix}', retryTopics: %d, retrySuffixes: %s,"
								+ " x-retryGroups: %s, x-maxAttempts: %d, %s, dlq: { x-address: %s-dlt } }")
							.formatted(listener.suffixes().size(), listener.suffixes(),
									listener.suffixes().stream().map(listener::groupOf).map(this.shop::name).toList(),
									listener.attempts(), listener.delays(), this.shop.name(listener.topic())));
		}
	}

	/** With {@code latest}, Spring Kafka would skip what is sent before it has these. */
	private void awaitFirstOffsets(Listener listener) {
		awaitOffset(listener.group(), listener.topic());
		Stream.concat(listener.suffixes().stream(), Stream.of("dlt"))
			.forEach((suffix) -> awaitOffset(listener.groupOf(suffix), listener.topic() + "-" + suffix));
	}

	private void awaitOffset(String group, String topic) {
		eventually().until(() -> this.shop.broker.committed(this.shop.name(group))
			.keySet()
			.containsAll(List.of(new TopicPartition(this.shop.name(topic), 0),
					new TopicPartition(this.shop.name(topic), 1))));
	}

	private void sendToAll() {
		int number = this.sent.getAndIncrement();
		LISTENERS.forEach((listener) -> this.shop.sendTo(listener.topic(), number % 2, "key-" + number, value(number)));
	}

	private static String value(int number) {
		return number + "/" + number % FATES;
	}

	/**
	 * Wait until some listener's retry has passed from one version to the other from now
	 * on, and each listener has run a retry in the latter.
	 */
	private void awaitRetries(String from, String to) throws IOException {
		int earlier = calls().size();
		eventually().until(() -> {
			List<Call> calls = calls();
			Map<String, String> versions = calls.stream()
				.collect(Collectors.toMap(Call::id, Call::version, (first, second) -> second));
			List<Call> retries = calls.stream()
				.skip(earlier)
				.filter((call) -> call.attempt() > 1 && call.version().equals(to))
				.toList();
			return retries.stream().map(Call::listener).distinct().count() == LISTENERS.size()
					&& retries.stream().anyMatch((call) -> from.equals(versions.get(call.previousId())));
		});
	}

	private void awaitOfEachListener(Predicate<Call> call) {
		eventually()
			.until(() -> calls().stream().filter(call).map(Call::listener).distinct().count() == LISTENERS.size());
	}

	/** Return every call that has spent an attempt or has succeeded. */
	private List<String> attempts() throws IOException {
		return calls().stream()
			.filter((call) -> !call.value().equals(UNREACHABLE) || call.version().equals("old"))
			.map(Call::id)
			.toList();
	}

	private List<String> expectedAttempts() {
		List<String> expected = new ArrayList<>();
		for (Listener listener : LISTENERS) {
			expected.add(Call.id(listener.topic(), UNREACHABLE, 1));
			for (int number = 0; number < this.sent.get(); number++) {
				for (int attempt = 1; attempt <= Math.min(number % FATES + 1, listener.attempts()); attempt++) {
					expected.add(Call.id(listener.topic(), value(number), attempt));
				}
			}
		}
		return expected;
	}

	private List<String> dead(Listener listener) {
		return IntStream.range(0, this.sent.get())
			.filter((number) -> number % FATES >= listener.attempts())
			.mapToObj(RollingUpdateTests::value)
			.toList();
	}

	private void assertDeadLetters(Listener listener) {
		List<String> dead = dead(listener);
		assertThat(this.shop.awaitValues(listener.topic() + "-dlt", dead.size()))
			.containsExactlyInAnyOrderElementsOf(dead);
	}

	private List<String> handled(Listener listener) throws IOException {
		return letters().stream()
			.filter((letter) -> letter.topic().equals(this.shop.name(listener.topic())))
			.map(Letter::value)
			.toList();
	}

	private List<Letter> letters() throws IOException {
		return Files.readString(this.directory.resolve("letters"))
			.lines()
			.map((line) -> line.split(" "))
			.filter((words) -> words.length == 4)
			.map((words) -> new Letter(words[0], words[1], words[2], words[3]))
			.toList();
	}

	private List<Call> calls() throws IOException {
		return Files.readString(this.directory.resolve("calls"))
			.lines()
			.filter((line) -> line.endsWith("true") || line.endsWith("false"))
			.map((line) -> line.split(" "))
			.map((words) -> new Call(words[0], words[1], words[2], Integer.parseInt(words[3]), words[4].equals("true")))
			.toList();
	}

	private record Listener(String topic, String group, int attempts, List<String> suffixes, String delays) {

		/** Spring Kafka adds the suffix only to a group that the listener names. */
		String groupOf(String suffix) {
			return this.topic.equals("no-group") ? this.group : this.group + "-" + suffix;
		}

	}

	/** A call of one version's {@code @DltHandler}. */
	private record Letter(String topic, String value, String sender, String version) {
	}

	private record Call(String version, String listener, String value, int attempt, boolean early) {

		static String id(String listener, String value, int attempt) {
			return listener + " " + value + " attempt " + attempt;
		}

		String id() {
			return id(this.listener, this.value, this.attempt);
		}

		String previousId() {
			return id(this.listener, this.value, this.attempt - 1);
		}

		int number() {
			return Integer.parseInt(this.value.split("/")[0]);
		}

	}

	/** One version of {@link RollingApplication}. */
	private final class Instance implements AutoCloseable {

		private final Path log;

		private final Process process;

		Instance(String version) throws IOException {
			this.log = RollingUpdateTests.this.directory.resolve(version + ".log");
			List<String> command = new ArrayList<>(List.of(
					Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xmx256m", "-XX:+UseSerialGC",
					"-XX:TieredStopAtLevel=1", RollingApplication.class.getName(), version));
			RollingUpdateTests.this.shop.properties()
				.stream()
				.collect(Collectors.toMap((pair) -> pair.split("=")[0], (pair) -> pair, (first, second) -> second))
				.values()
				.stream()
				.filter((pair) -> !pair.endsWith("="))
				.forEach((pair) -> command.add("--" + pair));
			ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true)
				.redirectOutput(this.log.toFile());
			builder.environment()
				.put("CLASSPATH",
						Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
							.filter((entry) -> version.equals("new") || !entry.replace(File.separator, "/")
								.matches(".*/asyncapi-kafka-[^/]+/target/(classes|[^/]+\\.jar)"))
							.collect(Collectors.joining(File.pathSeparator)));
			this.process = builder.start();
		}

		void start() throws IOException {
			toggle("Has started");
		}

		void stop() throws IOException {
			toggle("Has stopped");
		}

		private void toggle(String answer) throws IOException {
			int before = StringUtils.countOccurrencesOf(log(), answer);
			this.process.getOutputStream().write('\n');
			this.process.getOutputStream().flush();
			eventually().failFast("It has ended; see " + this.log, () -> !this.process.isAlive())
				.until(() -> StringUtils.countOccurrencesOf(log(), answer) > before);
		}

		String log() throws IOException {
			return Files.readString(this.log, StandardCharsets.ISO_8859_1);
		}

		@Override
		public void close() {
			this.process.destroyForcibly().onExit().join();
		}

	}

}
