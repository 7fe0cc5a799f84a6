package io.github.asyncapikafka.internal.steering;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.client.KafkaClients;
import io.github.asyncapikafka.internal.client.Reading;
import io.github.asyncapikafka.internal.connection.Connection;
import io.github.asyncapikafka.internal.index.OperationQueue;
import io.github.asyncapikafka.internal.index.Queues;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.Answers;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.timing.Schedulers;
import io.github.asyncapikafka.topology.Operation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Reads the journals of all operations once a second. Those that are reached in the same
 * way share their requests, their consumer and their thread, so the cost does not grow
 * with the number of operations, and a cluster that is away holds up no other.
 */
final class JournalFollower {

	private static final Log logger = LogFactory.getLog(JournalFollower.class);

	private static final Duration TICK = Duration.ofMillis(200);

	/** The ticks between two readings, unless an action has just been seen. */
	private static final int USUAL_TICKS = 5;

	/**
	 * The ticks until a journal that was denied is tried again, and until connections are
	 * compared again.
	 */
	private static final int SLOW_TICKS = 50;

	final Queues queues;

	private final Map<String, SteeredOperation> operations = new TreeMap<>();

	private final Map<String, SteeringJournal> journals = new ConcurrentHashMap<>();

	private final Set<String> denied = ConcurrentHashMap.newKeySet();

	private final Set<Connection> reading = ConcurrentHashMap.newKeySet();

	private final ThreadPoolTaskScheduler scheduler = Schedulers.start("asyncapi-steering");

	private final ExecutorService readers;

	private Map<Connection, List<OperationQueue>> byConnection = Map.of();

	private List<OperationQueue> grouped = List.of();

	private long ticks;

	JournalFollower(Queues queues, List<Operation> operations) {
		this.queues = queues;
		operations.forEach((each) -> this.operations.put(each.id(), new SteeredOperation(each, queues.bindings)));
		CustomizableThreadFactory threads = new CustomizableThreadFactory("asyncapi-steering-reader-");
		threads.setDaemon(true);
		this.readers = Executors.newCachedThreadPool(threads);
	}

	/** Begin to read, and to run a task now and then. */
	void start(Runnable chore) {
		if (!this.operations.isEmpty()) {
			this.scheduler.scheduleWithFixedDelay(this::tick, TICK);
			this.scheduler.scheduleWithFixedDelay(chore, TICK.multipliedBy(SLOW_TICKS));
		}
	}

	void stop() {
		this.scheduler.shutdown();
		this.readers.shutdownNow();
		try {
			// Otherwise a reader could open the Admin client again after that is closed
			this.readers.awaitTermination(2, TimeUnit.SECONDS);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
		this.queues.close();
	}

	Map<String, SteeredOperation> operations() {
		return this.operations;
	}

	SteeredOperation operation(OperationQueue queue) {
		return Objects.requireNonNull(this.operations.get(queue.id()));
	}

	SteeringJournal journal(OperationQueue queue) {
		return this.journals.computeIfAbsent(queue.journal(), SteeringJournal::new);
	}

	private void tick() {
		try {
			beginReadings(this.ticks++);
		}
		catch (RuntimeException ex) {
			// Records wait for the first reading, so health must say why there is none
			this.operations.values().forEach((operation) -> operation.failed(ex));
		}
	}

	private void beginReadings(long tick) {
		boolean usual = tick % USUAL_TICKS == 0;
		List<OperationQueue> all = usual ? List.copyOf(this.queues.all()) : this.grouped;
		if (tick % SLOW_TICKS == 0 || !all.equals(this.grouped)) {
			this.denied.clear();
			this.queues.pool.closeIdle();
			this.byConnection = all.stream()
				.collect(Collectors.groupingBy((queue) -> Connection.of(this.queues.clients(queue).settings().get())));
			this.grouped = all;
		}
		this.byConnection.forEach((connection, queues) -> {
			List<OperationQueue> due = queues.stream()
				.filter((queue) -> (usual || operation(queue).isEager()) && !this.denied.contains(queue.journal()))
				.toList();
			if (!due.isEmpty() && this.reading.add(connection)) {
				this.readers.execute(() -> followInBackground(connection, due));
			}
		});
	}

	private void followInBackground(Connection connection, List<OperationQueue> queues) {
		try {
			follow(queues);
			queues.forEach(this::confirm);
		}
		catch (RuntimeException ex) {
			if (!this.readers.isShutdown()) {
				queues.forEach((queue) -> operation(queue).failed(ex));
			}
		}
		finally {
			this.reading.remove(connection);
		}
	}

	/**
	 * Read what is new in the journals of some operations that share a connection.
	 */
	void follow(List<OperationQueue> queues) {
		KafkaClients clients = this.queues.clients(queues.get(0));
		Map<SteeringJournal, List<OperationQueue>> users = queues.stream()
			.collect(Collectors.groupingBy(this::journal));
		long askedAt = System.nanoTime();
		Answers<String, TopicOffsets> topics = TopicOffsets.read(clients.admin(),
				queues.stream().map(OperationQueue::journal).toList());
		Map<String, KafkaException> failures = new HashMap<>(topics.failures());
		failures.values().removeIf(UnknownTopicOrPartitionException.class::isInstance);
		java.util.function.Consumer<SteeringJournal> upToDate = (journal) -> users.getOrDefault(journal, List.of())
			.forEach((queue) -> operation(queue).follow(() -> journal.entries(queue)));
		Map<SteeringJournal, Long> behind = new HashMap<>();
		for (SteeringJournal journal : users.keySet()) {
			TopicOffsets topic = topics.values().get(journal.partition.topic());
			if (!failures.containsKey(journal.partition.topic())) {
				journal.describe(topic, askedAt);
				if (topic != null && topic.end(0) > journal.next()) {
					behind.put(journal, topic.end(0));
				}
				else {
					upToDate.accept(journal);
				}
			}
		}
		while (!behind.isEmpty()) {
			try {
				clients.read(SteeringEntry.KEY_PREFIX, Reading.JOURNAL, (consumer) -> read(consumer, behind, upToDate));
			}
			catch (KafkaException ex) {
				List<String> unread = behind.keySet().stream().map((journal) -> journal.partition.topic()).toList();
				List<String> refused = unread.stream()
					.filter((topic) -> ex instanceof TopicAuthorizationException denial
							&& denial.unauthorizedTopics().contains(topic))
					.toList();
				(refused.isEmpty() ? unread : refused).forEach((topic) -> failures.put(topic, ex));
				behind.keySet().removeIf((journal) -> failures.containsKey(journal.partition.topic()));
			}
		}
		queues.forEach((queue) -> Stream.ofNullable(failures.get(queue.journal())).forEach((ex) -> failed(queue, ex)));
	}

	private void failed(OperationQueue queue, KafkaException cause) {
		if (cause instanceof AuthorizationException) {
			this.denied.add(queue.journal());
		}
		if (!this.readers.isShutdown()) {
			operation(queue).failed(cause);
		}
	}

	/** Read each journal up to an offset, and then take it out of the map. */
	private static void read(Consumer<ByteBuffer, ByteBuffer> consumer, Map<SteeringJournal, Long> ends,
			java.util.function.Consumer<SteeringJournal> upToDate) {
		Map<SteeringJournal, Long> positions = new HashMap<>();
		ends.keySet().forEach((journal) -> positions.put(journal, journal.next()));
		consumer.assign(ends.keySet().stream().map((journal) -> journal.partition).toList());
		positions.forEach((journal, next) -> consumer.seek(journal.partition, next));
		Deadline silence = Deadline.in(AdminQueries.TIMEOUT);
		while (!ends.isEmpty()) {
			ConsumerRecords<ByteBuffer, ByteBuffer> records = consumer.poll(Duration.ofMillis(50));
			for (SteeringJournal journal : List.copyOf(ends.keySet())) {
				long to = consumer.position(journal.partition, AdminQueries.TIMEOUT);
				long from = Objects.requireNonNull(positions.put(journal, to));
				journal.read(records.records(journal.partition), from, to);
				silence = (to > from) ? Deadline.in(AdminQueries.TIMEOUT) : silence;
				if (journal.next() >= ends.getOrDefault(journal, 0L)) {
					ends.remove(journal);
					upToDate.accept(journal);
				}
			}
			if (silence.hasPassed()) {
				throw new TimeoutException("No broker has sent its records");
			}
		}
	}

	/** Write what this instance has done about an operation's recent actions. */
	void confirm(OperationQueue queue) {
		Map<String, @Nullable JsonNode> answers = operation(queue).answers();
		try {
			if (!answers.isEmpty()) {
				journal(queue).append(this.queues.clients(queue), answers);
			}
		}
		catch (KafkaException ex) {
			logger.debug("The journal '" + queue.journal() + "' takes no confirmation now", ex);
		}
	}

}
