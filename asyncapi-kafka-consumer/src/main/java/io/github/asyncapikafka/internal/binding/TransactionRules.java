package io.github.asyncapikafka.internal.binding;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.consumer.CommitPolicy;
import io.github.asyncapikafka.internal.container.ConsumerSettings;
import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;

/**
 * Holds a container to the {@code isolationLevel} and {@code transactional} of the
 * operations that it serves, with or without error topics.
 *
 * @param operations the receive operations
 * @param environment has the application's properties
 */
record TransactionRules(ReceiveOperations operations, Environment environment) {

	private static final String LEVEL = ConsumerConfig.ISOLATION_LEVEL_CONFIG;

	private static final String COMMITTED = "read_committed";

	private static final String UNCOMMITTED = "read_uncommitted";

	/**
	 * Give a container that has not started the document's isolation level, unless the
	 * application has chosen one.
	 * @return the refusals
	 */
	List<String> apply(Subscription reader) {
		ContainerProperties container = reader.container().getContainerProperties();
		if (served(reader).anyMatch((operation) -> COMMITTED.equals(operation.isolationLevel()))
				&& !COMMITTED.equals(level(reader)) && ownLevel(container) == null && property(UNCOMMITTED).isEmpty()) {
			ConsumerSettings.set(container, LEVEL, COMMITTED);
		}
		return check(reader);
	}

	/**
	 * Return a refusal for each way in which a container contradicts the document.
	 */
	List<String> check(Subscription reader) {
		List<Operation> served = served(reader).toList();
		List<String> refusals = new ArrayList<>();
		for (Operation operation : served) {
			String level = operation.isolationLevel();
			String serves = "Listener %s serves operation '%s', which has ".formatted(reader.name(), operation.id());
			if (level != null && !level.equals(level(reader))) {
				refusals.add(serves + "isolationLevel: " + level + ", but " + otherLevel(reader, served));
			}
			Boolean transactional = operation.transactional();
			if (transactional != null
					&& transactional != CommitPolicy.inTransactions(reader.container().getContainerProperties())) {
				refusals.add(serves + "transactional: " + transactional + (transactional
						? ", but does not run in Kafka transactions. Set spring.kafka.producer.transaction-id-prefix, or give its container factory a KafkaTransactionManager."
						: ", but runs in Kafka transactions. Remove spring.kafka.producer.transaction-id-prefix, give it a container factory without a transaction manager, or change the document."));
			}
		}
		return refusals;
	}

	/**
	 * Say where a container's level comes from, and the way out.
	 */
	private String otherLevel(Subscription reader, List<Operation> served) {
		String level = level(reader);
		for (Operation operation : served) {
			if (level.equals(operation.isolationLevel())) {
				return "also '%s', which has %s. Give them the same, or a listener and a group each."
					.formatted(operation.id(), level);
			}
		}
		Optional<String> source = (ownLevel(reader.container().getContainerProperties()) != null)
				? Optional.of("its own " + LEVEL) : property(level);
		return source.map((name) -> "%s is %s. Remove that, or change the document.".formatted(name, level))
			.orElse("its consumer factory has %s. Set %s on the listener or the factory, or change the document."
				.formatted(level, LEVEL));
	}

	private Stream<Operation> served(Subscription reader) {
		String group = reader.groupId();
		return (group != null && reader.container() instanceof AbstractMessageListenerContainer)
				? reader.topicsAmong(this.operations.topics()).flatMap((topic) -> this.operations.findAll(topic, group))
				: Stream.empty();
	}

	private static String level(Subscription reader) {
		Object own = ownLevel(reader.container().getContainerProperties());
		return normalize(
				Objects.requireNonNullElseGet(own, () -> reader.consumerProperties().getOrDefault(LEVEL, UNCOMMITTED)));
	}

	private static @Nullable Object ownLevel(ContainerProperties container) {
		return ConsumerSettings.copy(container).get(LEVEL);
	}

	/**
	 * Return the property that asks for a level. The consumer factory cannot tell, since
	 * Spring Boot gives it {@code read_uncommitted} unasked.
	 */
	private Optional<String> property(String level) {
		Binder binder = Binder.get(this.environment);
		String name = "spring.kafka.consumer.isolation-level";
		if (level.equals(normalize(binder.bind(name, String.class).orElse(null)))) {
			return Optional.of(name);
		}
		return Stream.of("spring.kafka.consumer.properties", "spring.kafka.properties")
			.filter((map) -> level.equals(normalize(
					binder.bind(map, Bindable.mapOf(String.class, String.class)).orElseGet(Map::of).get(LEVEL))))
			.map((map) -> map + "." + LEVEL)
			.findFirst();
	}

	private static String normalize(@Nullable Object level) {
		return String.valueOf(level).strip().toLowerCase(Locale.ROOT).replaceFirst("^read[-_]?", "read_");
	}

}
