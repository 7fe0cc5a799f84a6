package io.github.asyncapikafka.retry;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.ConsumerPostProcessor;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/**
 * Builds a bound container's consumers from the application's consumer factory. Each is a
 * stack: Kafka's consumer reading bytes, what the container's role adds, forwarding,
 * decoding, and the application's post-processors.
 */
final class ForwardingConsumerFactory implements ConsumerFactory<Object, Object> {

	private final Source source;

	private final Map<String, Hop> hops;

	private final Role role;

	private final Companions companions;

	ForwardingConsumerFactory(Source source, Map<String, Hop> hops, Role role, Companions companions) {
		this.source = source;
		this.hops = hops;
		this.role = role;
		this.companions = companions;
	}

	@Override
	public Consumer<Object, Object> createConsumer(@Nullable String groupId, @Nullable String clientIdPrefix,
			@Nullable String clientIdSuffix, @Nullable Properties overrides) {
		WireConsumerFactory factory = new WireConsumerFactory(this.source);
		Consumer<ByteBuffer, ByteBuffer> wire = factory.createConsumer(groupId, clientIdPrefix, clientIdSuffix,
				overrides);
		try {
			Map<String, Object> properties = factory.properties;
			Forwarder.Sender sender = this.source.forwarder().senderFor(properties);
			RecordDecoder decoder = new RecordDecoder(this.source.factory(), properties);
			ForwardingConsumer forwarding = new ForwardingConsumer(this.role.decorate(wire, properties), this.hops,
					sender, (offsets, failure) -> decoder.committed(offsets), this.companions);
			Consumer<Object, Object> consumer = new DecodingConsumer(forwarding, this.hops, decoder);
			for (ConsumerPostProcessor<Object, Object> postProcessor : this.source.factory().getPostProcessors()) {
				consumer = postProcessor.apply(consumer);
			}
			this.companions.followStart();
			return consumer;
		}
		catch (RuntimeException ex) {
			wire.close();
			throw ex;
		}
	}

	@Override
	public boolean isAutoCommit() {
		return false;
	}

	@Override
	public Map<String, Object> getConfigurationProperties() {
		return this.source.factory().getConfigurationProperties();
	}

	/**
	 * What the containers of one listener build their consumers from.
	 *
	 * @param factory the application's consumer factory
	 * @param name its bean name, which tags the consumers' meters
	 * @param forwarder sends the failed records
	 */
	record Source(ConsumerFactory<Object, Object> factory, String name, Forwarder forwarder) {
	}

	/**
	 * What a container adds between Kafka's consumer and forwarding.
	 */
	interface Role {

		Role MAIN = (wire, properties) -> wire;

		Consumer<ByteBuffer, ByteBuffer> decorate(Consumer<ByteBuffer, ByteBuffer> wire,
				Map<String, Object> properties);

	}

	private static final class WireConsumerFactory extends DefaultKafkaConsumerFactory<ByteBuffer, ByteBuffer> {

		private Map<String, Object> properties = Map.of();

		@SuppressWarnings("unchecked")
		WireConsumerFactory(Source source) {
			super(source.factory().getConfigurationProperties(), new ByteBufferDeserializer(),
					new ByteBufferDeserializer());
			setBeanName(source.name());
			source.factory()
				.getListeners()
				.forEach((listener) -> addListener((Listener<ByteBuffer, ByteBuffer>) (Listener<?, ?>) listener));
		}

		@Override
		protected Consumer<ByteBuffer, ByteBuffer> createRawConsumer(Map<String, Object> properties) {
			Map<String, Object> wireProperties = new HashMap<>(properties);
			wireProperties.remove(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG);
			Consumer<ByteBuffer, ByteBuffer> consumer = super.createRawConsumer(wireProperties);
			this.properties = new HashMap<>(properties);
			// Kafka tells plugins the client id that it has generated
			consumer.metrics()
				.keySet()
				.stream()
				.map((metric) -> metric.tags().get("client-id"))
				.filter(Objects::nonNull)
				.findAny()
				.ifPresent((id) -> this.properties.put(ConsumerConfig.CLIENT_ID_CONFIG, id));
			return consumer;
		}

	}

}
