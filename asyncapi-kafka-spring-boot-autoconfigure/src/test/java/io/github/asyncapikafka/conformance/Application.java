package io.github.asyncapikafka.conformance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.util.ClassUtils;
import org.springframework.util.backoff.FixedBackOff;

/**
 * Builds, runs and stops one side of a scenario.
 *
 * @param scenario the scenario
 * @param listener the class of the listener's bean
 * @param batch whether the container factory makes batch listeners
 * @param bound whether the application has the starter
 */
record Application(Twins scenario, Class<?> listener, boolean batch, boolean bound) {

	private static final String DOCUMENT = """
			asyncapi: 3.0.0
			info: { title: Conformance, version: '1' }
			channels:
			  orders: { address: %1$s.orders, bindings: { kafka: { partitions: %2$d } } }
			operations:
			  bill:
			    action: receive
			    channel: { $ref: '#/channels/orders' }
			    bindings:
			      kafka:
			        groupId: %1$s.billing
			        x-error-topics:
			          addressTemplate: '%1$s.${suffix}'
			          retryTopics: 1
			          x-retryDelays: [10ms]
			          retry: { partitions: 1 }
			          dlq: { partitions: 1 }
			""";

	/** Only the starter's own, which makes a context several times cheaper. */
	private static final Class<?>[] STARTER = ImportCandidates.load(AutoConfiguration.class, null)
		.getCandidates()
		.stream()
		.filter((name) -> name.startsWith("io.github.asyncapikafka."))
		.map((name) -> ClassUtils.resolveClassName(name, null))
		.toArray(Class<?>[]::new);

	Side run() {
		Side side = new Side(this.scenario, this.bound);
		WatchedBroker.watch(side);
		try (side.log) {
			side.broker.createTopic(side.name("orders"), this.scenario.partitions);
			this.scenario.before.accept(side);
			side.send(this.scenario.input);
			(this.bound ? withStarter(plain(side), side) : plain(side)).run((context) -> {
				if (context.getStartupFailure() != null) {
					throw context.getStartupFailure();
				}
				this.scenario.script.accept(side);
				stop(side);
			});
			side.telemetry.noteMeters();
			side.note("committed " + side.committed());
			return side;
		}
		catch (Exception | AssertionError ex) {
			throw new AssertionError(
					"The %s side failed after %s".formatted(this.bound ? "bound" : "plain", side.lines("")), ex);
		}
		finally {
			WatchedBroker.forget(side);
		}
	}

	private static void stop(Side side) {
		side.registry().getListenerContainers().forEach(MessageListenerContainer::stop);
		side.await("every consumer to stop",
				() -> side.lines("event ConsumerStopped").size() >= side.lines("event ConsumerStarted").size());
		if (!side.lines("event ConsumerStarted").isEmpty()) {
			side.await("event ConcurrentContainerStopped billing",
					side.lines("event ConsumerStarted billing-0").size());
		}
	}

	private ApplicationContextRunner plain(Side side) {
		return new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(KafkaAutoConfiguration.class))
			.withPropertyValues(side.broker.springProperties())
			.withPropertyValues("side=" + side.prefix, "spring.kafka.consumer.auto-offset-reset=earliest",
					"spring.kafka.consumer.max-poll-records=2", "spring.kafka.consumer.fetch-max-wait=100ms",
					"spring.kafka.consumer.heartbeat-interval=200ms",
					"spring.kafka.properties.enable.metrics.push=false", "spring.kafka.properties.metric.reporters=",
					"spring.kafka.listener.poll-timeout=100ms", "spring.kafka.listener.no-poll-threshold=1000")
			.withPropertyValues(this.scenario.properties.stream()
				.map((pair) -> pair.replace("${side}", side.prefix))
				.toArray(String[]::new))
			.withUserConfiguration(this.scenario.beans.toArray(Class<?>[]::new))
			.withBean(this.listener)
			.withInitializer((context) -> {
				side.context = context;
				context.addApplicationListener(side::onEvent);
				context.getBeanFactory().registerSingleton("side", side);
				context.getBeanFactory().registerSingleton("meters", side.telemetry.meters);
				context.getBeanFactory().registerSingleton("observations", side.telemetry.observations);
				context.getBeanFactory().addBeanPostProcessor(new BeanPostProcessor() {

					@Override
					@SuppressWarnings("unchecked")
					public Object postProcessBeforeInitialization(Object bean, String name) {
						if (name.equals("kafkaListenerContainerFactory")) {
							configure(side, (ConcurrentKafkaListenerContainerFactory<String, String>) bean);
						}
						return bean;
					}

				});
			});
	}

	private void configure(Side side, ConcurrentKafkaListenerContainerFactory<String, String> factory) {
		factory.setBatchListener(this.batch);
		if (!this.bound) {
			// What a bound listener does by itself: it tries twice, and pauses and stops
			// after a call
			if (factory.getContainerProperties().getKafkaAwareTransactionManager() == null) {
				factory.setCommonErrorHandler(new DefaultErrorHandler(
						(record, ex) -> side.keep("given up", NestedExceptionUtils.getMostSpecificCause(ex)),
						new FixedBackOff(0, 1)));
			}
			factory.getContainerProperties().setPauseImmediate(true);
			factory.getContainerProperties().setStopImmediate(true);
		}
		factory.setContainerCustomizer((container) -> this.scenario.container.accept(side, container));
		this.scenario.factory.accept(side, factory);
		AckMode mode = factory.getContainerProperties().getAckMode();
		side.overlapsCommits = this.bound && (mode == AckMode.BATCH || mode == AckMode.MANUAL);
	}

	private ApplicationContextRunner withStarter(ApplicationContextRunner runner, Side side) throws IOException {
		Path document = Files.writeString(Files.createTempFile("asyncapi", ".yml"),
				DOCUMENT.formatted(side.prefix, this.scenario.partitions));
		document.toFile().deleteOnExit();
		return runner.withConfiguration(AutoConfigurations.of(STARTER))
			.withPropertyValues("asyncapi.kafka.locations=" + document.toUri());
	}

}
