package io.github.asyncapikafka.internal.container;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.call.DeadLetterHandler;
import io.github.asyncapikafka.internal.consumer.PollLimits;
import io.github.asyncapikafka.internal.consumer.RecordDecoder;
import io.github.asyncapikafka.internal.consumer.Wakeups;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.timing.Ticker;
import io.github.asyncapikafka.internal.topology.DltGroup;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.retry.FailureHeaders;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.event.ConsumerRetryAuthEvent;
import org.springframework.kafka.event.ConsumerRetryAuthSuccessfulEvent;
import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.listener.ConsumerAwareMessageListener;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.util.CollectionUtils;

/**
 * Reads a listener's DLQs for its {@code @DltHandler} in a {@link DltGroup}, which
 * instances with {@code @RetryableTopic} may share. It is an ordinary container, which
 * lasts from the start of the listener's consumers to their stop.
 */
final class DltReader implements ConsumerAwareMessageListener<ByteBuffer, ByteBuffer>, ConsumerAwareRebalanceListener {

	private static final String SUFFIX = ".dlt";

	/**
	 * How far back a group without offsets begins. Kafka keeps offsets for longer, so
	 * that group has handled no younger letter. It may have handled older ones.
	 */
	private static final Duration LOOK_BACK = Duration.ofDays(1);

	final KafkaMessageListenerContainer<ByteBuffer, ByteBuffer> container;

	private final BoundContainer listener;

	private final String group;

	/** The first attempt of each operation whose DLQ it reads. */
	private final List<OperationAttempt> attempts;

	private final RecordDecoder decoder;

	private final DeadLetterHandler handler;

	/** A call that outlasts it costs the consumer its partitions. */
	private final long maxPollInterval;

	/**
	 * Each partition's last letter, which comes again if its offset could not be
	 * committed.
	 */
	private final Map<TopicPartition, Place> lastHandled = new HashMap<>();

	private volatile @Nullable Call call;

	private volatile boolean refused;

	private volatile @Nullable String memberId;

	private volatile boolean stopping;

	private DltReader(BoundContainer listener, String group, List<OperationAttempt> attempts, String suffix) {
		this.listener = listener;
		this.group = group;
		this.attempts = attempts;
		this.maxPollInterval = PollLimits.of(listener.consumerProperties()).intervalMillis();
		this.decoder = listener.openDecoder();
		this.handler = new DeadLetterHandler(Objects.requireNonNull(listener.setup.deadLetterHandler()),
				listener.getContainerProperties(), this.decoder, listener.setup.shared().forwarder().observer());
		this.container = new KafkaMessageListenerContainer<>(consumers(suffix), properties());
		this.container.setBeanName(listener.getListenerId() + suffix);
		this.container.setApplicationContext(listener.setup.shared().context());
		this.container.setApplicationEventPublisher(this::onEvent);
	}

	/**
	 * Return a reader for each group that a listener's handler needs.
	 */
	static List<DltReader> of(BoundContainer listener) {
		Map<String, List<OperationAttempt>> byGroup = new LinkedHashMap<>();
		for (OperationAttempt first : listener.setup.attempts().values()) {
			String group = DltGroup.of(first.operation(), first.groupId());
			if (group != null && listener.setup.deadLetterHandler() != null) {
				byGroup.computeIfAbsent(group, (key) -> new ArrayList<>()).add(first);
			}
		}
		List<DltReader> readers = new ArrayList<>();
		byGroup.forEach((group, attempts) -> readers
			.add(new DltReader(listener, group, attempts, readers.isEmpty() ? SUFFIX : SUFFIX + (readers.size() + 1))));
		return readers;
	}

	private ConsumerFactory<ByteBuffer, ByteBuffer> consumers(String suffix) {
		ContainerProperties main = this.listener.getContainerProperties();
		ConsumerFactory<?, ?> factory = this.listener.setup.consumers();
		Map<String, Object> settings = this.listener.consumerProperties();
		// A static member has the id of Spring Kafka's, and so takes its place at once.
		// In the main group, that id is taken by the main topic's consumer.
		String member = (this.group.equals(this.listener.getGroupId()) ? suffix : "")
				+ this.listener.clientIdSuffix(0, this.listener.getConcurrency());
		CollectionUtils.mergePropertiesIntoMap(ConsumerSettings.own(main, factory, member), settings);
		settings.putAll(ConsumerRole.forCopies(500));
		settings.put(ConsumerConfig.CLIENT_ID_CONFIG, ConsumerSettings.clientId(main, factory, suffix));
		settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
		settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, "1");
		settings.remove(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG);
		return new DefaultKafkaConsumerFactory<>(settings, new ByteBufferDeserializer(), new ByteBufferDeserializer());
	}

	private ContainerProperties properties() {
		ContainerProperties main = this.listener.getContainerProperties();
		ContainerProperties properties = new ContainerProperties(
				this.attempts.stream().map((first) -> first.chain().dlq()).distinct().toArray(String[]::new));
		properties.setGroupId(this.group);
		properties.setMessageListener(this);
		properties.setConsumerRebalanceListener(this);
		properties.setAckMode(ContainerProperties.AckMode.RECORD);
		Optional.ofNullable(main.getAuthExceptionRetryInterval()).ifPresent(properties::setAuthExceptionRetryInterval);
		properties.setMicrometerEnabled(false);
		properties.setObservationEnabled(main.isObservationEnabled());
		properties.setObservationRegistry(main.getObservationRegistry());
		Optional.ofNullable(main.getObservationConvention()).ifPresent(properties::setObservationConvention);
		return properties;
	}

	void start() {
		if (this.listener.isPauseRequested()) {
			this.container.pause();
		}
		this.container.start();
	}

	boolean isPaused() {
		// A consumer without partitions never says that it has paused
		return this.container.isContainerPaused() || CollectionUtils.isEmpty(this.container.getAssignedPartitions());
	}

	CompletableFuture<?> stop() {
		this.stopping = true;
		CompletableFuture<Boolean> stopped = new CompletableFuture<>();
		this.container.stop(() -> stopped.complete(true));
		return stopped.thenRun(this.decoder::close);
	}

	@Nullable String memberId() {
		return this.stopping ? null : this.memberId;
	}

	/**
	 * Say why no letter reaches the handler, if that is so.
	 */
	@Nullable String stall() {
		Call running = this.call;
		if (running != null && Ticker.SYSTEM.now() - running.began() > this.maxPollInterval) {
			return "The @DltHandler of listener %s is stalled: its call for %s@%d has not returned for more than %d ms, which is its max.poll.interval.ms. A thread dump shows where it waits."
				.formatted(this.listener.setup.name(), running.partition(), running.offset(), this.maxPollInterval);
		}
		return (this.refused && !this.stopping)
				? "The @DltHandler of listener %s is stalled: the brokers refuse its consumer. Check the credentials, and the right to read the DLQ in the group '%s'."
					.formatted(this.listener.setup.name(), this.group)
				: null;
	}

	private void onEvent(Object event) {
		if (event instanceof ConsumerRetryAuthEvent || event instanceof ConsumerRetryAuthSuccessfulEvent) {
			this.refused = event instanceof ConsumerRetryAuthEvent;
		}
		// The listener ends with this part of it, or its letters would go unhandled
		// unseen
		if (event instanceof ConsumerStoppedEvent stopped && !this.stopping) {
			this.listener.fail(stopped.getReason());
		}
	}

	/**
	 * Give the partitions that have no offset one. It is committed, since their next
	 * owner may be Spring Kafka, which would begin at either end.
	 */
	@Override
	public void onPartitionsAssigned(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
		this.memberId = consumer.groupMetadata().memberId();
		Map<TopicPartition, OffsetAndMetadata> committed = Wakeups
			.ignoring(() -> consumer.committed(Set.copyOf(partitions)));
		long since = Ticker.SYSTEM.now() + Ticker.SYSTEM.wallOffset() - LOOK_BACK.toMillis();
		Map<TopicPartition, Long> lacking = partitions.stream()
			.filter((partition) -> committed.get(partition) == null)
			.collect(Collectors.toMap(Function.identity(), (partition) -> since));
		if (lacking.isEmpty()) {
			return;
		}
		// The ends are asked for first, so that a letter that comes meanwhile is read
		Map<TopicPartition, Long> ends = Wakeups.ignoring(() -> consumer.endOffsets(lacking.keySet()));
		Map<TopicPartition, OffsetAndTimestamp> recent = Wakeups.ignoring(() -> consumer.offsetsForTimes(lacking));
		Map<TopicPartition, OffsetAndMetadata> starts = new HashMap<>();
		ends.forEach((partition, end) -> {
			OffsetAndTimestamp first = recent.get(partition);
			starts.put(partition, new OffsetAndMetadata((first != null) ? first.offset() : end));
		});
		starts.forEach(consumer::seek);
		consumer.commitAsync(starts, null);
	}

	@Override
	public void onMessage(ConsumerRecord<ByteBuffer, ByteBuffer> letter, @Nullable Consumer<?, ?> consumer) {
		TopicPartition partition = new TopicPartition(letter.topic(), letter.partition());
		Place place = new Place(letter.offset(), letter.timestamp());
		if (place.equals(this.lastHandled.put(partition, place))) {
			return;
		}
		this.call = new Call(partition, letter.offset(), Ticker.SYSTEM.now());
		try {
			this.attempts.stream().filter((first) -> awaitsHandler(letter, first)).findFirst().ifPresent((first) -> {
				KafkaUtils.setConsumerGroupId(first.groupId());
				this.handler.call(letter, first, Objects.requireNonNull(consumer));
			});
		}
		finally {
			this.call = null;
		}
	}

	/**
	 * Return whether a letter is an operation's, and its sender has not called the
	 * handler. Spring Kafka never has. It keeps an origin that the record came with, so
	 * only one that names this topic can show that the letter is another group's.
	 */
	private boolean awaitsHandler(ConsumerRecord<?, ?> letter, OperationAttempt first) {
		if (!letter.topic().equals(first.chain().dlq())) {
			return false;
		}
		Headers headers = letter.headers();
		String topic = FailureHeaders.readTopic(headers);
		boolean ofThisTopic = topic == null || first.isMain(topic);
		if (FailureHeaders.areTheStarters(headers)) {
			return ofThisTopic && this.group.equals(HeaderValues.text(headers, DeadLetterHandler.LEFT_TO_GROUP));
		}
		String failedIn = FailureHeaders.readGroupId(headers);
		return !ofThisTopic || failedIn == null || failedIn.equals(first.groupId())
				|| first.chain().retries().stream().anyMatch((retry) -> failedIn.equals(retry.group()));
	}

	/** The time tells a letter from one at the same offset of a recreated topic. */
	private record Place(long offset, long time) {
	}

	private record Call(TopicPartition partition, long offset, long began) {
	}

}
