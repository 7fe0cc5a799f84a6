package io.github.asyncapikafka.internal.call;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.support.AopUtils;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.ProducerPostProcessor;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.ThrowingConsumer;

/**
 * The producer that the application sees in a shared transaction, for one thread at a
 * time. During a call it does with a record what Kafka's producer does before it sends
 * one, and holds the bytes. Outside a call it passes the steps of the transaction on, so
 * that the factory's post-processors see those too.
 */
final class HoldingProducer implements InvocationHandler {

	private static final ConfigDef SETTINGS = new ConfigDef();

	static {
		Stream
			.of(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG,
					ProducerConfig.PARTITIONER_CLASS_CONFIG)
			.forEach((name) -> SETTINGS.define(name, ConfigDef.Type.CLASS, null, ConfigDef.Importance.LOW, ""));
		SETTINGS.define(ProducerConfig.INTERCEPTOR_CLASSES_CONFIG, ConfigDef.Type.LIST, "", ConfigDef.Importance.LOW,
				"");
		SETTINGS.define(ProducerConfig.configDef().configKeys().get(ProducerConfig.MAX_REQUEST_SIZE_CONFIG));
	}

	private final List<AutoCloseable> owned = new ArrayList<>();

	private final SharedProducer shared;

	private final Serializer<Object> keys;

	private final Serializer<Object> values;

	private final @Nullable Partitioner partitioner;

	private final List<ProducerInterceptor<Object, Object>> interceptors;

	private final int mostBytes;

	private final Producer<Object, Object> processed;

	private final Map<String, List<PartitionInfo>> known = new HashMap<>();

	private long askedAt;

	private @Nullable HeldOutputs outputs;

	/**
	 * The partitions of the last record's topic, and the same as a partitioner wants
	 * them.
	 */
	private List<PartitionInfo> partitions = List.of();

	private Cluster cluster = Cluster.empty();

	@SuppressWarnings("unchecked")
	HoldingProducer(SharedProducer shared, DefaultKafkaProducerFactory<Object, Object> factory,
			Map<String, Object> settings) {
		this.shared = shared;
		AbstractConfig config = new AbstractConfig(SETTINGS, settings, false);
		this.keys = serializer(factory.getKeySerializer(), config, true);
		this.values = serializer(factory.getValueSerializer(), config, false);
		this.partitioner = config.getConfiguredInstance(ProducerConfig.PARTITIONER_CLASS_CONFIG, Partitioner.class);
		this.interceptors = (List<ProducerInterceptor<Object, Object>>) (List<?>) config
			.getConfiguredInstances(ProducerConfig.INTERCEPTOR_CLASSES_CONFIG, ProducerInterceptor.class);
		this.mostBytes = config.getInt(ProducerConfig.MAX_REQUEST_SIZE_CONFIG);
		this.owned.addAll(this.interceptors);
		Stream.ofNullable(this.partitioner).forEach(this.owned::add);
		Producer<Object, Object> producer = (Producer<Object, Object>) Proxy
			.newProxyInstance(Producer.class.getClassLoader(), new Class<?>[] { Producer.class }, this);
		for (ProducerPostProcessor<Object, Object> postProcessor : factory.getPostProcessors()) {
			producer = postProcessor.apply(producer);
		}
		this.processed = producer;
	}

	/**
	 * Return the factory's serializer, which its other producers may use too, or else one
	 * of this producer's own.
	 */
	@SuppressWarnings("unchecked")
	private Serializer<Object> serializer(@Nullable Serializer<Object> given, AbstractConfig config, boolean isKey) {
		if (given != null) {
			return given;
		}
		String name = isKey ? ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG : ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG;
		Serializer<Object> serializer = config.getConfiguredInstance(name, Serializer.class);
		if (serializer == null) {
			throw new ConfigException(name, null, "must be non-null.");
		}
		serializer.configure(config.originals(), isKey);
		this.owned.add(serializer);
		return serializer;
	}

	/**
	 * Return a producer's settings without the plugins that this class runs.
	 */
	static Map<String, Object> withoutPlugins(Map<String, Object> settings) {
		Map<String, Object> rest = new HashMap<>(settings);
		rest.keySet()
			.removeIf(
					(name) -> SETTINGS.names().contains(name) && !name.equals(ProducerConfig.MAX_REQUEST_SIZE_CONFIG));
		return rest;
	}

	/**
	 * Return this producer inside the factory's post-processors.
	 */
	Producer<Object, Object> asProducer() {
		return this.processed;
	}

	/**
	 * Begin a call, or end it with {@code null}.
	 */
	void holdIn(@Nullable HeldOutputs outputs) {
		this.outputs = outputs;
	}

	@Override
	@SuppressWarnings("unchecked")
	public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
		HeldOutputs outputs = this.outputs;
		String name = method.getName();
		if (name.equals("send")) {
			Assert.state(outputs != null, "The producer of a shared transaction can only send during a call");
			return send((ProducerRecord<Object, Object>) arguments[0],
					(arguments.length > 1) ? (Callback) arguments[1] : null, outputs);
		}
		if (outputs != null && name.equals("sendOffsetsToTransaction")) {
			outputs.add((Map<TopicPartition, OffsetAndMetadata>) arguments[0], (ConsumerGroupMetadata) arguments[1]);
			return null;
		}
		Assert.state(outputs == null || !name.endsWith("Transaction"),
				"A call cannot end the transaction that it shares with others");
		return switch (name) {
			case "close" -> null;
			case "equals" -> proxy == arguments[0];
			case "hashCode" -> System.identityHashCode(proxy);
			default -> (outputs != null && name.equals("flush")) ? null
					: AopUtils.invokeJoinpointUsingReflection(this.shared.kafka(), method, arguments);
		};
	}

	private Future<RecordMetadata> send(ProducerRecord<Object, Object> given, @Nullable Callback callback,
			HeldOutputs outputs) {
		ProducerRecord<Object, Object> record = given;
		for (ProducerInterceptor<Object, Object> interceptor : this.interceptors) {
			AtomicReference<ProducerRecord<Object, Object>> result = new AtomicReference<>(record);
			Plugins.notify(interceptor, () -> result.set(interceptor.onSend(result.get())));
			record = Objects.requireNonNull(result.get());
		}
		RecordMetadata metadata = new RecordMetadata(
				new TopicPartition(record.topic(), RecordMetadata.UNKNOWN_PARTITION), -1, 0, -1, -1, -1);
		RuntimeException failure = null;
		try {
			metadata = hold(record, outputs);
		}
		catch (RuntimeException ex) {
			failure = ex;
		}
		acknowledge(metadata, failure, record.headers());
		if (failure instanceof ApiException refusal) {
			outputs.failed(refusal);
		}
		else if (failure != null) {
			throw failure;
		}
		if (callback != null) {
			callback.onCompletion(metadata, failure);
		}
		return (failure != null) ? CompletableFuture.failedFuture(failure)
				: CompletableFuture.completedFuture(metadata);
	}

	private void acknowledge(RecordMetadata metadata, @Nullable Exception failure, Headers headers) {
		for (ProducerInterceptor<Object, Object> interceptor : this.interceptors) {
			Plugins.notify(interceptor, () -> interceptor.onAcknowledgement(metadata, failure, headers));
		}
	}

	private RecordMetadata hold(ProducerRecord<Object, Object> record, HeldOutputs outputs) {
		String topic = record.topic();
		long now = Instant.now().toEpochMilli();
		List<PartitionInfo> partitions = partitionsFor(topic, now);
		byte[] key = serialize(this.keys, record, record.key());
		byte[] value = serialize(this.values, record, record.value());
		Integer partition = record.partition();
		if (partition == null && this.partitioner != null) {
			partition = this.partitioner.partition(topic, record.key(), key, record.value(), value,
					cluster(partitions));
		}
		if (partition != null && partition >= partitions.size()) {
			throw new TimeoutException(
					"Topic %s has %d partitions, and not partition %d".formatted(topic, partitions.size(), partition));
		}
		long timestamp = (record.timestamp() != null) ? record.timestamp() : now;
		ProducerRecord<byte[], byte[]> held = new ProducerRecord<>(topic, partition, timestamp, key, value);
		int size = ((key != null) ? key.length : 0) + ((value != null) ? value.length : 0);
		for (Header header : record.headers()) {
			byte[] bytes = header.value();
			held.headers().add(header.key(), (bytes != null) ? bytes.clone() : null);
			size += header.key().length() + ((bytes != null) ? bytes.length : 0);
		}
		if (size > this.mostBytes) {
			throw new RecordTooLargeException("The message has %d bytes when serialized, and max.request.size is %d"
				.formatted(size, this.mostBytes));
		}
		outputs.add(held, size);
		return new RecordMetadata(
				new TopicPartition(topic, (partition != null) ? partition : RecordMetadata.UNKNOWN_PARTITION), -1, 0,
				timestamp, (key != null) ? key.length : -1, (value != null) ? value.length : -1);
	}

	/**
	 * Ask for a topic's partitions at most once a millisecond, since that takes a lock
	 * that the transactions' thread needs for each record.
	 */
	private List<PartitionInfo> partitionsFor(String topic, long now) {
		if (now != this.askedAt) {
			this.askedAt = now;
			this.known.clear();
		}
		List<PartitionInfo> partitions = this.known.get(topic);
		return (partitions != null) ? partitions : this.known.computeIfAbsent(topic, this.shared::partitionsFor);
	}

	private static byte @Nullable [] serialize(Serializer<Object> serializer, ProducerRecord<?, ?> record,
			@Nullable Object data) {
		try {
			byte[] bytes = serializer.serialize(record.topic(), record.headers(), data);
			// Kafka's producer copies them at once, so their owner may use the array
			// again
			return (bytes == null || serializer.getClass() == StringSerializer.class) ? bytes : bytes.clone();
		}
		catch (ClassCastException ex) {
			throw new SerializationException(
					serializer.getClass().getName() + " cannot serialize a " + ClassUtils.getDescriptiveType(data), ex);
		}
	}

	private Cluster cluster(List<PartitionInfo> partitions) {
		if (partitions != this.partitions) {
			this.partitions = partitions;
			this.cluster = new Cluster(null,
					partitions.stream().flatMap((each) -> Stream.of(each.replicas())).distinct().toList(), partitions,
					Set.of(), Set.of());
		}
		return this.cluster;
	}

	void close() {
		this.owned.forEach(
				(plugin) -> Plugins.notify(plugin, () -> ThrowingConsumer.of(AutoCloseable::close).accept(plugin)));
	}

}
