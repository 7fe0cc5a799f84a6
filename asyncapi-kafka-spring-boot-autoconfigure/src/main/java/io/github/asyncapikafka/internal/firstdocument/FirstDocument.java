package io.github.asyncapikafka.internal.firstdocument;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Text;
import org.apache.kafka.clients.admin.NewTopic;

import org.springframework.context.support.GenericApplicationContext;
import org.springframework.kafka.annotation.KafkaListenerConfigurer;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationSupport;
import org.springframework.util.StringUtils;

/**
 * An AsyncAPI 3 document that describes an application's listeners as they are.
 */
public final class FirstDocument {

	private final YamlText yaml = new YamlText();

	/** What the document cannot say, other than about one operation's error topics. */
	private final List<String> comments = new ArrayList<>();

	/** The topics of the application's {@link NewTopic} beans. */
	private final Map<String, TopicSize> declared = new HashMap<>();

	/** Every topic that the application is known to have. */
	private final Set<String> topics = new HashSet<>();

	private final DormantBeans beans;

	private FirstDocument(DormantBeans beans) {
		this.beans = beans;
	}

	/**
	 * Describe an application without starting it.
	 * @param context its context, which has not been refreshed and cannot be afterwards
	 * @param title its name
	 * @return the document, as YAML
	 */
	public static String of(GenericApplicationContext context, String title) {
		return new FirstDocument(DormantBeans.of(context)).write(title);
	}

	private String write(String title) {
		List<TopicReading> all = readings();
		readDeclaredTopics();
		this.topics.addAll(this.declared.keySet());
		for (TopicReading reading : all) {
			this.topics.add(reading.topic().value());
			this.topics.addAll(reading.errorTopics());
		}
		List<TopicReading> readings = new Omissions(all, this.topics).describable(this.comments);
		commentOnBeans();
		this.yaml.comment(0, "Written from the application's listeners. Save it as src/main/resources/asyncapi.yml.");
		if (readings.stream().anyMatch((reading) -> reading.retries() != null)) {
			this.yaml.comment(0, "Then remove @RetryableTopic from each listener that has x-error-topics below.");
		}
		for (String comment : this.comments.stream().distinct().toList()) {
			this.yaml.line(0, "#");
			this.yaml.comment(0, comment);
		}
		this.yaml.line(0, "asyncapi: 3.0.0");
		this.yaml.line(0, "info:");
		this.yaml.line(1, "title: " + YamlText.text(title));
		this.yaml.line(1, "version: 1.0.0");
		writeOperations(readings, writeChannels(readings));
		return this.yaml.toString();
	}

	private List<TopicReading> readings() {
		ListenerReader reader = new ListenerReader(this.beans, new SpringRetriesReader(this.beans), this.comments);
		List<DeclaredListener> listeners = new ListenerScan(this.beans).listeners();
		if (listeners.isEmpty()) {
			this.comments.add("No bean has a @KafkaListener under the active profiles.");
		}
		List<TopicReading> readings = new ArrayList<>();
		for (DeclaredListener listener : listeners) {
			try {
				readings.addAll(reader.read(listener));
			}
			catch (RuntimeException ex) {
				throw new IllegalStateException("The listener " + listener.name() + " cannot be read", ex);
			}
		}
		return readings;
	}

	private void readDeclaredTopics() {
		Stream<?> grouped = this.beans.factory()
			.getBeansOfType(KafkaAdmin.NewTopics.class, false, false)
			.values()
			.stream()
			.flatMap((topics) -> ((Collection<?>) SpringRetriesReader.hidden(topics, "newTopics")).stream());
		Stream.concat(grouped, this.beans.factory().getBeansOfType(NewTopic.class, false, false).values().stream())
			.map(NewTopic.class::cast)
			.forEach((topic) -> this.declared.put(topic.name(), TopicSize.of(topic)));
	}

	private void commentOnBeans() {
		commentOn(CommonErrorHandler.class, "handles only the failures of operations without x-error-topics.");
		commentOn(RetryTopicConfigurationSupport.class, "has no effect on operations with x-error-topics, "
				+ "so they lose any blocking retries, fatal exceptions and customizers that it sets.");
		commentOn(MessageListenerContainer.class,
				"is a container without a @KafkaListener. It is left out, and works as before.");
		commentOn(KafkaListenerConfigurer.class,
				"may register listeners in code. Those are left out, and work as before.");
	}

	private void commentOn(Class<?> type, String comment) {
		this.beans.names(type).forEach((name) -> this.comments.add("The bean " + Text.quote(name) + " " + comment));
	}

	/** Write a channel for each topic, and return the channels' keys by topic. */
	private Map<String, String> writeChannels(List<TopicReading> readings) {
		List<List<TopicReading>> channels = List.copyOf(readings.stream()
			.collect(Collectors.groupingBy((reading) -> reading.topic().value(), LinkedHashMap::new,
					Collectors.toList()))
			.values());
		List<String> ids = Identifiers.of(channels, (channel) -> Stream.of(channel.get(0).topic().value()));
		Map<String, String> byTopic = new HashMap<>();
		this.yaml.line(0, "");
		if (readings.stream().anyMatch(this::isCreatedOnlyForRetries)) {
			this.yaml.comment(0, "Spring Kafka's retry topics create their main topic too. Now it must exist, "
					+ "unless you make it this application's own with partitions under bindings.kafka.");
		}
		this.yaml.line(0, channels.isEmpty() ? "channels: {}" : "channels:");
		for (int i = 0; i < channels.size(); i++) {
			writeChannel(ids.get(i), channels.get(i));
			byTopic.put(channels.get(i).get(0).topic().value(), ids.get(i));
		}
		return byTopic;
	}

	private boolean isCreatedOnlyForRetries(TopicReading reading) {
		SpringRetries retries = reading.retries();
		return retries != null && retries.created() != null && !this.declared.containsKey(reading.topic().value());
	}

	private void writeChannel(String id, List<TopicReading> readings) {
		Name topic = readings.get(0).topic();
		TopicSize size = this.declared.get(topic.value());
		this.yaml.line(1, YamlText.text(id) + ":");
		this.yaml.line(2, "address: " + YamlText.text(topic.value()));
		List<Class<?>> payloads = readings.stream()
			.flatMap((reading) -> reading.listener().payloads())
			.distinct()
			.toList();
		if (!payloads.isEmpty()) {
			this.yaml.line(2, "messages:");
			List<String> ids = Identifiers.of(payloads, (type) -> Stream.of(type.getSimpleName(), type.getName()));
			for (int i = 0; i < payloads.size(); i++) {
				this.yaml.line(3, YamlText.text(StringUtils.capitalize(ids.get(i))) + ":");
				this.yaml.line(4,
						"summary: " + YamlText.text("Read as " + payloads.get(i).getName().replace('$', '.')));
			}
		}
		List<String> binding = new ArrayList<>();
		// In an address, other AsyncAPI tools would take a placeholder for a parameter
		if (topic.hasPlaceholder()) {
			binding.add("topic: " + YamlText.text(topic.written()));
		}
		if (size != null) {
			binding.addAll(size.entries().isEmpty() ? List.of("x-ownership: owned") : size.entries());
		}
		if (!binding.isEmpty()) {
			this.yaml.line(2, "bindings:");
			this.yaml.line(3, "kafka:");
			binding.forEach((entry) -> this.yaml.line(4, entry));
		}
	}

	/** Write an operation for each topic and group. */
	private void writeOperations(List<TopicReading> readings, Map<String, String> channels) {
		List<List<TopicReading>> operations = List.copyOf(readings.stream()
			.collect(Collectors.groupingBy(TopicReading::operation, LinkedHashMap::new, Collectors.toList()))
			.values());
		List<String> ids = Identifiers.of(operations, (operation) -> names(operation.get(0)));
		ErrorTopicsWriter errorTopics = new ErrorTopicsWriter(this.yaml, this.declared, this.topics);
		this.yaml.line(0, "");
		if (readings.stream().anyMatch((reading) -> reading.retries() == null)) {
			this.yaml.comment(0, "The failures of an operation without x-error-topics are handled as before.");
		}
		this.yaml.line(0, operations.isEmpty() ? "operations: {}" : "operations:");
		for (int i = 0; i < operations.size(); i++) {
			if (i > 0) {
				this.yaml.line(0, "");
			}
			List<TopicReading> operation = operations.get(i);
			writeOperation(ids.get(i), operation,
					Objects.requireNonNull(channels.get(operation.get(0).topic().value())), errorTopics);
		}
	}

	private static Stream<String> names(TopicReading reading) {
		String name = reading.listener().shortName();
		return Stream.of(name, name + " " + reading.topic().value(), reading.listener().name(),
				name + " " + reading.topic().value() + " " + reading.groupName());
	}

	private void writeOperation(String id, List<TopicReading> readings, String channel, ErrorTopicsWriter errorTopics) {
		List<String> listeners = readings.stream().map((each) -> each.listener().name()).distinct().toList();
		TopicReading reading = readings.stream()
			.filter((each) -> each.retries() != null)
			.findFirst()
			.orElse(readings.get(0));
		Name group = reading.group();
		SpringRetries retries = reading.retries();
		this.yaml.line(1, YamlText.text(id) + ":");
		this.yaml.line(2, "summary: " + YamlText.text("Handled by " + String.join(" and ", listeners)));
		this.yaml.line(2, "action: receive");
		this.yaml.line(2, "channel: { $ref: '#/channels/" + channel + "' }");
		if (group == null) {
			this.yaml.comment(2, "The listener has no fixed group, so the operation names none.");
		}
		if (group != null || retries != null) {
			this.yaml.line(2, "bindings:");
			this.yaml.line(3, "kafka:");
		}
		if (group != null) {
			this.yaml.line(4, "groupId: { type: string, const: " + YamlText.text(group.written()) + " }");
		}
		if (retries == null) {
			return;
		}
		if (listeners.size() > 1) {
			this.yaml.comment(4, "Listeners of one topic and group share their error topics. These are those of "
					+ reading.listener().name() + ".");
		}
		errorTopics.write(id, reading, retries);
	}

}
