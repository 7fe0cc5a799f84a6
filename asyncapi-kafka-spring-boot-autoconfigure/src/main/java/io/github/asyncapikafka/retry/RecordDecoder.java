package io.github.asyncapikafka.retry;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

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
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.support.serializer.DeserializationException;

/**
 * Applies the application's deserializers and consumer interceptors, as Kafka's consumer
 * would. They work on copies, so whatever they or the listener change is never forwarded.
 */
final class RecordDecoder implements AutoCloseable {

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
	RecordDecoder(ConsumerFactory<?, ?> factory, Map<String, Object> properties) {
		AbstractConfig config = new AbstractConfig(PLUGINS, properties, false);
		boolean configure = HiddenSettings.configuresDeserializers(factory);
		this.keys = deserializer(factory::getKeyDeserializer, configure, config, true);
		this.values = deserializer(factory::getValueDeserializer, configure, config, false);
		this.interceptors = (List<ConsumerInterceptor<Object, Object>>) (List<?>) config
			.getConfiguredInstances(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG, ConsumerInterceptor.class);
		this.owned.addAll(this.interceptors);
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
	 * Decode a record. One that cannot be decoded has the exception as its value, which
	 * the container throws in place of calling the listener.
	 */
	ConsumerRecord<Object, Object> decode(ConsumerRecord<ByteBuffer, ByteBuffer> wire, String mainTopic) {
		Headers headers = new RecordHeaders();
		for (Header header : wire.headers()) {
			byte[] value = header.value();
			headers.add(header.key(), (value != null) ? value.clone() : null);
		}
		boolean isKey = true;
		try {
			Object key = decode(this.keys, mainTopic, headers, wire.key());
			isKey = false;
			return WireRecords.with(wire, key, decode(this.values, mainTopic, headers, wire.value()), headers);
		}
		catch (Exception | StackOverflowError ex) {
			return WireRecords.with(wire, null, new DeserializationException(
					"Failed to deserialize the " + (isKey ? "key" : "value"), null, isKey, ex), headers);
		}
	}

	private static @Nullable Object decode(Deserializer<?> deserializer, String topic, Headers headers,
			@Nullable ByteBuffer bytes) {
		if (bytes == null) {
			return null;
		}
		// The one common deserializer that would not have copied the bytes itself
		return (deserializer.getClass() == StringDeserializer.class) ? deserializer.deserialize(topic, headers, bytes)
				: deserializer.deserialize(topic, headers, WireRecords.copy(bytes));
	}

	ConsumerRecords<Object, Object> intercept(ConsumerRecords<Object, Object> records) {
		ConsumerRecords<Object, Object> result = records;
		for (ConsumerInterceptor<Object, Object> interceptor : this.interceptors) {
			try {
				result = interceptor.onConsume(result);
			}
			catch (RuntimeException ex) {
				warn(interceptor, ex);
			}
		}
		return result;
	}

	void committed(Map<TopicPartition, OffsetAndMetadata> offsets) {
		for (ConsumerInterceptor<Object, Object> interceptor : this.interceptors) {
			try {
				interceptor.onCommit(offsets);
			}
			catch (RuntimeException ex) {
				warn(interceptor, ex);
			}
		}
	}

	@Override
	public void close() {
		for (AutoCloseable plugin : this.owned) {
			try {
				plugin.close();
			}
			catch (Exception ex) {
				warn(plugin, ex);
			}
		}
	}

	private static void warn(Object plugin, Exception ex) {
		logger.warn(plugin.getClass().getName() + " failed; the consumer goes on", ex);
	}

}
