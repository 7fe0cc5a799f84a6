package io.github.asyncapikafka.faults;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.apache.kafka.common.serialization.ByteArrayDeserializer;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * One instance of {@link BillingApplication}, in a JVM of its own.
 */
final class ApplicationProcess implements AutoCloseable {

	static final Duration MAX_POLL_INTERVAL = Duration.ofSeconds(6);

	private static final Pattern REMOVALS = Pattern.compile("(?<=Compaction has removed )\\d+|\\d+(?= never run)");

	/** The beginning of its consumers' client ids. */
	final String name;

	private final List<String> command = new ArrayList<>();

	private final Path log;

	private String classPath = System.getProperty("java.class.path");

	private Process process;

	private boolean meantToRun;

	ApplicationProcess(String name, String servers, Orders orders, List<String> arguments) {
		this.name = name;
		this.log = orders.directory().resolve(name + ".log");
		this.command.addAll(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xmx256m",
				"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", BillingApplication.class.getName()));
		this.command.addAll(arguments);
		this.command.addAll(List.of("--directory=" + orders.directory(), "--topic=" + orders.topic(),
				"--invoices=" + orders.invoices(), "--instance=" + name,
				"--asyncapi.kafka.locations=classpath:documents/faults.yml",
				"--asyncapi.kafka.parameters.run=" + orders.topic().replace(".orders", ""),
				"--asyncapi.kafka.operations.bill.group-id=" + orders.group(),
				"--spring.kafka.bootstrap-servers=" + servers, "--spring.kafka.consumer.client-id=" + name,
				"--spring.kafka.consumer.group-id=" + orders.group(),
				"--spring.kafka.consumer.auto-offset-reset=earliest",
				"--spring.kafka.consumer.key-deserializer=" + ByteArrayDeserializer.class.getName(),
				"--spring.kafka.consumer.value-deserializer=" + BillingApplication.OrderDeserializer.class.getName(),
				// Only so that the groups give up on a member sooner
				"--spring.kafka.consumer.properties.max.poll.interval.ms=" + MAX_POLL_INTERVAL.toMillis(),
				"--spring.kafka.consumer.properties.session.timeout.ms=4000",
				"--spring.kafka.consumer.properties.heartbeat.interval.ms=300"));
	}

	/** Has it run another version of the starter from its next start. */
	void replaceStarter(String classes) {
		this.classPath = Stream.of(this.classPath.split(File.pathSeparator))
			.filter((entry) -> !entry.replace(File.separator, "/")
				.matches(".*/asyncapi-kafka-[^/]+/target/(classes|[^/]+\\.jar)"))
			.collect(Collectors.joining(File.pathSeparator, classes + File.pathSeparator, ""));
	}

	void start(String... arguments) throws IOException {
		ProcessBuilder builder = new ProcessBuilder(Stream.concat(this.command.stream(), Stream.of(arguments)).toList())
			.redirectErrorStream(true)
			.redirectOutput(ProcessBuilder.Redirect.appendTo(this.log.toFile()));
		builder.environment().put("CLASSPATH", this.classPath);
		this.process = builder.start();
		this.meantToRun = true;
	}

	/** Sends SIGTERM, and waits for the application to end by itself. */
	void stop() {
		this.meantToRun = false;
		this.process.toHandle().destroy();
		assertThat(this.process.onExit()).as("the shutdown; see %s", this.log.toAbsolutePath())
			.succeedsWithin(Duration.ofMinutes(1));
	}

	/** Sends SIGKILL. */
	void kill() {
		this.meantToRun = false;
		this.process.destroyForcibly().onExit().join();
	}

	void freeze() throws Exception {
		signal("STOP");
	}

	void thaw() throws Exception {
		signal("CONT");
	}

	private void signal(String name) throws Exception {
		assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + this.process.pid()).start().waitFor())
			.isZero();
	}

	String log() throws IOException {
		return Files.readString(this.log, StandardCharsets.ISO_8859_1);
	}

	/** How many records its log says were removed and never run. */
	long reportedRemovals() throws IOException {
		return REMOVALS.matcher(log()).results().mapToLong((count) -> Long.parseLong(count.group())).sum();
	}

	void assertAlive() {
		if (this.meantToRun) {
			assertThat(this.process.isAlive()).as("the application runs; see %s", this.log.toAbsolutePath()).isTrue();
		}
	}

	@Override
	public void close() {
		if (this.process != null) {
			kill();
		}
	}

}
