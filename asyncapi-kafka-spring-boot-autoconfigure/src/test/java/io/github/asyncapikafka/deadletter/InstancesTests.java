package io.github.asyncapikafka.deadletter;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * One action at a time, among instances in JVMs of their own. Each case has an operation
 * to itself, so that those which wait for a silent instance can wait together.
 */
@NeedsBroker
class InstancesTests {

	private static final int LETTERS = 600;

	@AutoClose
	private final Scenario scenario = new Scenario();

	private final List<Instance> instances = new ArrayList<>();

	@TempDir(cleanup = CleanupMode.ON_SUCCESS)
	private Path directory;

	private List<String> settings;

	@BeforeEach
	void bury() {
		List<String> operations = List.of("raced", "killed", "frozen", "committed");
		operations.forEach((id) -> this.scenario.operation(id, id, "billing"));
		this.settings = this.scenario.properties();
		for (String id : operations) {
			this.scenario.broker.createTopics(this.scenario.name(id), this.scenario.name(id + ".dlq"),
					this.scenario.name(id + ".out"));
			this.scenario.sendAll(id + ".dlq", LETTERS, (i) -> this.scenario.name(id + "." + i));
		}
	}

	@AfterEach
	void kill() {
		this.instances.forEach(Instance::close);
	}

	@Test
	@Timeout(300)
	void noLetterIsLostOrRunsAfterItsDiscardAndOnlyACrashRepeatsAny() throws Exception {
		Instance survivor = start("survivor");
		Instance frozen = start("frozen");
		Instance killed = start("killed");
		Instance committing = start("committing",
				"spring.kafka.producer.transaction-id-prefix=" + this.scenario.name("tx"),
				"spring.kafka.producer.properties.transaction.timeout.ms=5000");
		for (Instance instance : this.instances) {
			assertThat(instance.ask("pending raced")).isEqualTo("" + LETTERS);
		}
		beginReplay(killed, "killed");
		killed.close();
		beginReplay(committing, "committed");
		committing.close();
		beginReplay(frozen, "frozen");
		frozen.signal("STOP");
		assertThat(survivor.ask("discard frozen")).isEqualTo("CONFLICT");

		race(survivor, start("rival"));

		assertThat(survivor.ask("await killed")).isEqualTo("FAILED");
		finishReplay(survivor, "killed");
		assertThat(Set.copyOf(calls("killed"))).hasSize(LETTERS);
		assertThat(calls("killed")).as("all but the last before the crash are saved")
			.hasSizeLessThan(LETTERS + calls("killed", "killed").size());

		assertThat(survivor.ask("await committed")).isEqualTo("FAILED");
		finishReplay(survivor, "committed");
		List<String> results = new ArrayList<>(committedOutput());
		results.addAll(calls("survivor", "committed"));
		assertThat(results).hasSize(LETTERS).doesNotHaveDuplicates();

		assertThat(survivor.ask("await frozen")).isEqualTo("FAILED");
		eventually().until(() -> survivor.ask("discard frozen").equals("DONE"));
		int before = calls("frozen").size();
		frozen.signal("CONT");
		assertThat(frozen.ask("replay frozen")).isIn("RUNNING", "DONE");
		assertThat(frozen.ask("await frozen")).isEqualTo("DONE");
		eventually()
			.until(() -> Files.readString(this.directory.resolve("frozen.log")).contains("died, froze or lost"));
		assertThat(calls("frozen")).as("only a call that was under way may end")
			.hasSizeBetween(before, before + 1)
			.doesNotHaveDuplicates();
	}

	private void race(Instance first, Instance second) throws Exception {
		second.ask("pending raced");
		first.tell("replay raced");
		second.tell("replay raced");
		List<String> answers = List.of(first.answer(), second.answer());
		assertThat(answers).containsExactlyInAnyOrder("RUNNING", "CONFLICT");
		Instance refused = answers.get(0).equals("CONFLICT") ? first : second;
		assertThat(refused.ask("discard raced")).isEqualTo("CONFLICT");
		eventually().until(() -> !calls("raced").isEmpty());
		assertThat(refused.ask("stop raced")).isEqualTo("STOPPED");
		assertThat(refused.ask("pending raced")).isEqualTo("" + (LETTERS - calls("raced").size()));
		finishReplay(refused, "raced");
		assertThat(calls("raced")).hasSize(LETTERS).doesNotHaveDuplicates();
	}

	private void beginReplay(Instance instance, String operation) throws IOException {
		assertThat(instance.ask("replay " + operation)).isEqualTo("RUNNING");
		eventually().until(() -> Integer.parseInt(instance.ask("pending " + operation)) < LETTERS - 20);
	}

	private void finishReplay(Instance instance, String operation) throws IOException {
		eventually().until(() -> instance.ask("replay " + operation).equals("RUNNING"));
		assertThat(instance.ask("await " + operation)).isEqualTo("DONE");
		assertThat(instance.ask("pending " + operation)).isEqualTo("0");
	}

	private List<String> committedOutput() {
		Map<String, Object> properties = this.scenario.broker.clientProperties();
		properties.put("isolation.level", "read_committed");
		TopicPartition partition = new TopicPartition(this.scenario.name("committed.out"), 0);
		List<String> values = new ArrayList<>();
		try (Consumer<String, String> consumer = new KafkaConsumer<>(properties, new StringDeserializer(),
				new StringDeserializer())) {
			consumer.assign(List.of(partition));
			consumer.seek(partition, 0);
			long end = consumer.endOffsets(List.of(partition)).get(partition);
			while (consumer.position(partition) < end) {
				consumer.poll(Duration.ofMillis(100)).forEach((record) -> values.add(record.value()));
			}
		}
		assertThat(values).isNotEmpty();
		return values;
	}

	private List<String> calls(String operation) throws IOException {
		List<String> calls = new ArrayList<>();
		for (String instance : List.of("survivor", "rival", "killed", "frozen")) {
			calls.addAll(calls(instance, operation));
		}
		return calls;
	}

	private List<String> calls(String instance, String operation) throws IOException {
		Path file = this.directory.resolve(instance + ".calls");
		return Files.exists(file) ? Files.readAllLines(file)
			.stream()
			.filter((call) -> call.startsWith(this.scenario.name(operation)))
			.toList() : List.of();
	}

	private Instance start(String name, String... more) throws IOException {
		Instance instance = new Instance(this.directory, name,
				Stream.concat(this.settings.stream(), Stream.of(more)).toList());
		this.instances.add(instance);
		return instance;
	}

}
