package io.github.asyncapikafka.internal.binding;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.container.BoundContainer;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.topology.Operation;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * Finds what reads an operation's topic in its group and is in no registry, such as a
 * Spring Cloud Stream function. It would commit the records that it fails on.
 *
 * @param operations the receive operations
 */
record ForeignReaders(ReceiveOperations operations) {

	private static final String STREAM = "spring.cloud.stream.";

	/**
	 * Return a refusal for each of Spring Cloud Stream's bindings that serves an
	 * operation with error topics.
	 */
	List<String> streamBindings(Environment environment) {
		Binder binder = Binder.get(environment);
		String defaultGroup = binder.bind(STREAM + "default.group", String.class).orElse(null);
		List<String> refusals = new ArrayList<>();
		binder.bind(STREAM + "bindings", Bindable.mapOf(String.class, StreamBinding.class))
			.orElseGet(Map::of)
			.forEach((name, binding) -> {
				String group = (binding.group() != null) ? binding.group() : defaultGroup;
				if (group != null && !name.matches(".*-out-\\d+")) {
					Stream.of(Objects.requireNonNullElse(binding.destination(), name).split(","))
						.flatMap((topic) -> refusal("Spring Cloud Stream's binding " + Text.quote(name), topic.trim(),
								group))
						.forEach(refusals::add);
				}
			});
		return refusals;
	}

	/**
	 * Return the refusal of a container that is starting, if it serves an operation with
	 * error topics and is not bound.
	 */
	Optional<String> container(MessageListenerContainer container) {
		Subscription reader = new Subscription(container, container.getListenerId());
		String group = reader.groupId();
		return (container instanceof BoundContainer || group == null) ? Optional.empty()
				: reader.topicsAmong(this.operations.topics())
					.flatMap((topic) -> refusal("Container " + Text.quote(reader.name()), topic, group))
					.findFirst();
	}

	private Stream<String> refusal(String reader, String topic, String group) {
		Operation operation = this.operations.find(topic, group);
		return (operation == null || operation.chain() == null) ? Stream.empty() : Stream
			.of("%s reads %s in group %s for operation '%s', which has error topics, but its failed records would not reach them. Read the topic with a @KafkaListener, or remove the error topics from the operation."
				.formatted(reader, topic, Text.quote(group), operation.id()));
	}

	record StreamBinding(@Nullable String destination, @Nullable String group) {
	}

}
