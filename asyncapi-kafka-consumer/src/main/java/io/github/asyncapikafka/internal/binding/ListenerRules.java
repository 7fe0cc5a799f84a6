package io.github.asyncapikafka.internal.binding;

import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;

import io.github.asyncapikafka.internal.call.Transactions;
import io.github.asyncapikafka.internal.container.BoundContainer;
import io.github.asyncapikafka.internal.container.HiddenSettings;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.BatchAcknowledgingConsumerAwareMessageListener;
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
	static void check(AnnotatedListener listener, MethodKafkaListenerEndpoint<?, ?> endpoint, BoundContainer container,
			String groupId, BiConsumer<String, String> refusals) {
		Object adapter = container.getContainerProperties().getMessageListener();
		if (!(endpoint.isBatchListener() ? BatchAcknowledgingConsumerAwareMessageListener.class
				: AcknowledgingConsumerAwareMessageListener.class)
			.isInstance(adapter)) {
			refusals.accept("a customizer has replaced its container's message listener",
					"Use a RecordInterceptor or a BatchInterceptor instead.");
		}
		if (HiddenSettings.adaptsBatchesToRecords(endpoint)) {
			refusals.accept(
					"its container factory has a BatchToRecordAdapter, which would keep failed records from the error topics",
					"Remove that, and take a List, or one record at a time with batch = \"false\".");
		}
		if (isTransactional(container) && listener.isAsync()) {
			refusals.accept("returns an asynchronous result, which would complete outside its container's transaction",
					"Wait for the result in the method, and return its value.");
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

	/**
	 * Check that a listener's modes go together.
	 * @param ordered whether one of its operations keeps key order
	 * @param parallelisms the parallelism of each
	 */
	static void checkModes(AnnotatedListener listener, boolean batch, BoundContainer container, boolean ordered,
			Set<Integer> parallelisms, BiConsumer<String, String> refusals) {
		boolean parallel = Collections.max(parallelisms) > 1;
		String mode = ordered ? "ordering=key" : "parallelism";
		if (parallelisms.size() > 1) {
			refusals.accept("they differ in parallelism, which is a matter of the consumer that they share",
					"Give them the same, or a listener each.");
		}
		if ((ordered || parallel) && (batch || isTransactional(container))) {
			refusals.accept(
					"%s, which %s does not support"
						.formatted(batch ? "is a batch listener" : "runs in container transactions", mode),
					(batch ? "Take one record at a time"
							: "Make the listener idempotent and give it a container factory without a transaction manager")
							+ ", or do without " + mode + ".");
		}
		if (parallel && listener.methods()
			.stream()
			.anyMatch((method) -> List.of(method.getParameterTypes()).contains(Consumer.class))) {
			refusals.accept("takes the Consumer, which only its own thread may use and which parallelism leaves",
					"Remove that parameter, and pause through the container or seek through ConsumerSeekAware.");
		}
		if ((ordered || isTransactional(container))
				&& container.getContainerProperties().getOffsetAndMetadataProvider() != null) {
			refusals.accept("has an OffsetAndMetadataProvider, which would overwrite the metadata that %s needs"
				.formatted(ordered ? mode : "exactly-once"), "Remove the provider.");
		}
	}

	private static boolean isTransactional(BoundContainer container) {
		return Transactions.manager(container.getContainerProperties()) != null;
	}

}
