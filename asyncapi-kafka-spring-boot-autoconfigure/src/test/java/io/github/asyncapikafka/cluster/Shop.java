package io.github.asyncapikafka.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;

import io.github.asyncapikafka.testing.TestBroker;
import io.github.asyncapikafka.topology.Topology;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.util.ClassUtils;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * An application with one receive operation, {@code bill}, under names that no other test
 * uses.
 */
public final class Shop {

	public static final String OWNED_CHAIN = "retryTopics: 1, x-retryDelays: [100ms], retry: {partitions: 1}, dlq: {partitions: 1}";

	public static final String EXTERNAL_CHAIN = "retryTopics: 1, x-retryDelays: [100ms]";

	public final String orders = TestBroker.uniqueName("orders");

	public final String group = TestBroker.uniqueName("billing");

	public final String retry = errorTopic("retry-0");

	public final String dlq = errorTopic("dlq");

	private String channel = "";

	private @Nullable String errorTopics;

	private String action = "receive";

	public String errorTopic(String suffix) {
		return this.group + "." + this.orders + "." + suffix;
	}

	/** Set the content of the channel's Kafka binding. */
	public Shop channel(String binding) {
		this.channel = binding;
		return this;
	}

	/** Set the content of the operation's error topics, apart from the template. */
	public Shop errorTopics(String settings) {
		this.errorTopics = settings;
		return this;
	}

	public Shop sending() {
		this.action = "send";
		return this;
	}

	public String[] properties() {
		String errors = (this.errorTopics == null) ? ""
				: ", x-error-topics: {addressTemplate: '${groupId}.${channel.address}.${suffix}', " + this.errorTopics
						+ "}";
		String document = """
				asyncapi: 3.0.0
				info: {title: Shop, version: 1.0.0}
				channels:
				  orders: {address: %s, bindings: {kafka: {%s}}}
				  unused: {address: %s.unused, bindings: {kafka: {}}}
				operations:
				  bill:
				    action: %s
				    channel: {$ref: '#/channels/orders'}
				    bindings: {kafka: {groupId: %s, x-principal: 'User:shop'%s}}
				""".formatted(this.orders, this.channel, this.orders, this.action, this.group, errors);
		return new String[] { location(document), "orders=" + this.orders, "group=" + this.group, "dlq=" + this.dlq,
				"spring.kafka.consumer.auto-offset-reset=earliest" };
	}

	public ApplicationContextRunner on(TestBroker broker) {
		return on(broker.springProperties());
	}

	public ApplicationContextRunner on(String... connection) {
		return runner().withPropertyValues(properties()).withPropertyValues(connection);
	}

	/** As {@link #on}, with a monitor that does not keep a test waiting. */
	public ApplicationContextRunner watchedOn(String... connection) {
		return on(connection).withUserConfiguration(QuickMonitor.class);
	}

	public static ApplicationContextRunner runner() {
		Class<?>[] starter = ImportCandidates.load(AutoConfiguration.class, null)
			.getCandidates()
			.stream()
			.filter((name) -> name.startsWith("io.github.asyncapikafka."))
			.map((name) -> ClassUtils.resolveClassName(name, null))
			.toArray(Class<?>[]::new);
		return new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(starter))
			.withConfiguration(AutoConfigurations.of(KafkaAutoConfiguration.class, SslAutoConfiguration.class));
	}

	/** Save a document, and return the property that names it. */
	public static String location(String document) {
		try {
			Path file = Files.createTempFile("asyncapi", ".yml");
			file.toFile().deleteOnExit();
			return "asyncapi.kafka.locations=" + Files.writeString(file, document).toUri();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	/** Start, and return the refusal that is expected. */
	public static <T extends StartupCheckException> T refusal(ApplicationContextRunner runner, Class<T> type) {
		AtomicReference<Throwable> failure = new AtomicReference<>();
		runner.run((context) -> failure.set(context.getStartupFailure()));
		Throwable cause = failure.get();
		while (cause != null && !(cause instanceof StartupCheckException)) {
			cause = cause.getCause();
		}
		assertThat(cause).as("the refusal in %s", failure.get()).isInstanceOf(type);
		return type.cast(cause);
	}

	/** The listener of {@code bill}. */
	public static class Billing {

		public final List<String> received = new CopyOnWriteArrayList<>();

		@KafkaListener(topics = "${orders}", groupId = "${group}")
		void bill(String order) {
			this.received.add(order);
			if (order.equals("bad")) {
				throw new IllegalStateException("Cannot bill");
			}
			if (order.equals("fatal")) {
				throw new OutOfMemoryError("Simulated");
			}
		}

	}

	static class QuickMonitor {

		@Bean
		ClusterMonitor quickMonitor(Topology topology, ClusterAdmin admin, KafkaProperties kafka) {
			return new ClusterMonitor(topology, admin, kafka.getAdmin().isAutoCreate(), Duration.ofMillis(150));
		}

	}

}
