package io.github.asyncapikafka.deadletter;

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

import io.github.asyncapikafka.cluster.ClusterAdmin;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.journal.Connection;
import io.github.asyncapikafka.internal.journal.Contents;
import io.github.asyncapikafka.internal.journal.Journal;
import io.github.asyncapikafka.internal.journal.Span;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Operation;
import io.github.asyncapikafka.topology.Topology;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * The queues of a running application, and the means to look at them.
 */
final class Queues {

	/** A DLQ's index takes at most a quarter of the heap. */
	private static final long INDEX_CAPACITY = Math.min(Integer.MAX_VALUE / 2,
			Runtime.getRuntime().maxMemory() / 4 / Rows.BYTES_EACH);

	final ListenerBindings bindings;

	private final ClusterAdmin admin;

	final Connections connections;

	private final JournalTopics journalTopics;

	final Actions actions;

	final Counts counts = new Counts(this);

	private final Map<String, Indexer> indexers = new ConcurrentHashMap<>();

	private final Map<String, Journal> journals = new ConcurrentHashMap<>();

	final FormerGroups formerGroups = new FormerGroups();

	private final Topology topology;

	private final Supplier<Map<String, Object>> defaultConnection;

	private @Nullable List<Binding> bound;

	private Map<String, OperationQueue> byOperation = Map.of();

	Queues(Topology topology, ListenerBindings bindings, ClusterAdmin admin, DeadLetterRuntime.Settings settings,
			Actions actions) {
		this.topology = topology;
		this.bindings = bindings;
		this.admin = admin;
		this.actions = actions;
		this.defaultConnection = settings.consumer();
		this.connections = new Connections(admin, settings.forwarder());
		this.journalTopics = new JournalTopics(topology, settings.createTopics());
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

	boolean hasDlqs() {
		return this.topology.operations().stream().anyMatch((operation) -> operation.chain() != null);
	}

	Collection<OperationQueue> all() {
		return current().values();
	}

	OperationQueue get(String operation) {
		Map<String, OperationQueue> queues = current();
		OperationQueue queue = queues.get(operation);
		if (queue == null) {
			throw new DeadLetterException(DeadLetterException.Reason.UNKNOWN_OPERATION,
					"No operation '%s' has a DLQ and a consumer group. Those that do are %s.".formatted(operation,
							queues.keySet()));
		}
		return queue;
	}

	/** Return the way to the cluster that an operation's listener reads. */
	ClusterAdmin cluster(OperationQueue queue) {
		return this.admin.beside(settings(queue));
	}

	Connection connection(OperationQueue queue) {
		return this.connections.with(() -> settings(queue));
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

	Journal journal(OperationQueue queue) {
		return this.journals.computeIfAbsent(queue.journal(), (topic) -> new Journal(topic, connection(queue)));
	}

	Indexer indexer(String dlq) {
		return this.indexers.computeIfAbsent(dlq,
				(key) -> new Indexer(dlq,
						this.topology.operations()
							.stream()
							.filter((operation) -> operation.chain() != null && operation.chain().dlq().equals(dlq))
							.map(Operation::topic)
							.collect(Collectors.toSet()),
						INDEX_CAPACITY));
	}

	Spans spans(OperationQueue queue, String topic) {
		return new Spans(cluster(queue).get(), List.of(topic));
	}

	/** Return an operation's part of its journal as it is now. */
	Contents readJournal(OperationQueue queue) {
		return readJournal(queue, spans(queue, queue.journal()));
	}

	Contents readJournal(OperationQueue queue, Spans spans) {
		Journal journal = journal(queue);
		Span span = null;
		try {
			span = spans.of(queue.journal());
		}
		catch (UnknownTopicOrPartitionException | TopicAuthorizationException ex) {
			// Before the plan with a journal is applied, the topic is denied too
			if (ex instanceof TopicAuthorizationException && journal.contents().exists()) {
				throw ex;
			}
		}
		return journal.catchUp(span).about(queue::covers);
	}

	/** Create an operation's journal if need be, and read it. */
	void ensureJournal(OperationQueue queue) {
		boolean exists = readJournal(queue).exists();
		this.journalTopics.ensure(queue, cluster(queue), exists);
		if (!exists) {
			readJournal(queue);
		}
	}

	/** Look at all operations, with one survey for each cluster. */
	Map<OperationQueue, Survey> surveyAll() {
		Collection<OperationQueue> all = all();
		Map<OperationQueue, Survey> surveys = new TreeMap<>(Comparator.comparing(OperationQueue::id));
		all.stream().collect(Collectors.groupingBy(this::cluster)).forEach((cluster, queues) -> {
			Survey survey = Survey.of(this, cluster, queues);
			queues.forEach((queue) -> surveys.put(queue, survey));
		});
		return surveys;
	}

	QueueView view(OperationQueue queue, BooleanSupplier giveUp) {
		return Survey.of(this, cluster(queue), List.of(queue)).view(queue, giveUp);
	}

}
