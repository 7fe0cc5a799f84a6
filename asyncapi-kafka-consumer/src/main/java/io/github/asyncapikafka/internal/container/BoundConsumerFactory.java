package io.github.asyncapikafka.internal.container;

import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.consumer.CommitPolicy;
import io.github.asyncapikafka.internal.consumer.ConsumerSetup;
import io.github.asyncapikafka.internal.consumer.SettlingConsumer;
import io.github.asyncapikafka.internal.consumer.WireConsumer;
import io.github.asyncapikafka.internal.forward.Forwarder;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.ConsumerPostProcessor;
import org.springframework.util.StringUtils;

/**
 * Builds a bound container's consumers from the application's consumer factory. Each is a
 * stack: Kafka's consumer reading bytes, a replay's filter, settling and decoding, the
 * application's post-processors, and the {@link BoundConsumer}.
 */
final class BoundConsumerFactory implements ConsumerFactory<Object, Object> {

	private final Set<BoundConsumer> open = ConcurrentHashMap.newKeySet();

	private final BoundContainers containers;

	private final Role role;

	private @Nullable ListenerSettings settings;

	BoundConsumerFactory(BoundContainers containers, Role role) {
		this.containers = containers;
		this.role = role;
	}

	void use(ListenerSettings settings) {
		this.settings = settings;
	}

	Stream<BoundConsumer> open() {
		return this.open.stream();
	}

	@Override
	public Consumer<Object, Object> createConsumer(@Nullable String groupId, @Nullable String clientIdPrefix,
			@Nullable String clientIdSuffix, @Nullable Properties overrides) {
		ListenerSettings settings = Objects.requireNonNull(this.settings);
		ConsumerFactory<Object, Object> source = this.containers.source();
		Forwarder forwarder = this.containers.forwarder();
		WireConsumer wire = WireConsumer.create(source, this.containers.sourceName(),
				HiddenSettings.configuresDeserializers(source),
				(factory) -> factory.createConsumer(groupId, clientIdPrefix, clientIdSuffix, overrides));
		String name = "%s in group '%s'".formatted(this.containers.name(), groupId);
		SettlingConsumer settling = new SettlingConsumer(wire,
				new ConsumerSetup(name, this.role.hops(), CommitPolicy.of(settings.properties(), settings),
						this.containers.budget(), forwarder.topics(wire.properties()), this.role.replay(),
						this.role.parallelism().limit(), settings.batching()));
		try {
			Consumer<Object, Object> processed = settling;
			for (ConsumerPostProcessor<Object, Object> postProcessor : source.getPostProcessors()) {
				processed = postProcessor.apply(processed);
			}
			Dispatcher dispatcher = new Dispatcher(name, settings, this.containers, this.role, settling.loop(), wire,
					settings.getListenerId() + (StringUtils.hasText(clientIdSuffix) ? clientIdSuffix : "-0"));
			BoundConsumer consumer = new BoundConsumer(name, processed, settling, dispatcher, this.open::remove);
			dispatcher.setConsumer(consumer);
			settling.loop().setChores(dispatcher);
			this.open.add(consumer);
			return consumer;
		}
		catch (RuntimeException ex) {
			settling.close();
			throw ex;
		}
	}

	@Override
	public boolean isAutoCommit() {
		return false;
	}

	@Override
	public Map<String, Object> getConfigurationProperties() {
		return this.containers.source().getConfigurationProperties();
	}

}
