package io.github.asyncapikafka.internal.forward;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.position.PositionJournal;
import io.github.asyncapikafka.internal.settle.Attempt;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.FailedCall;
import io.github.asyncapikafka.internal.timing.Schedulers;
import io.github.asyncapikafka.retry.ForwardingProducerCustomizer;
import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.function.SingletonSupplier;

/**
 * Sends failed records to their next topic, for all bound listeners. It has no thread
 * until one of them starts, and stops after the last of them.
 */
public final class Forwarder implements SmartLifecycle {

	private final FailureLog log = new FailureLog();

	private final Map<Map<String, Object>, Sender> senders = new ConcurrentHashMap<>();

	private final Map<Object, Sender> sendersByGroup = new HashMap<>();

	private final Supplier<Map<String, Object>> producerProperties;

	private final ForwardingProducerCustomizer customizer;

	private final Function<Map<String, Object>, TopicLookup> topics;

	private final Supplier<ForwardingObserver> observer;

	private @Nullable ThreadPoolTaskScheduler scheduler;

	private @Nullable ThreadPoolTaskScheduler compressor;

	/**
	 * Looking a journal up blocks, so that has a thread of its own. It ends when it is
	 * idle.
	 */
	private final Executor journalThread = Schedulers.onDemand("asyncapi-journal");

	private volatile boolean running;

	/**
	 * Create a forwarder.
	 * @param producerProperties the settings of the application's producer, or none
	 * @param customizer has the last word on each producer
	 * @param topics looks topics up in the cluster of a consumer with the given settings
	 * @param observer supplies the observer when the first listener starts
	 */
	public Forwarder(Supplier<Map<String, Object>> producerProperties, ForwardingProducerCustomizer customizer,
			Function<Map<String, Object>, TopicLookup> topics, Supplier<ForwardingObserver> observer) {
		this.producerProperties = producerProperties;
		this.customizer = customizer;
		this.topics = topics;
		this.observer = SingletonSupplier.of(observer);
	}

	public TopicLookup topics(Map<String, Object> consumerProperties) {
		return this.topics.apply(consumerProperties);
	}

	public ForwardingObserver observer() {
		return this.observer.get();
	}

	public synchronized Sender senderFor(Map<String, Object> consumerProperties) {
		if (this.scheduler == null || this.compressor == null) {
			this.scheduler = Schedulers.start("asyncapi-forwarder");
			this.scheduler.scheduleWithFixedDelay(this.log::flush, FailureLog.INTERVAL);
			// Compressing one large record takes long enough to hold up every topic
			this.compressor = Schedulers.start("asyncapi-forwarder-compression");
		}
		String clientId = CommonClientConfigs.CLIENT_ID_CONFIG;
		String owner = String
			.valueOf(this.producerProperties.get().getOrDefault(clientId, consumerProperties.get(clientId)));
		Producers producers = new Producers(() -> connection(consumerProperties), owner, this.customizer,
				this.compressor);
		TopicSender.Context context = new TopicSender.Context(producers, this.scheduler.getScheduledExecutor(),
				topics(consumerProperties), observer());
		Sender sender = this.senders.computeIfAbsent(connection(consumerProperties), (key) -> new Sender(context));
		Sender former = this.sendersByGroup.put(consumerProperties.get(CommonClientConfigs.GROUP_ID_CONFIG), sender);
		if (former != null && !this.sendersByGroup.containsValue(former)) {
			// Its producers would go on calling a cluster that was left, or with old
			// credentials
			former.producers.release();
		}
		return sender;
	}

	/**
	 * Error topics are in the cluster that the consumer reads, so the application's
	 * producer lends its credentials only when it writes to the same one.
	 * @param consumer the consumer's settings
	 * @return the settings of a producer beside it
	 */
	public Map<String, Object> connection(Map<String, Object> consumer) {
		Map<String, Object> producer = this.producerProperties.get();
		return ProducerSettings.inherit(servers(producer).equals(servers(consumer)) ? producer : consumer);
	}

	/**
	 * Return the settings of another producer of the starter's, with the application's
	 * time-out and what its customizer changes.
	 * @param connection the result of {@link #connection}
	 * @param own what that producer would like
	 * @return the settings
	 */
	public Map<String, Object> customized(Map<String, Object> connection, Map<String, Object> own) {
		Map<String, Object> settings = new HashMap<>(connection);
		settings.putAll(own);
		ProducerSettings.keepTimeout(connection, settings);
		this.customizer.customize(settings);
		return settings;
	}

	private static Object servers(Map<String, Object> properties) {
		String name = CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG;
		return ConfigDef.parseType(name, properties.getOrDefault(name, ""), ConfigDef.Type.LIST);
	}

	public List<String> problems(Predicate<String> topics) {
		return this.senders.values()
			.stream()
			.flatMap((sender) -> sender.topicSenders.entrySet().stream())
			.filter((sender) -> topics.test(sender.getKey()))
			.map((sender) -> sender.getValue().problem())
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
		if (this.scheduler != null && this.compressor != null) {
			this.scheduler.shutdown();
			this.compressor.shutdown();
			this.scheduler = null;
		}
		this.senders.values().forEach((sender) -> sender.producers.close());
		this.senders.clear();
		this.sendersByGroup.clear();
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
	public final class Sender {

		private final Map<String, TopicSender> topicSenders = new ConcurrentHashMap<>();

		private final Map<String, PositionJournal> journals = new ConcurrentHashMap<>();

		private final Set<String> transactionalIds = ConcurrentHashMap.newKeySet();

		private final Producers producers;

		private final TopicSender.Context context;

		private Sender(TopicSender.Context context) {
			this.producers = context.producers();
			this.context = context;
		}

		/**
		 * Make a failed record's next copy.
		 * @param delivery the failed record
		 * @param onAcknowledged is called once the broker has the copy, on any thread
		 * @return the copy, which has yet to be sent
		 */
		public Forward prepare(Delivery delivery, BiConsumer<Forward, @Nullable RecordMetadata> onAcknowledged) {
			OperationAttempt attempt = OperationAttempt.of(delivery);
			FailedCall call = delivery.failedCall();
			Failure failure = Failure.of(call.cause());
			boolean dead = delivery.delay() < 0;
			String next = dead ? attempt.chain().dlq() : attempt.forAttempt(attempt.number() + 1).topic();
			Forwarder.this.log.failed(delivery, failure, next);
			ProducerRecord<byte[], byte[]> copy = Copies.showsItsFailure(delivery)
					? Copies.ofTrace(delivery.wire(), next) : Copies.of(delivery, failure, next);
			delivery.copied();
			return new Forward(delivery, copy, dead, call.scope(), onAcknowledged);
		}

		public ForwardingObserver observer() {
			return this.context.observer();
		}

		public PositionJournal journal(Attempt attempt) {
			Operation operation = ((OperationAttempt) attempt).operation();
			return this.journals.computeIfAbsent(operation.id(), (id) -> new JournalSender(operation, this.producers,
					this.context.topics(), Forwarder.this.journalThread));
		}

		/**
		 * Send a copy until the broker has it, or its record is released.
		 * @param forward the copy
		 */
		public void send(Forward forward) {
			this.topicSenders.computeIfAbsent(forward.copy().topic(), (topic) -> new TopicSender(topic, this.context))
				.submit(forward);
		}

		/**
		 * Return a sender of one consumer's own, which writes copies in transactions.
		 * @param prefix what the application's transactional ids begin with
		 * @return the sender
		 */
		public TransactionalSender transactional(String prefix) {
			String id = takeId(prefix + "forwarder-");
			return new TransactionalSender(this.context, id, () -> releaseId(id));
		}

		/**
		 * Return a transactional id that no other producer of this instance has.
		 * @param prefix what it begins with
		 * @return the id, which ends in the lowest free number
		 */
		public String takeId(String prefix) {
			// The same ids after a restart, since a broker remembers each for days
			return Stream.iterate(0, (n) -> n + 1)
				.map((n) -> prefix + n)
				.filter(this.transactionalIds::add)
				.findFirst()
				.orElseThrow();
		}

		public void releaseId(String id) {
			this.transactionalIds.remove(id);
		}

	}

}
