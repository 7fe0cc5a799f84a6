package io.github.asyncapikafka.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.common.TopicPartition;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.AfterRollbackProcessor;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultAfterRollbackProcessor;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationSupport;
import org.springframework.kafka.support.serializer.JacksonJsonDeserializer;
import org.springframework.kafka.support.serializer.JacksonJsonSerializer;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.backoff.FixedBackOff;

import static org.awaitility.Awaitility.await;

/**
 * A contender as a Spring Boot application, with one listener for each topic.
 *
 * @param run makes its groups and error topics its own
 * @param retries how many retry topics each listener has
 * @param delay the first delay in milliseconds
 * @param multiplier how much longer each next delay is
 */
record Service(Contender contender, String run, List<String> topics, int retries, long delay, int multiplier) {

	static Service of(Contender contender, String topic, int retries, long delay, int multiplier) {
		return new Service(contender, TestBroker.uniqueName("run"), List.of(topic), retries, delay, multiplier);
	}

	List<String> errorTopics() {
		List<String> names = new ArrayList<>();
		for (String topic : this.topics) {
			IntStream.range(0, this.retries).forEach((i) -> names.add(topic + "." + this.run + ".retry-" + i));
			names.add(topic + "." + this.run + ".dlq");
		}
		return names;
	}

	String dlq() {
		return errorTopics().get(this.retries);
	}

	long delay(int retry) {
		return this.delay * (long) Math.pow(this.multiplier, retry);
	}

	/** The application without its listeners. */
	SpringApplicationBuilder builder(String servers) throws IOException {
		return new SpringApplicationBuilder(Application.class).web(WebApplicationType.NONE)
			.registerShutdownHook(false)
			.properties("spring.main.banner-mode=off", "logging.config=classpath:benchmark/logback.xml",
					"spring.kafka.bootstrap-servers=" + servers, "spring.kafka.consumer.auto-offset-reset=earliest",
					"asyncapi.kafka.enabled=" + this.contender.usesTheStarter(),
					"asyncapi.kafka.locations=" + document().toUri(), "run=" + this.run,
					"attempts=" + (this.retries + 1), "delay=" + this.delay, "multiplier=" + this.multiplier);
	}

	ConfigurableApplicationContext start(String servers, Workload workload, Listeners.Style style, String... settings)
			throws IOException {
		SpringApplicationBuilder builder = builder(servers).properties(settings)
			.initializers((GenericApplicationContext context) -> this.topics.forEach((topic) -> {
				Object listener = Listeners.create(this.contender, style,
						new Listeners.Base(topic, group(topic), workload, context));
				context.registerBean(topic, Object.class, () -> listener);
			}));
		if (style == Listeners.Style.JSON) {
			builder.properties("spring.kafka.consumer.value-deserializer=" + JacksonJsonDeserializer.class.getName(),
					"spring.kafka.producer.value-serializer=" + JacksonJsonSerializer.class.getName(),
					"spring.kafka.consumer.properties.spring.json.value.default.type="
							+ Payloads.Order.class.getName());
		}
		if (style == Listeners.Style.MANUAL) {
			builder.properties("spring.kafka.listener.ack-mode=manual");
		}
		if (style.isBatch()) {
			builder.properties("spring.kafka.listener.type=batch");
		}
		if (style.isTransactional()) {
			builder.properties("spring.kafka.producer.transaction-id-prefix=" + this.run + "-");
		}
		if (this.contender == Contender.RECOVERER || this.contender == Contender.BLOCKING) {
			builder.initializers((GenericApplicationContext context) -> addHandler(context, style));
		}
		if (this.contender == Contender.TUNED) {
			builder.sources(Tuning.class).properties("spring.kafka.producer.properties.linger.ms=0");
		}
		return builder.run();
	}

	private void addHandler(GenericApplicationContext context, Listeners.Style style) {
		Supplier<KafkaTemplate<?, ?>> template = () -> context.getBean(KafkaTemplate.class);
		Supplier<DeadLetterPublishingRecoverer> recoverer = () -> new DeadLetterPublishingRecoverer(template.get(),
				(record, ex) -> new TopicPartition(dlq(), record.partition()));
		FixedBackOff backOff = (this.contender == Contender.BLOCKING)
				? new FixedBackOff(this.delay, FixedBackOff.UNLIMITED_ATTEMPTS) : new FixedBackOff(0, 0);
		if (style.isTransactional()) {
			context.registerBean(AfterRollbackProcessor.class,
					() -> new DefaultAfterRollbackProcessor<>(recoverer.get(), backOff, template.get(), true));
		}
		else {
			context.registerBean(CommonErrorHandler.class, () -> new DefaultErrorHandler(recoverer.get(), backOff));
		}
	}

	static void awaitAssignment(ApplicationContext context) {
		await().atMost(Duration.ofMinutes(2))
			.until(() -> context.getBean(KafkaListenerEndpointRegistry.class)
				.getListenerContainers()
				.stream()
				.noneMatch((container) -> container.getAssignedPartitions().isEmpty()));
	}

	String group(String topic) {
		return topic + "." + this.run;
	}

	Path document() throws IOException {
		StringBuilder text = new StringBuilder(
				"asyncapi: 3.0.0\ninfo: { title: Benchmark, version: '1' }\nchannels:\n");
		this.topics.forEach((topic) -> text.append("  %s: { address: %s }\n".formatted(topic, topic)));
		text.append("operations:\n");
		String retries = (this.retries == 0) ? "" : ", retryTopics: %d, x-retryDelays: %s".formatted(this.retries,
				IntStream.range(0, this.retries).mapToObj((i) -> delay(i) + "ms").toList());
		this.topics.forEach((topic) -> text.append("""
				  %s:
				    action: receive
				    channel: { $ref: '#/channels/%s' }
				    bindings: { kafka: { groupId: %s, x-error-topics: { addressTemplate: '${groupId}.${suffix}'%s } } }
				""".formatted(topic, topic, group(topic), retries)));
		Path file = Files.createTempFile("benchmark", ".yml");
		file.toFile().deleteOnExit();
		return Files.writeString(file, text);
	}

	@Configuration(proxyBeanMethods = false)
	@EnableAutoConfiguration
	static class Application {

	}

	@Configuration(proxyBeanMethods = false)
	@Import(ThreadPoolTaskScheduler.class)
	static class Tuning extends RetryTopicConfigurationSupport {

		@Override
		protected void configureCustomizers(CustomizersConfigurer customizers) {
			customizers.customizeErrorHandler((handler) -> handler.setSeekAfterError(false))
				.customizeDeadLetterPublishingRecoverer((recoverer) -> recoverer.setVerifyPartition(false));
		}

	}

}
