package io.github.asyncapikafka.retry;

import java.lang.reflect.Field;

import org.jspecify.annotations.Nullable;

import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistrar;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/**
 * Two settings of the application that Spring Kafka has setters but no getters for.
 * Ignoring either would change how records are read.
 */
public final class HiddenSettings implements RuntimeHintsRegistrar {

	private static final Field CONFIGURE_DESERIALIZERS = field(DefaultKafkaConsumerFactory.class,
			"configureDeserializers");

	private static final Field DEFAULT_FACTORY = field(KafkaListenerEndpointRegistrar.class, "containerFactory");

	static boolean configuresDeserializers(ConsumerFactory<?, ?> factory) {
		return !(factory instanceof DefaultKafkaConsumerFactory)
				|| Boolean.TRUE.equals(ReflectionUtils.getField(CONFIGURE_DESERIALIZERS, factory));
	}

	static @Nullable KafkaListenerContainerFactory<?> defaultFactory(KafkaListenerEndpointRegistrar registrar) {
		return (KafkaListenerContainerFactory<?>) ReflectionUtils.getField(DEFAULT_FACTORY, registrar);
	}

	private static Field field(Class<?> type, String name) {
		Field field = ReflectionUtils.findField(type, name);
		Assert.state(field != null, () -> "This version of Spring Kafka is not supported: " + type.getName()
				+ " has no field '" + name + "'. Upgrade asyncapi-kafka-spring-boot-starter.");
		ReflectionUtils.makeAccessible(field);
		return field;
	}

	@Override
	public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
		hints.reflection().registerField(CONFIGURE_DESERIALIZERS).registerField(DEFAULT_FACTORY);
	}

}
