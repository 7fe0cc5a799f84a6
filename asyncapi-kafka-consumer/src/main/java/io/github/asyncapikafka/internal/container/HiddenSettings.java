package io.github.asyncapikafka.internal.container;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.kafka.config.AbstractKafkaListenerContainerFactory;
import org.springframework.kafka.config.AbstractKafkaListenerEndpoint;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.config.KafkaListenerEndpointRegistrar;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.TopicPartitionOffset;
import org.springframework.kafka.support.converter.BatchMessageConverter;
import org.springframework.kafka.support.converter.MessageConverter;
import org.springframework.util.Assert;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/**
 * What the starter needs of Spring Kafka and is not public there: settings that have no
 * getter, and the steps in which a container factory sets a container up.
 */
public final class HiddenSettings implements RuntimeHintsRegistrar {

	private static final Class<?> FACTORY = AbstractKafkaListenerContainerFactory.class;

	private static final Field CONFIGURE_DESERIALIZERS = field(DefaultKafkaConsumerFactory.class,
			"configureDeserializers");

	private static final Field CONSUMER_FACTORY = field(AbstractMessageListenerContainer.class, "consumerFactory");

	private static final Field DEFAULT_FACTORY = field(KafkaListenerEndpointRegistrar.class, "containerFactory");

	private static final Field RECORD_CONVERTER = field(FACTORY, "recordMessageConverter");

	private static final Field BATCH_CONVERTER = field(FACTORY, "batchMessageConverter");

	private static final Field BATCH_TO_RECORD = field(AbstractKafkaListenerEndpoint.class, "batchToRecordAdapter");

	private static final Method CONFIGURE_ENDPOINT = method("configureEndpoint", AbstractKafkaListenerEndpoint.class);

	private static final Method INITIALIZE = method("initializeContainer", AbstractMessageListenerContainer.class,
			KafkaListenerEndpoint.class);

	private static final Method CUSTOMIZE = method("customizeContainer", AbstractMessageListenerContainer.class,
			KafkaListenerEndpoint.class);

	static boolean configuresDeserializers(ConsumerFactory<?, ?> factory) {
		return !(factory instanceof DefaultKafkaConsumerFactory)
				|| Boolean.TRUE.equals(ReflectionUtils.getField(CONFIGURE_DESERIALIZERS, factory));
	}

	public static ConsumerFactory<?, ?> consumerFactory(MessageListenerContainer container) {
		return (ConsumerFactory<?, ?>) Objects.requireNonNull(ReflectionUtils.getField(CONSUMER_FACTORY, container));
	}

	public static @Nullable KafkaListenerContainerFactory<?> defaultFactory(KafkaListenerEndpointRegistrar registrar) {
		return (KafkaListenerContainerFactory<?>) ReflectionUtils.getField(DEFAULT_FACTORY, registrar);
	}

	/**
	 * Have a factory set up a container that it has not instantiated.
	 */
	static <C extends ConcurrentMessageListenerContainer<Object, Object>> C setUp(
			ConcurrentKafkaListenerContainerFactory<?, ?> factory, MethodKafkaListenerEndpoint<?, ?> endpoint,
			Function<ContainerProperties, C> constructor) {
		TopicPartitionOffset[] partitions = endpoint.getTopicPartitionsToAssign();
		C container = constructor.apply(
				ObjectUtils.isEmpty(partitions) ? new ContainerProperties(endpoint.getTopics().toArray(String[]::new))
						: new ContainerProperties(partitions));
		container.setBeanName(Objects.requireNonNull(endpoint.getId()));
		ReflectionUtils.invokeMethod(CONFIGURE_ENDPOINT, factory, endpoint);
		endpoint.setupListenerContainer(container, (MessageConverter) ReflectionUtils
			.getField(endpoint.isBatchListener() ? BATCH_CONVERTER : RECORD_CONVERTER, factory));
		ReflectionUtils.invokeMethod(INITIALIZE, factory, container, endpoint);
		ReflectionUtils.invokeMethod(CUSTOMIZE, factory, container, endpoint);
		return container;
	}

	static @Nullable MessageConverter recordConverter(ConcurrentKafkaListenerContainerFactory<?, ?> factory) {
		Object records = ReflectionUtils.getField(RECORD_CONVERTER, factory);
		return (records == null
				&& ReflectionUtils.getField(BATCH_CONVERTER, factory) instanceof BatchMessageConverter batches)
						? batches.getRecordMessageConverter() : (MessageConverter) records;
	}

	public static boolean adaptsBatchesToRecords(MethodKafkaListenerEndpoint<?, ?> endpoint) {
		return endpoint.isBatchListener() && ReflectionUtils.getField(BATCH_TO_RECORD, endpoint) != null;
	}

	public static Field field(Class<?> type, String name) {
		return accessible(ReflectionUtils.findField(type, name), type, name);
	}

	private static Method method(String name, Class<?>... parameters) {
		return accessible(ReflectionUtils.findMethod(FACTORY, name, parameters), FACTORY, name);
	}

	private static <T extends AccessibleObject> T accessible(@Nullable T member, Class<?> type, String name) {
		Assert.state(member != null, () -> "This version of Spring Kafka is not supported: " + type.getName()
				+ " has no member '" + name + "'. Upgrade asyncapi-kafka-spring-boot-starter.");
		member.setAccessible(true);
		return member;
	}

	@Override
	public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
		hints.proxies()
			.registerJdkProxy(Consumer.class)
			.registerJdkProxy(AopProxyUtils.completeJdkProxyInterfaces(ConsumerFactory.class));
		hints.reflection()
			.registerType(Consumer.class, MemberCategory.INVOKE_PUBLIC_METHODS)
			.registerType(ContainerProperties.class,
					(type) -> type.withMethod("isAwaitAsyncResultsOnStop", List.of(), ExecutableMode.INVOKE));
		Stream
			.of(CONFIGURE_DESERIALIZERS, CONSUMER_FACTORY, DEFAULT_FACTORY, RECORD_CONVERTER, BATCH_CONVERTER,
					BATCH_TO_RECORD)
			.forEach(hints.reflection()::registerField);
		Stream.of(CONFIGURE_ENDPOINT, INITIALIZE, CUSTOMIZE)
			.forEach((method) -> hints.reflection().registerMethod(method, ExecutableMode.INVOKE));
	}

}
