package io.github.asyncapikafka.autoconfigure;

import java.io.File;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.testing.TestDocuments;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import static org.assertj.core.api.Assertions.assertThat;

class PlanCommandTests {

	private final Path directory;

	private final TestDocuments files;

	PlanCommandTests(@TempDir Path directory) {
		this.directory = directory;
		this.files = new TestDocuments(directory);
	}

	@Test
	void resourcesAloneGiveThePlanOfAProfile() throws Exception {
		this.files.write("resources/asyncapi.yml",
				TestDocuments.failing("dlq: {}").replace("shop.orders", "'${app.topic}'"));
		this.files.write("resources/application.properties",
				"asyncapi.kafka.operations.bill.non-retryable=shop.NotCompiled");
		this.files.write("resources/application-prod.properties", "app.topic=prod.orders");
		assertThat(run("--spring.profiles.active=prod")).isZero();
		assertThat(this.directory.resolve("out")).content()
			.startsWith("Topics: 2 owned, 1 external")
			.contains("billing.prod.orders.dlq");
		assertThat(this.directory.resolve("err")).isEmptyFile();
	}

	@Test
	void aFaultyDocumentFailsTheBuild() throws Exception {
		this.files.write("api.yml", TestDocuments.receiving("x-error-topic: {}"));
		assertThat(run("--asyncapi.kafka.locations=file:api.yml")).isOne();
		assertThat(this.directory.resolve("err")).content().contains("api.yml:9:", "Did you mean 'x-error-topics'?");
		assertThat(this.directory.resolve("out")).isEmptyFile();
	}

	@Test
	void anEmptyFormatIsNoSuccess() throws Exception {
		assertThat(run("--asyncapi.kafka.plan.format=")).isOne();
		assertThat(this.directory.resolve("err")).content().contains("Name a format");
	}

	private int run(String argument) throws Exception {
		// As for a user: no test class, and no Avro unless it is asked for.
		String libraries = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
			.filter((entry) -> !entry.matches(".*(test-classes|avro-[\\d.]+jar)"))
			.collect(Collectors.joining(File.pathSeparator));
		return new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
				"-XX:TieredStopAtLevel=1", "-cp", "resources" + File.pathSeparator + libraries,
				PlanCommand.class.getName(), argument)
			.directory(this.directory.toFile())
			.redirectOutput(this.directory.resolve("out").toFile())
			.redirectError(this.directory.resolve("err").toFile())
			.start()
			.waitFor();
	}

}
