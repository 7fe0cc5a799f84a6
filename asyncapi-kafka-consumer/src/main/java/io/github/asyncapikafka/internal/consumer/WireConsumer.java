package io.github.asyncapikafka.internal.consumer;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Function;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.MicrometerConsumerListener;

/**
 * Kafka's consumer, reading bytes, and the decoder that stands in for the application's
 * plugins.
 *
 * @param kafka the consumer
 * @param properties its settings
 * @param decoder runs the application's deserializers and interceptors
 * @param relay passes on what the consumer tells its plugins
 * @param meters binds Kafka's client meters when it is first run, on any thread, unless
 * the consumer has been closed
 */
public record WireConsumer(Consumer<ByteBuffer, ByteBuffer> kafka, Map<String, Object> properties,
		RecordDecoder decoder, PluginRelay relay, Runnable meters) {

	/**
	 * A response stays in memory until its last record is done, and Kafka's default of 50
	 * MB is reached with some fifty partitions.
	 */
	private static final int FETCH_MAX_BYTES = 8 * 1024 * 1024;

	/**
	 * A partition that is added is noticed this soon, while it is still plain that it is
	 * new.
	 */
	private static final int METADATA_MAX_AGE_MILLIS = 10_000;

	/**
	 * Create a consumer as the application's factory would.
	 * @param source that factory
	 * @param sourceName its bean name, which tags the consumers' meters
	 * @param configureDeserializers whether it configures the deserializers that it was
	 * given
	 * @param creator calls {@code createConsumer} with the container's arguments
	 * @return the consumer
	 */
	public static WireConsumer create(ConsumerFactory<?, ?> source, String sourceName, boolean configureDeserializers,
			Function<ConsumerFactory<ByteBuffer, ByteBuffer>, Consumer<ByteBuffer, ByteBuffer>> creator) {
		PluginRelay keys = new PluginRelay();
		PluginRelay values = new PluginRelay();
		Factory factory = new Factory(source, keys, values);
		factory.setBeanName(sourceName);
		Consumer<ByteBuffer, ByteBuffer> kafka = creator.apply(factory);
		try {
			return new WireConsumer(kafka, factory.properties,
					new RecordDecoder(source, configureDeserializers, factory.properties, keys, values), values,
					factory::bindMeters);
		}
		catch (RuntimeException ex) {
			kafka.close();
			throw ex;
		}
	}

	public @Nullable String clientId() {
		return (String) this.properties.get(ConsumerConfig.CLIENT_ID_CONFIG);
	}

	public String clusterId() {
		return this.relay.clusterId();
	}

	private static final class Factory extends DefaultKafkaConsumerFactory<ByteBuffer, ByteBuffer> {

		private final Queue<Runnable> meterBindings = new ArrayDeque<>();

		private Map<String, Object> properties = Map.of();

		@SuppressWarnings("unchecked")
		Factory(ConsumerFactory<?, ?> source, PluginRelay keys, PluginRelay values) {
			super(source.getConfigurationProperties(), keys, values);
			for (Listener<?, ?> each : source.getListeners()) {
				Listener<ByteBuffer, ByteBuffer> listener = (Listener<ByteBuffer, ByteBuffer>) each;
				// A subclass may do more, which must neither wait nor fail unseen
				addListener((each.getClass() == MicrometerConsumerListener.class) ? deferred(listener) : listener);
			}
		}

		/**
		 * Binding one consumer's meters searches those of all others. With hundreds of
		 * consumers that takes seconds, so it is not done while they are created.
		 */
		private Listener<ByteBuffer, ByteBuffer> deferred(Listener<ByteBuffer, ByteBuffer> listener) {
			return new Listener<>() {

				@Override
				public void consumerAdded(String id, Consumer<ByteBuffer, ByteBuffer> consumer) {
					Factory.this.meterBindings.add(() -> listener.consumerAdded(id, consumer));
				}

				@Override
				public void consumerRemoved(@Nullable String id, Consumer<ByteBuffer, ByteBuffer> consumer) {
					dropMeters();
					listener.consumerRemoved(id, consumer);
				}

			};
		}

		private synchronized void dropMeters() {
			this.meterBindings.clear();
		}

		synchronized void bindMeters() {
			while (!this.meterBindings.isEmpty()) {
				this.meterBindings.remove().run();
			}
		}

		@Override
		protected Consumer<ByteBuffer, ByteBuffer> createRawConsumer(Map<String, Object> properties) {
			Map<String, Object> wireProperties = new HashMap<>(properties);
			wireProperties.remove(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG);
			wireProperties.putIfAbsent(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, FETCH_MAX_BYTES);
			wireProperties.putIfAbsent(ConsumerConfig.METADATA_MAX_AGE_CONFIG, METADATA_MAX_AGE_MILLIS);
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
