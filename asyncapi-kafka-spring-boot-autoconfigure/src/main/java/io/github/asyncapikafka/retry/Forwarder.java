package io.github.asyncapikafka.retry;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.retrytopic.DestinationTopic;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.util.function.SingletonSupplier;

/**
 * Sends failed records to their next topic, for all bound listeners. It has no thread and
 * no producer until one of them starts, and stops after the last of them.
 */
public final class Forwarder implements SmartLifecycle {

	private final MemoryBudget unacknowledged = new MemoryBudget();

	private final MemoryBudget notYetDue = new MemoryBudget();

	private final FailureLog log = new FailureLog();

	private final Map<Map<String, Object>, Sender> senders = new ConcurrentHashMap<>();

	private final Supplier<Map<String, Object>> producerProperties;

	private final TopicLookup topics;

	private final Supplier<ForwardingObserver> observer;

	private @Nullable ScheduledExecutorService scheduler;

	private volatile boolean running;

	/**
	 * Create a forwarder.
	 * @param producerProperties the settings of the application's producer, or none
	 * @param topics looks topics up
	 * @param observer supplies the observer when the first listener starts
	 */
	public Forwarder(Supplier<Map<String, Object>> producerProperties, TopicLookup topics,
			Supplier<ForwardingObserver> observer) {
		this.producerProperties = producerProperties;
		this.topics = topics;
		this.observer = SingletonSupplier.of(observer);
	}

	synchronized Sender senderFor(Map<String, Object> consumerProperties) {
		if (this.scheduler == null) {
			CustomizableThreadFactory threads = new CustomizableThreadFactory("asyncapi-forwarder-");
			threads.setDaemon(true);
			this.scheduler = new ScheduledThreadPoolExecutor(1, threads, new ThreadPoolExecutor.DiscardPolicy());
			long interval = FailureLog.INTERVAL.toMillis();
			this.scheduler.scheduleWithFixedDelay(this.log::flush, interval, interval, TimeUnit.MILLISECONDS);
		}
		Lane.Context context = new Lane.Context(this.scheduler, this.topics, this.observer.get());
		return this.senders.computeIfAbsent(connection(consumerProperties),
				(key) -> new Sender(new Producers(() -> connection(consumerProperties), context.scheduler()), context));
	}

	/**
	 * Error topics are in the cluster that the consumer reads, so the application's
	 * producer lends its credentials only when it writes to the same one.
	 */
	private Map<String, Object> connection(Map<String, Object> consumer) {
		Map<String, Object> producer = this.producerProperties.get();
		return Producers.inherit(servers(producer).equals(servers(consumer)) ? producer : consumer);
	}

	private static Object servers(Map<String, Object> properties) {
		String name = CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG;
		return ConfigDef.parseType(name, properties.getOrDefault(name, ""), ConfigDef.Type.LIST);
	}

	ForwardingConsumerFactory.Role delaying(Map<String, Hop> hops) {
		return (wire, properties) -> {
			String name = ConsumerConfig.MAX_POLL_RECORDS_CONFIG;
			int maxPollRecords = (Integer) ConfigDef.parseType(name,
					properties.getOrDefault(name, ConsumerConfig.DEFAULT_MAX_POLL_RECORDS), ConfigDef.Type.INT);
			return new DelayingConsumer(wire, hops, this.notYetDue, this.observer.get(), maxPollRecords);
		};
	}

	List<String> problems() {
		return this.senders.values()
			.stream()
			.flatMap((sender) -> sender.lanes.values().stream())
			.map(Lane::problem)
			.filter(Objects::nonNull)
			.sorted()
			.toList();
	}

	@Override
	public void start() {
		this.running = true;
	}

	@Override
	public synchronized void stop() {
		this.running = false;
		if (this.scheduler != null) {
			this.scheduler.shutdownNow();
			this.scheduler = null;
		}
		this.senders.values().forEach((sender) -> sender.producers.close());
		this.senders.clear();
		this.log.flush();
	}

	@Override
	public boolean isRunning() {
		return this.running;
	}

	@Override
	public int getPhase() {
		return Integer.MIN_VALUE;
	}

	/**
	 * Forwards to one cluster.
	 */
	final class Sender {

		private final Map<String, Lane> lanes = new ConcurrentHashMap<>();

		private final Producers producers;

		private final Lane.Context context;

		private Sender(Producers producers, Lane.Context context) {
			this.producers = producers;
			this.context = context;
		}

		Forward send(ConsumerRecord<ByteBuffer, ByteBuffer> wire, Hop hop, Exception exception) {
			Failure failure = Failure.of(exception);
			DestinationTopic next = hop.next(failure);
			String topic = Objects.requireNonNull(next.getDestinationName());
			// Rounded up, so that a retry is never early
			long dueTime = System.currentTimeMillis() + 1 + next.getDestinationDelay();
			ProducerRecord<byte[], byte[]> copy = new ProducerRecord<>(topic, null, WireRecords.copy(wire.key()),
					WireRecords.copy(wire.value()), FailureHeaders.write(wire, hop, failure, dueTime));
			Forwarder.this.log.failed(wire, hop, failure, next);
			Forward forward = new Forward(copy, hop.operation(), next.isDltTopic(), Forwarder.this.unacknowledged);
			this.lanes.computeIfAbsent(topic, (key) -> new Lane(key, this.producers, this.context)).submit(forward);
			return forward;
		}

		boolean isOverBudget() {
			return Forwarder.this.unacknowledged.isExceeded();
		}

	}

}
