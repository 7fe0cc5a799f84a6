package io.github.asyncapikafka.internal.index;

import java.util.BitSet;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

import io.github.asyncapikafka.deadletter.Masking;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.internal.client.KafkaClients;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.Answers;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.journal.Contents;
import io.github.asyncapikafka.internal.journal.LetterStates;
import io.github.asyncapikafka.internal.journal.Origin;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * What a cluster says about any number of operations, apart from their letters. Journals
 * and cursors are read before the DLQs' ends, so that nothing in them can lie beyond
 * those.
 *
 * @param queues the application's queues
 * @param began the {@link System#nanoTime()} before the cluster was asked
 * @param journals each operation's part of its journal
 * @param cursors the offsets of each replay group
 * @param dlqs the offsets of each DLQ
 */
public record QueueMetadata(Queues queues, long began, Answers<OperationQueue, Contents> journals,
		Answers<String, Map<TopicPartition, OffsetAndMetadata>> cursors, Answers<String, TopicOffsets> dlqs) {

	/** Read the cursors and the DLQs' offsets, after each journal. */
	public static QueueMetadata read(Queues queues, Admin admin, Collection<OperationQueue> all, long began,
			Function<OperationQueue, Contents> journal) {
		Answers<OperationQueue, Contents> journals = Answers.collect(all, journal);
		Set<OperationQueue> read = journals.values().keySet();
		return new QueueMetadata(queues, began, journals,
				new AdminQueries(admin).committed(read.stream().map(OperationQueue::replayGroup).toList()),
				TopicOffsets.read(admin, read.stream().map(OperationQueue::dlq).toList()));
	}

	/** Return one operation's pending and uncertain letters. */
	public QueueView view(OperationQueue queue, BooleanSupplier giveUp) {
		return view(queue, new Filter(queue.id(), Selection.ALL, Masking.NONE), giveUp);
	}

	/**
	 * Return those, and the others that a filter may select.
	 * @param giveUp says when what has been read of the DLQ will do
	 * @throws KafkaException if the cluster did not tell
	 */
	public QueueView view(OperationQueue queue, Filter filter, BooleanSupplier giveUp) {
		Contents journal = this.journals.get(queue);

		TopicOffsets dlq = this.dlqs.get(queue.dlq());
		KafkaException failure = this.cursors.failures().get(queue.replayGroup());
		if (failure != null && !dlq.ends().isEmpty()) {
			throw failure;
		}
		Map<TopicPartition, OffsetAndMetadata> offsets = this.cursors.values()
			.getOrDefault(queue.replayGroup(), Map.of());
		LegacyCursor cursor = LegacyCursor.read(offsets, queue.scope(), dlq);
		Origin origin = this.queues.witness(queue).examine(queue, journal, offsets, dlq);
		KafkaClients clients = this.queues.clients(queue);
		LetterStates states = new LetterStates(journal, origin, cursor.positions(), dlq);
		Stretches wanted = this.queues.openLetters(queue)
			.find(queue, journal, states, dlq)
			.plus(filter.settled(states).within(Stretches.of(dlq)));
		Index index = this.queues.indexer(queue.dlq()).update(dlq, wanted, clients, giveUp);
		BitSet own = new BitSet();
		for (int i = 0; i < index.signatures().size(); i++) {
			own.set(i, this.queues.owns(queue, index.signatures().get(i)));
		}
		QueueView view = new QueueView(queue, clients, dlq, wanted, index, own, journal, cursor, states,
				this.queues.decoders.of(queue.binding()), this.began);
		this.queues.expiry(queue.id()).account(view);
		return view;
	}

}
