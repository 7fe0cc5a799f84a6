package io.github.asyncapikafka.internal.binding;

import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.call.SharedTransactions;
import io.github.asyncapikafka.internal.call.Transactions;
import io.github.asyncapikafka.internal.consumer.CommitPolicy;
import io.github.asyncapikafka.internal.consumer.PollLimits;
import io.github.asyncapikafka.internal.container.BoundContainer;
import io.github.asyncapikafka.internal.container.HiddenSettings;
import io.github.asyncapikafka.internal.forward.CallRules;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.topology.Operation;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.BatchAcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.util.ReflectionUtils;

/**
 * The kinds of listener whose failed records cannot be forwarded correctly.
 *
 * @param listener the listener that is checked
 * @param attempts the first attempt of each of its operations
 * @param bindings takes the refusals
 */
record ListenerRules(AnnotatedListener listener, List<OperationAttempt> attempts, ListenerBindings bindings) {

	private static final Set<String> MAY_BE_ASYNC = Set.of("java.lang.Object", "java.util.concurrent.Future",
			"java.util.concurrent.CompletionStage", "org.reactivestreams.Publisher", "reactor.core.CorePublisher",
			"reactor.core.publisher.Flux");

	/**
	 * Check that none of Spring Kafka's own retry topics are asked for.
	 * @param annotated whether the listener has {@code @RetryableTopic}
	 */
	void checkRetryTopics(boolean annotated, Map<String, RetryTopicConfiguration> beans) {
		if (annotated) {
			refuse("has @RetryableTopic, which would send failures to other topics than the document's",
					"Remove the annotation. To finish the records that wait in its retry topics, "
							+ "name those topics in the document, with addressTemplate '${channel.topic}-${suffix}'.");
		}
		beans.forEach((name, configuration) -> this.attempts.stream()
			.filter((attempt) -> RetryConfigurations.isTheApplications(name)
					&& configuration.hasConfigurationForTopics(new String[] { attempt.topic() }))
			.forEach((attempt) -> refuse(
					"the RetryTopicConfiguration '%s' matches %s too, and would not be applied".formatted(name,
							attempt.topic()),
					"Exclude that topic from it. To have it govern the operation, name the bean '%s'."
						.formatted(RetryConfigurations.beanName(attempt.operation())))));
	}

	/**
	 * Return the listener's factory if that can build a bound container, or else throw.
	 */
	ConcurrentKafkaListenerContainerFactory<?, ?> checkFactory() {
		KafkaListenerContainerFactory<?> candidate = this.listener.resolveFactory(this.bindings.shared.context());
		Object target = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(candidate), candidate);
		if (!(target instanceof ConcurrentKafkaListenerContainerFactory<?, ?> factory)) {
			refuse("uses a " + candidate.getClass().getSimpleName() + ", whose offsets cannot be held back",
					"Use a ConcurrentKafkaListenerContainerFactory.");
			throw this.bindings.refusal();
		}
		for (String name : List.of("createListenerContainer", "createContainerInstance")) {
			Method method = ReflectionUtils.findMethod(factory.getClass(), name, KafkaListenerEndpoint.class);
			if (method != null
					&& !method.getDeclaringClass().isAssignableFrom(ConcurrentKafkaListenerContainerFactory.class)) {
				refuse("its container factory overrides " + name + ", which cannot make a bound container",
						"Move that code into initializeContainer or a ContainerCustomizer.");
				throw this.bindings.refusal();
			}
		}
		return factory;
	}

	/**
	 * Check a listener and its main container.
	 */
	void check(MethodKafkaListenerEndpoint<?, ?> endpoint, BoundContainer container) {
		Object adapter = container.getContainerProperties().getMessageListener();
		if (!(endpoint.isBatchListener() ? BatchAcknowledgingConsumerAwareMessageListener.class
				: AcknowledgingConsumerAwareMessageListener.class)
			.isInstance(adapter)) {
			refuse("a customizer has replaced its container's message listener",
					"Use a RecordInterceptor or a BatchInterceptor instead.");
		}
		if (HiddenSettings.adaptsBatchesToRecords(endpoint)) {
			refuse("its container factory has a BatchToRecordAdapter, which would keep failed records from the error topics",
					"Remove that, and take a List, or one record at a time with batch = \"false\".");
		}
		if (isTransactional(container) && this.listener.isAsync()) {
			refuse("returns an asynchronous result, which would complete outside its container's transaction",
					"Wait for the result in the method, and return its value.");
		}
		String groupId = this.attempts.get(0).groupId();
		if (!groupId.equals(container.getGroupId())) {
			refuse("its group changes from '%s' to '%s' while its container is built".formatted(groupId,
					container.getGroupId()), "Set groupId on the @KafkaListener, and let no customizer change it.");
		}
		for (Method method : this.listener.methods()) {
			if (MAY_BE_ASYNC.contains(method.getReturnType().getName())
					&& !KotlinDetector.isSuspendingFunction(method)) {
				refuse("%s returns %s, so a record could be committed before its result fails"
					.formatted(method.getName(), method.getReturnType().getSimpleName()),
						"Declare void, the reply's own type, CompletableFuture or Mono.");
			}
			else if (this.listener.isAsync() && method.getReturnType() == void.class
					&& !List.of(method.getParameterTypes()).contains(Acknowledgment.class)) {
				refuse("%s returns void beside asynchronous handlers, so Spring Kafka would wait for its records for ever"
					.formatted(method.getName()), "Let it return a CompletableFuture too.");
			}
		}
		checkModes(endpoint.isBatchListener(), container);
		operations().flatMap(this.bindings::serving).distinct().forEach(this::checkSharing);
	}

	private void checkSharing(BoundListener other) {
		if (other.container().isPresent() && !other.listener.methods().equals(this.listener.methods())
				&& (other.listener.assignsPartitions() || this.listener.assignsPartitions())) {
			refuse("splits its topic with " + other.name()
					+ " by topicPartitions, so either could be given the other's retries and replays",
					"Take all partitions in one method, and branch on the record's partition there.");
		}
	}

	/**
	 * Check that a listener's modes go together.
	 */
	private void checkModes(boolean batch, BoundContainer container) {
		boolean ordered = this.attempts.stream().anyMatch(OperationAttempt::isOrdered);
		Set<Integer> parallelisms = operations().map(this.bindings::parallelism).collect(Collectors.toSet());
		boolean parallel = Collections.max(parallelisms) > 1;
		boolean shared = checkTransactions(container);
		if (parallelisms.size() > 1) {
			refuse("they differ in parallelism, which is a matter of the consumer that they share",
					"Give them the same, or a listener each.");
		}
		if (parallel && batch) {
			refuse("is a batch listener, which parallelism does not support",
					"Take one record at a time, or do without parallelism.");
		}
		else if (parallel && !shared && CommitPolicy.inTransactions(container.getContainerProperties())) {
			refuse("has a Kafka transaction for each call, which parallelism does not support",
					"Set transaction.commit-interval, such as 100ms, so that the calls share one.");
		}
		if (parallel && this.listener.methods()
			.stream()
			.anyMatch((method) -> List.of(method.getParameterTypes()).contains(Consumer.class))) {
			refuse("takes the Consumer, which only its own thread may use and which parallelism leaves",
					"Remove that parameter, and pause through the container or seek through ConsumerSeekAware.");
		}
		if ((ordered || isTransactional(container))
				&& container.getContainerProperties().getOffsetAndMetadataProvider() != null) {
			refuse("has an OffsetAndMetadataProvider, which would overwrite the metadata that %s needs"
				.formatted(ordered ? "ordering=key" : "exactly-once"), "Remove the provider.");
		}
	}

	/**
	 * Check {@code transaction.commit-interval}, and return whether it applies.
	 */
	private boolean checkTransactions(BoundContainer container) {
		List<CallRules> rules = this.attempts.stream().map((attempt) -> attempt.policy().settings()).toList();
		ProducerFactory<?, ?> producers = Transactions
			.producers(Transactions.manager(container.getContainerProperties()));
		if (rules.stream().allMatch((each) -> each.sharing() == null)) {
			return false;
		}
		if (producers == null && rules.stream().anyMatch(CallRules::ownSharing)) {
			refuse("does not run in Kafka transactions, which transaction.commit-interval is for",
					"Set spring.kafka.producer.transaction-id-prefix, or remove that property.");
		}
		else if (producers == null) {
			LogFactory.getLog(ListenerBindings.class)
				.warn("Listener %s does not run in Kafka transactions, so the default transaction.commit-interval does not apply to it."
					.formatted(this.listener.name()));
		}
		else if (rules.stream().map(CallRules::sharing).distinct().count() > 1) {
			refuse("they differ in transaction.commit-interval or transaction.max-records, and their calls would share a transaction",
					"Give them the same, or a listener each.");
		}
		else if (!SharedTransactions.supports(producers)) {
			refuse("its producer factory, a %s, makes producers in a way of its own, which transaction.commit-interval would go round"
				.formatted(producers.getClass().getName()),
					"Use a DefaultKafkaProducerFactory with a ProducerPostProcessor, or remove that property.");
		}
		return producers != null;
	}

	private void refuse(String reason, String wayOut) {
		String ids = operations().map(Operation::id).collect(Collectors.joining("' and '"));
		this.bindings.refuse("Listener %s serves operation '%s', which has error topics, but %s. %s"
			.formatted(this.listener.name(), ids, reason, wayOut));
	}

	private Stream<Operation> operations() {
		return this.attempts.stream().map(OperationAttempt::operation);
	}

	private static boolean isTransactional(BoundContainer container) {
		return Transactions.manager(container.getContainerProperties()) != null;
	}

	void checkTimeouts(BoundContainer container) {
		long interval = PollLimits.of(container.consumerProperties()).intervalMillis();
		for (OperationAttempt attempt : this.attempts) {
			Duration timeout = attempt.policy().settings().callTimeout();
			if (timeout != null && timeout.toMillis() > interval * 9 / 10) {
				refuse("has a call-timeout of %d ms, so its consumer would leave the group before a call is ended"
					.formatted(timeout.toMillis()),
						"Keep call-timeout within nine tenths of max.poll.interval.ms, which is %d."
							.formatted(interval));
			}
		}
	}

}
