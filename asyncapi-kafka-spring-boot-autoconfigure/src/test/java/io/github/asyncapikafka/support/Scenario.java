package io.github.asyncapikafka.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;

import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * One application under test, with a document and topics of its own. Its listeners read
 * {@code ${p}.orders} and the like, in groups such as {@code ${p}.billing}, and report to
 * {@link Calls}.
 */
public final class Scenario implements AutoCloseable {

	public final String prefix = TestBroker.uniqueName("s");

	public final Calls calls = new Calls();

	public final TestBroker broker;

	private final Map<String, String> channels = new LinkedHashMap<>();

	private final Map<String, String> operations = new LinkedHashMap<>();

	private final List<String> properties = new ArrayList<>();

	private final List<ConfigurableApplicationContext> contexts = new ArrayList<>();

	private Scripted.Script script = (record) -> {
	};

	private String errorTopicSettings = "{ partitions: 1 }";

	public Scenario() {
		this(TestBroker.shared());
	}

	public Scenario(TestBroker broker) {
		this.broker = broker;
		with(broker.springProperties());
		with("p=" + this.prefix, "spring.kafka.consumer.auto-offset-reset=earliest", "spring.main.banner-mode=off",
				"spring.kafka.consumer.properties.heartbeat.interval.ms=200");
	}

	/** Sets the {@code retry} and {@code dlq} blocks of the operations that follow. */
	public Scenario errorTopics(String settings) {
		this.errorTopicSettings = settings;
		return this;
	}

	public Scenario channel(String name, String kafkaBinding) {
		this.channels.put(name,
				"  %s: { address: %s, bindings: { kafka: %s } }\n".formatted(name, name(name), kafkaBinding));
		return this;
	}

	public Scenario channel(String name, String kafkaBinding, String messages) {
		this.channels.put(name, "  %s: { address: %s, bindings: { kafka: %s }, messages: %s }\n".formatted(name,
				name(name), kafkaBinding, messages));
		return this;
	}

	/** Adds the operation "bill", in which the group "billing" reads "orders". */
	public Scenario billing(String... delays) {
		return operation("bill", "orders", "billing", delays);
	}

	public Scenario operation(String id, String channel, String group, String... delays) {
		String retries = (delays.length == 0) ? "" : "retryTopics: %d, x-retryDelays: [%s], retry: %s, "
			.formatted(delays.length, String.join(", ", delays), this.errorTopicSettings);
		return receive(id, channel, group, "x-error-topics: { addressTemplate: '%s.%s.${suffix}', %sdlq: %s }"
			.formatted(this.prefix, id, retries, this.errorTopicSettings));
	}

	public Scenario receive(String id, String channel, String group, String errorTopics) {
		if (!this.channels.containsKey(channel)) {
			channel(channel, "{ partitions: 1 }");
		}
		this.operations.put(id,
				"  %s: { action: receive, channel: { $ref: '#/channels/%s' }, bindings: { kafka: { %s%s } } }\n"
					.formatted(id, channel, (group != null) ? "groupId: " + name(group) + ", " : "", errorTopics));
		return this;
	}

	public Scenario sending(String id, String channel, String kafkaKeys) {
		receive(id, channel, null, kafkaKeys);
		this.operations.compute(id, (key, text) -> text.replace("action: receive", "action: send"));
		return this;
	}

	public Scenario with(String... properties) {
		this.properties.addAll(List.of(properties));
		return this;
	}

	/** Sets the script that a listener of the test's own can have injected. */
	public Scenario script(Scripted.Script script) {
		this.script = script;
		return this;
	}

	/** Waits until a group has settled, with partitions for each member. */
	public void awaitMembers(String group, int count) {
		eventually().ignoreExceptions()
			.until(() -> this.broker.admin().describeConsumerGroups(List.of(name(group))).all().get().get(name(group)),
					(found) -> found.groupState() == GroupState.STABLE && found.members().size() == count
							&& found.members()
								.stream()
								.noneMatch((member) -> member.assignment().topicPartitions().isEmpty()));
	}

	public Scenario groupProtocol(String protocol) {
		// The consumer protocol refuses a heartbeat interval from the client
		return protocol.equals("classic") ? this : with("spring.kafka.consumer.properties.group.protocol=" + protocol,
				"spring.kafka.consumer.properties.heartbeat.interval.ms=");
	}

	public ConfigurableApplicationContext start(Class<?>... sources) {
		Map<String, Object> settings = new HashMap<>();
		this.properties.forEach((pair) -> settings.put(pair.split("=", 2)[0], pair.split("=", 2)[1]));
		settings.values().removeIf(""::equals);
		settings.put("asyncapi.kafka.locations", writeDocument().toUri().toString());
		ConfigurableApplicationContext context = new SpringApplicationBuilder(Application.class).sources(sources)
			.web(WebApplicationType.NONE)
			.registerShutdownHook(false)
			.logStartupInfo(false)
			.properties(settings)
			.initializers((created) -> {
				created.getBeanFactory().registerSingleton("calls", this.calls);
				created.getBeanFactory().registerSingleton("script", this.script);
			})
			.run();
		this.contexts.add(context);
		return context;
	}

	/** Returns the settings of an instance that is to run in another JVM. */
	public List<String> properties() {
		return Stream.concat(this.properties.stream(), Stream.of("asyncapi.kafka.locations=" + writeDocument().toUri()))
			.toList();
	}

	private Path writeDocument() {
		try {
			Path file = Files.createTempFile("asyncapi", ".yml");
			file.toFile().deleteOnExit();
			return Files.writeString(file,
					"asyncapi: 3.0.0\ninfo: { title: Test, version: '1' }\nchannels:\n"
							+ String.join("", this.channels.values()) + "operations:\n"
							+ String.join("", this.operations.values()));
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	public String name(String shortName) {
		return this.prefix + "." + shortName;
	}

	public void send(String topic, String... values) {
		Stream.of(values).forEach((value) -> this.broker.send(name(topic), bytes(value), bytes(value)));
	}

	/**
	 * Send many records, each its own key, without waiting for one at a time.
	 */
	public void sendAll(String topic, int count, IntFunction<String> value) {
		IntStream.range(0, count)
			.mapToObj(value)
			.forEach(
					(each) -> this.broker.producer().send(new ProducerRecord<>(name(topic), bytes(each), bytes(each))));
		this.broker.producer().flush();
	}

	public void sendTo(String topic, int partition, String key, String value) {
		this.broker.producer()
			.send(new ProducerRecord<>(name(topic), partition, (key != null) ? bytes(key) : null, bytes(value)));
	}

	public <T> T bean(Class<T> type) {
		return this.contexts.get(this.contexts.size() - 1).getBean(type);
	}

	public MessageListenerContainer container(String id) {
		return bean(KafkaListenerEndpointRegistry.class).getListenerContainer(id);
	}

	public void awaitProblem(String... parts) {
		eventually()
			.untilAsserted(() -> assertThat(problems()).anySatisfy((problem) -> assertThat(problem).contains(parts)));
	}

	/**
	 * Start an application whose listener {@code billing} runs a script on each record.
	 */
	public ConfigurableApplicationContext start(Scripted.Script script, Class<?>... sources) {
		this.script = script;
		return start(Stream.concat(Stream.of(Scripted.class), Stream.of(sources)).toArray(Class<?>[]::new));
	}

	public List<ConsumerRecord<byte[], byte[]>> awaitRecords(String topic, int count) {
		return eventually().until(() -> this.broker.records(name(topic)), (records) -> records.size() >= count);
	}

	public List<String> awaitValues(String topic, int count) {
		return awaitRecords(topic, count).stream().map((record) -> text(record.value())).toList();
	}

	public List<String> values(String topic) {
		return awaitValues(topic, 0);
	}

	public long committed(String group) {
		return this.broker.committed(name(group)).values().stream().mapToLong(Long::longValue).sum();
	}

	public void awaitCommitted(String group, long total) {
		eventually().untilAsserted(() -> assertThat(committed(group)).isEqualTo(total));
	}

	public List<String> problems() {
		return this.contexts.get(this.contexts.size() - 1).getBean(ListenerBindings.class).problems();
	}

	@Override
	public void close() {
		this.contexts.forEach(ConfigurableApplicationContext::close);
	}

	public static org.awaitility.core.ConditionFactory eventually() {
		return await().atMost(Duration.ofSeconds(60)).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(100));
	}

	public static byte[] bytes(String text) {
		return text.getBytes(StandardCharsets.UTF_8);
	}

	public static String text(byte[] bytes) {
		return (bytes != null) ? new String(bytes, StandardCharsets.UTF_8) : null;
	}

	@Configuration(proxyBeanMethods = false)
	@EnableAutoConfiguration
	static class Application {

	}

}
