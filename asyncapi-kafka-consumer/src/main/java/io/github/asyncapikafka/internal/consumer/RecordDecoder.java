package io.github.asyncapikafka.internal.consumer;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

import io.github.asyncapikafka.internal.forward.Failure;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.validation.PayloadCheck;
import io.github.asyncapikafka.internal.wire.WireRecords;
import io.github.asyncapikafka.retry.InvalidPayloadException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.apache.kafka.common.serialization.BytesDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

import org.springframework.core.log.LogAccessor;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.kafka.support.serializer.DeserializationException;
import org.springframework.kafka.support.serializer.SerializationUtils;
import org.springframework.util.function.ThrowingConsumer;

/**
 * Applies the application's deserializers and consumer interceptors, as Kafka's consumer
 * would. They work on copies, so whatever they or the listener change is never forwarded.
 */
public final class RecordDecoder implements AutoCloseable {

	private static final Log logger = LogFactory.getLog(RecordDecoder.class);

	private static final ConfigDef PLUGINS = new ConfigDef()
		.define(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, ConfigDef.Type.CLASS, null, ConfigDef.Importance.HIGH, "")
		.define(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, ConfigDef.Type.CLASS, null, ConfigDef.Importance.HIGH,
				"")
		.define(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG, ConfigDef.Type.LIST, "", ConfigDef.Importance.LOW, "");

	private final Deserializer<?> keys;

	private final Deserializer<?> values;

	private final List<ConsumerInterceptor<Object, Object>> interceptors;

	private final List<AutoCloseable> owned = new ArrayList<>();

	@SuppressWarnings("unchecked")
	RecordDecoder(ConsumerFactory<?, ?> factory, boolean configure, Map<String, Object> properties,
			PluginRelay keyRelay, PluginRelay valueRelay) {
		AbstractConfig config = new AbstractConfig(PLUGINS, properties, false);
		this.keys = deserializer(factory::getKeyDeserializer, configure, config, true);
		this.values = deserializer(factory::getValueDeserializer, configure, config, false);
		this.interceptors = (List<ConsumerInterceptor<Object, Object>>) (List<?>) config
			.getConfiguredInstances(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG, ConsumerInterceptor.class);
		this.owned.addAll(this.interceptors);
		keyRelay.add(this.keys);
		valueRelay.add(this.values);
		this.interceptors.forEach(valueRelay::add);
	}

	/**
	 * Create the deserializers of a listener, for use away from its consumers.
	 * @param factory its consumer factory
	 * @param configure whether that configures the deserializers that it was given
	 * @param properties its consumers' settings
	 * @return the decoder, which has no interceptors
	 */
	public static RecordDecoder withoutConsumer(ConsumerFactory<?, ?> factory, boolean configure,
			Map<String, Object> properties) {
		Map<String, Object> own = new HashMap<>(properties);
		own.remove(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG);
		return new RecordDecoder(factory, configure, own, new PluginRelay(), new PluginRelay());
	}

	private Deserializer<?> deserializer(Supplier<@Nullable Deserializer<?>> source, boolean configureInstance,
			AbstractConfig config, boolean isKey) {
		String property = isKey ? ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG
				: ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG;
		Deserializer<?> instance = source.get();
		Deserializer<?> deserializer = (instance != null) ? instance
				: config.getConfiguredInstance(property, Deserializer.class);
		if (deserializer == null) {
			throw new ConfigException(property, null, "must be non-null.");
		}
		if (instance == null || configureInstance) {
			deserializer.configure(config.originals(), isKey);
		}
		// The end of a replay must not close an instance that other consumers still use
		if (instance == null || instance != source.get()) {
			this.owned.add(deserializer);
		}
		return deserializer;
	}

	/**
	 * Decode a record, and give it its place in the main topic. One that cannot be
	 * decoded has the exception as its value.
	 * @param wire the record as it was fetched
	 * @param attempt the attempt that it is
	 * @return the record that the listener is to see
	 */
	public ConsumerRecord<Object, Object> decode(ConsumerRecord<ByteBuffer, ByteBuffer> wire,
			OperationAttempt attempt) {
		String topic = attempt.operation().topic();
		Headers headers = MainRecords.headers(wire, attempt);
		boolean isKey = true;
		try {
			Object key = decode(this.keys, topic, headers, wire.key(), KafkaUtils.KEY_DESERIALIZER_EXCEPTION_HEADER);
			isKey = false;
			return MainRecords.of(wire, attempt, key,
					decode(this.values, topic, headers, wire.value(), KafkaUtils.VALUE_DESERIALIZER_EXCEPTION_HEADER),
					headers);
		}
		catch (Exception | Error ex) {
			Failure.rethrowIfFatal(ex);
			return MainRecords.of(wire, attempt, null,
					(ex instanceof DeserializationException) ? ex : new DeserializationException(
							"Failed to deserialize the " + (isKey ? "key" : "value"), null, isKey, ex),
					headers);
		}
	}

	/**
	 * Decode a record for its listener. A value that {@code validate-payload} refuses is
	 * like one that cannot be decoded, and no deserializer sees it.
	 */
	ConsumerRecord<Object, Object> checkAndDecode(ConsumerRecord<ByteBuffer, ByteBuffer> wire,
			OperationAttempt attempt) {
		PayloadCheck check = attempt.policy().settings().payloads();
		String violation = (check != null && wire.value() != null) ? check.violation(wire.value()) : null;
		return (violation == null) ? decode(wire, attempt) : MainRecords.of(wire, attempt, null,
				new InvalidPayloadException(violation), MainRecords.headers(wire, attempt));
	}

	/**
	 * Decode a value alone, and throw what the deserializer throws.
	 * @param topic the main topic
	 * @param headers the record's headers, which may be changed
	 * @param value its value
	 * @return what the listener would be given
	 */
	public @Nullable Object decodeValue(String topic, Headers headers, ByteBuffer value) {
		return decode(this.values, topic, headers, value, KafkaUtils.VALUE_DESERIALIZER_EXCEPTION_HEADER);
	}

	/**
	 * Return whether values reach the listener as the bytes or the text that they are.
	 */
	public boolean leavesValuesRaw() {
		return Set
			.of(StringDeserializer.class, ByteArrayDeserializer.class, ByteBufferDeserializer.class,
					BytesDeserializer.class)
			.contains(this.values.getClass());
	}

	private static @Nullable Object decode(Deserializer<?> deserializer, String topic, Headers headers,
			@Nullable ByteBuffer bytes, String failureHeader) {
		if (bytes == null) {
			return null;
		}
		// The one common deserializer that can neither change the bytes nor keep them
		Object value = deserializer.deserialize(topic, headers,
				(deserializer.getClass() == StringDeserializer.class) ? bytes.duplicate() : WireRecords.detach(bytes));
		if (value == null && headers.lastHeader(failureHeader) != null) {
			// From an ErrorHandlingDeserializer, whose null would pass for a tombstone
			DeserializationException failure = SerializationUtils.getExceptionFromHeader(
					WireRecords.with(new ConsumerRecord<>(topic, 0, 0, null, null), null, null, headers), failureHeader,
					new LogAccessor(logger));
			if (failure != null) {
				throw failure;
			}
		}
		return value;
	}

	boolean hasInterceptors() {
		return !this.interceptors.isEmpty();
	}

	ConsumerRecords<Object, Object> intercept(ConsumerRecords<Object, Object> records) {
		AtomicReference<ConsumerRecords<Object, Object>> result = new AtomicReference<>(records);
		forEach(this.interceptors, (interceptor) -> result.set(interceptor.onConsume(result.get())));
		return result.get();
	}

	void committed(Map<TopicPartition, OffsetAndMetadata> offsets) {
		forEach(this.interceptors, (interceptor) -> interceptor.onCommit(offsets));
	}

	@Override
	public void close() {
		forEach(this.owned, AutoCloseable::close);
	}

	/**
	 * Call each plugin, also after one has failed.
	 */
	private static <T> void forEach(List<T> plugins, ThrowingConsumer<T> action) {
		for (T plugin : plugins) {
			try {
				action.acceptWithException(plugin);
			}
			catch (Exception ex) {
				logger.warn(plugin.getClass().getName() + " failed; the consumer goes on", ex);
			}
		}
	}

}
