package io.github.asyncapikafka.internal.index;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.client.ClientPool;
import io.github.asyncapikafka.internal.client.KafkaClients;
import io.github.asyncapikafka.internal.decoding.ValueDecoders;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.forward.JournalTopic;
import io.github.asyncapikafka.internal.inspection.Answers;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.journal.Contents;
import io.github.asyncapikafka.internal.journal.Journal;
import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topic;
import io.github.asyncapikafka.topology.Topology;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * The queues of a running application, and the means to look at them.
 */
public final class Queues {

	private final IndexBudget budget;

	public final ListenerBindings bindings;

	private final ClusterAdmin admin;

	public final ClientPool pool;

	public final ValueDecoders decoders;

	private final Map<String, Expiry> expiries = new ConcurrentHashMap<>();

	private final Map<String, Witness> witnesses = new ConcurrentHashMap<>();

	private final Map<String, OpenLetters> openLetters = new ConcurrentHashMap<>();

	private final long startedAt = System.currentTimeMillis();

	private final Map<String, Indexer> indexers = new ConcurrentHashMap<>();

	private final Map<String, Journal> journals = new ConcurrentHashMap<>();

	private final EmptyGroups emptyGroups = new EmptyGroups();

	private final Topology topology;

	private final boolean createTopics;

	private final Supplier<Map<String, Object>> defaultConnection;

	private @Nullable List<Binding> bound;

	private Map<String, OperationQueue> byOperation = Map.of();

	public Queues(Topology topology, ListenerBindings bindings, ClusterAdmin admin,
			Supplier<Map<String, Object>> defaultConnection, Forwarder forwarder, boolean createTopics) {
		this.topology = topology;
		this.budget = IndexBudget.ofTheHeap((int) topology.operations()
			.stream()
			.flatMap((operation) -> Stream.ofNullable(operation.chain()))
			.map(Chain::dlq)
			.distinct()
			.count());
		this.bindings = bindings;
		this.admin = admin;

		this.defaultConnection = defaultConnection;
		this.pool = new ClientPool(forwarder);
		this.decoders = new ValueDecoders(bindings);
		this.createTopics = createTopics;
	}

	/** Listeners may come and go at any time. */
	private synchronized Map<String, OperationQueue> current() {
		List<Binding> bound = this.bindings.all();
		if (!bound.equals(this.bound)) {
			this.bound = bound;
			this.byOperation = OperationQueue.byOperation(this.topology, bound);
		}
		return this.byOperation;
	}

	public Collection<OperationQueue> all() {
		return current().values();
	}

	public OperationQueue get(String operation) {
		Map<String, OperationQueue> queues = current();
		OperationQueue queue = queues.get(operation);
		if (queue == null) {
			throw new DeadLetterException(DeadLetterException.Reason.UNKNOWN_OPERATION,
					"No operation '%s' has a DLQ and a consumer group. Those that do are %s.".formatted(operation,
							queues.keySet()));
		}
		return queue;
	}

	public KafkaClients clients(OperationQueue queue) {
		return new KafkaClients(this.admin, this.pool, () -> settings(queue));
	}

	private Map<String, Object> settings(OperationQueue queue) {
		Binding binding = current().getOrDefault(queue.id(), queue).binding();
		try {
			return (binding != null) ? this.bindings.consumerProperties(binding) : this.defaultConnection.get();
		}
		catch (NoSuchElementException ex) {
			// The listener has just gone
			return this.defaultConnection.get();
		}
	}

	public Journal journal(OperationQueue queue) {
		return this.journals.computeIfAbsent(queue.journal(), (topic) -> new Journal(topic, clients(queue)));
	}

	public Indexer indexer(String dlq) {
		return this.indexers.computeIfAbsent(dlq,
				(key) -> new Indexer(dlq,
						this.topology.operations()
							.stream()
							.filter((operation) -> operation.chain() != null && operation.chain().dlq().equals(dlq))
							.map(Operation::topic)
							.collect(Collectors.toSet()),
						this.budget));
	}

	/** Return an operation's part of its journal as it is now. */
	public Contents readJournal(OperationQueue queue) {
		return readJournal(queue, TopicOffsets.read(clients(queue).admin(), List.of(queue.journal())));
	}

	Contents readJournal(OperationQueue queue, Answers<String, TopicOffsets> journals) {
		Journal journal = journal(queue);
		TopicOffsets offsets = null;
		try {
			offsets = journals.get(queue.journal());
		}
		catch (UnknownTopicOrPartitionException | TopicAuthorizationException ex) {
			// A journal that was never created is also denied until the plan grants its
			// ACLs
			if (ex instanceof TopicAuthorizationException && journal.contents().exists()) {
				throw ex;
			}
		}
		return journal.catchUp(offsets).about(queue::covers);
	}

	/** Create an operation's journal if need be, and read it. */
	public void ensureJournal(OperationQueue queue) {
		boolean exists = readJournal(queue).exists();
		Topic topic = this.topology.topics()
			.stream()
			.filter((each) -> each.name().equals(queue.journal()))
			.findFirst()
			.orElseThrow();
		try {
			new JournalTopic(queue.id(), topic, clients(queue).cluster()).ensure(exists, this.createTopics);
		}
		catch (JournalTopic.Unusable ex) {
			throw new DeadLetterException(DeadLetterException.Reason.UNAVAILABLE, String.valueOf(ex.getMessage()));
		}
		if (!exists) {
			readJournal(queue);
		}
	}

	/** Read the metadata of all operations, in one batch for each cluster. */
	public Map<OperationQueue, QueueMetadata> metadata() {
		Collection<OperationQueue> all = all();
		Map<OperationQueue, QueueMetadata> metadata = new TreeMap<>(Comparator.comparing(OperationQueue::id));
		all.stream().collect(Collectors.groupingBy((queue) -> clients(queue).cluster())).forEach((cluster, queues) -> {
			QueueMetadata shared = metadata(cluster.get(), queues);
			queues.forEach((queue) -> metadata.put(queue, shared));
		});
		return metadata;
	}

	/** Return an operation's pending and uncertain letters. */
	public QueueView view(OperationQueue queue, BooleanSupplier giveUp) {
		return metadata(clients(queue).admin(), List.of(queue)).view(queue, giveUp);
	}

	/** Return those, and the others that a filter may select. */
	public QueueView view(OperationQueue queue, Filter filter, BooleanSupplier giveUp) {
		return metadata(clients(queue).admin(), List.of(queue)).view(queue, filter, giveUp);
	}

	public OpenLetters openLetters(OperationQueue queue) {
		return this.openLetters.computeIfAbsent(queue.id(), (id) -> new OpenLetters());
	}

	/** Return whether a record of an operation's DLQ is that operation's letter. */
	public boolean owns(OperationQueue queue, Headers headers) {
		return owns(queue, Signature.read(FailureHeaders.readTopic(headers), headers));
	}

	boolean owns(OperationQueue queue, Signature letters) {
		return queue.owns(letters, (group) -> this.emptyGroups.isGone(clients(queue).admin(), group));
	}

	public void close() {
		this.pool.close();
		this.decoders.close();
	}

	public Witness witness(OperationQueue queue) {
		return this.witnesses.computeIfAbsent(queue.id(), (id) -> new Witness(this, this.startedAt));
	}

	public Expiry expiry(String operation) {
		return this.expiries.computeIfAbsent(operation, (id) -> new Expiry());
	}

	private QueueMetadata metadata(Admin admin, List<OperationQueue> queues) {
		long began = System.nanoTime();
		Answers<String, TopicOffsets> journals = TopicOffsets.read(admin,
				queues.stream().map(OperationQueue::journal).toList());
		return QueueMetadata.read(this, admin, queues, began, (queue) -> readJournal(queue, journals));
	}

}
