package io.github.asyncapikafka.faults;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs {@link BillingApplication} in a JVM of its own.
 */
final class ApplicationProcess implements AutoCloseable {

	private final List<String> command = new ArrayList<>();

	private final Path journal;

	private final Path log;

	private Process process;

	ApplicationProcess(TestBroker broker, Orders orders, String... arguments) throws IOException {
		Path directory = Files.createDirectories(Path.of("target", "faults", orders.topic()));
		this.journal = Files.createFile(directory.resolve("journal.txt"));
		this.log = directory.resolve("application.log");
		this.command.addAll(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xmx256m",
				"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", BillingApplication.class.getName(),
				"--journal=" + this.journal, "--topic=" + orders.topic(),
				"--asyncapi.kafka.locations=classpath:documents/faults.yml",
				"--asyncapi.kafka.parameters.run=" + orders.topic().replace(".orders", ""),
				"--asyncapi.kafka.operations.bill.group-id=" + orders.group(),
				"--spring.kafka.bootstrap-servers=" + broker.bootstrapServers(),
				"--spring.kafka.consumer.group-id=" + orders.group(),
				"--spring.kafka.consumer.auto-offset-reset=earliest",
				"--spring.kafka.consumer.key-deserializer=" + ByteArrayDeserializer.class.getName(),
				"--spring.kafka.consumer.value-deserializer=" + BillingApplication.OrderDeserializer.class.getName(),
				// Only so that the groups get over a killed member sooner
				"--spring.kafka.consumer.properties.session.timeout.ms=4000",
				"--spring.kafka.consumer.properties.heartbeat.interval.ms=300"));
		this.command.addAll(List.of(arguments));
		start();
	}

	void start() throws IOException {
		ProcessBuilder builder = new ProcessBuilder(this.command).redirectErrorStream(true)
			.redirectOutput(ProcessBuilder.Redirect.appendTo(this.log.toFile()));
		builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
		this.process = builder.start();
	}

	/** Sends SIGKILL. */
	void kill() {
		this.process.destroyForcibly().onExit().join();
	}

	void assertAlive() {
		assertThat(this.process.isAlive()).as("the application runs; see %s", this.log.toAbsolutePath()).isTrue();
	}

	long journalSize() {
		return this.journal.toFile().length();
	}

	List<String> journal() throws IOException {
		return Files.readAllLines(this.journal);
	}

	long failedForwards() throws IOException {
		return Files.readAllLines(this.log, StandardCharsets.ISO_8859_1)
			.stream()
			.filter((line) -> line.contains("is failing"))
			.count();
	}

	@Override
	public void close() {
		kill();
	}

}
