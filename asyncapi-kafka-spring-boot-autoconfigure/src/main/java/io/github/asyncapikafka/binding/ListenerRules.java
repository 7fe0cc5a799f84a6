package io.github.asyncapikafka.binding;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;

import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.util.ReflectionUtils;

/**
 * The kinds of listener whose failed records cannot be forwarded correctly.
 */
final class ListenerRules {

	private static final Set<String> MAY_BE_ASYNC = Set.of("java.lang.Object", "java.util.concurrent.Future",
			"java.util.concurrent.CompletionStage", "org.reactivestreams.Publisher", "reactor.core.CorePublisher",
			"reactor.core.publisher.Flux");

	private ListenerRules() {
	}

	/**
	 * Return a factory that can build a bound container, or refuse it.
	 */
	static @Nullable ConcurrentKafkaListenerContainerFactory<?, ?> checkFactory(
			KafkaListenerContainerFactory<?> candidate, BiConsumer<String, String> refusals) {
		Object target = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(candidate), candidate);
		if (!(target instanceof ConcurrentKafkaListenerContainerFactory<?, ?> factory)) {
			refusals.accept("uses a " + candidate.getClass().getSimpleName() + ", whose offsets cannot be held back",
					"Use a ConcurrentKafkaListenerContainerFactory.");
			return null;
		}
		for (String name : List.of("createListenerContainer", "createContainerInstance")) {
			Method method = ReflectionUtils.findMethod(factory.getClass(), name, KafkaListenerEndpoint.class);
			if (method != null
					&& !method.getDeclaringClass().isAssignableFrom(ConcurrentKafkaListenerContainerFactory.class)) {
				refusals.accept("its container factory overrides " + name + ", which cannot make a bound container",
						"Move that code into initializeContainer or a ContainerCustomizer.");
				return null;
			}
		}
		return factory;
	}

	/**
	 * Check a listener and its main container.
	 * @param refusals takes the reason and the way out of each refusal
	 */
	static void check(AnnotatedListener listener, MethodKafkaListenerEndpoint<?, ?> endpoint,
			AbstractMessageListenerContainer<?, ?> container, String groupId, BiConsumer<String, String> refusals) {
		ContainerProperties properties = container.getContainerProperties();
		if (endpoint.isBatchListener()) {
			refusals.accept("is a batch listener, where a failure does not say which record to forward",
					"Take one record at a time, with batch = \"false\" if its container factory batches.");
		}
		else if (!(properties.getMessageListener() instanceof AcknowledgingConsumerAwareMessageListener)) {
			refusals.accept("a customizer has replaced its container's message listener",
					"Use a RecordInterceptor instead.");
		}
		if (isTransactional(properties)) {
			refusals.accept("runs in container transactions, which would commit the sends of every failed attempt",
					"Give it a container factory without a transaction manager (Spring Boot adds one for "
							+ "spring.kafka.producer.transaction-id-prefix), and use @Transactional on the method.");
		}
		if (!groupId.equals(container.getGroupId())) {
			refusals.accept(
					"its group changes from '%s' to '%s' while its container is built".formatted(groupId,
							container.getGroupId()),
					"Set groupId on the @KafkaListener, and let no customizer change it.");
		}
		for (Method method : listener.methods()) {
			if (MAY_BE_ASYNC.contains(method.getReturnType().getName())
					&& !KotlinDetector.isSuspendingFunction(method)) {
				refusals.accept(
						"%s returns %s, so a record could be committed before its result fails"
							.formatted(method.getName(), method.getReturnType().getSimpleName()),
						"Declare void, the reply's own type, CompletableFuture or Mono.");
			}
			else if (listener.isAsync() && method.getReturnType() == void.class
					&& !List.of(method.getParameterTypes()).contains(Acknowledgment.class)) {
				refusals.accept(
						"%s returns void beside asynchronous handlers, so Spring Kafka would wait for its records for ever"
							.formatted(method.getName()),
						"Let it return a CompletableFuture too.");
			}
		}
	}

	@SuppressWarnings("removal")
	private static boolean isTransactional(ContainerProperties properties) {
		return properties.getKafkaAwareTransactionManager() != null || properties.getTransactionManager() != null;
	}

}
