package io.github.asyncapikafka.internal.action;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

import io.github.asyncapikafka.internal.client.KafkaClients;
import io.github.asyncapikafka.internal.index.SelectiveConsumer;
import io.github.asyncapikafka.internal.journal.OffsetSet;
import io.github.asyncapikafka.internal.journal.Receipts;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.State;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * The letters that a replay has yet to finish, for all of its threads. In container
 * transactions it writes {@link Receipts}, and reads them back when a commit's answer was
 * lost.
 */
final class UnfinishedLetters implements SelectiveConsumer.Wanted {

	/**
	 * The letters of transactions that are not known to be committed, and whether each
	 * was handled.
	 */
	private final Map<Letter, Boolean> inDoubt = new ConcurrentHashMap<>();

	private final OffsetSet letters;

	private final LocalAction action;

	private final KafkaClients clients;

	private final LongAdder replayed;

	private volatile boolean transactional;

	UnfinishedLetters(OffsetSet letters, LocalAction action, KafkaClients clients, LongAdder replayed) {
		this.letters = letters;
		this.action = action;
		this.clients = clients;
		this.replayed = replayed;
	}

	synchronized List<Integer> partitions() {
		return this.letters.partitions();
	}

	synchronized boolean isEmpty() {
		return this.letters.isEmpty();
	}

	@Override
	public synchronized long next(int partition, long from) {
		return this.letters.next(partition, from);
	}

	@Override
	public synchronized void absent(int partition, long from, long to) {
		// Retention has deleted them since they were chosen
		for (long gone = next(partition, from); gone >= 0 && gone < to; gone = next(partition, gone)) {
			this.letters.remove(partition, gone);
		}
	}

	/** Mark a letter in the journal, and count it once. */
	void finish(Letter letter, boolean handled) {
		this.action.lease.mark(letter.partition(), letter.offset());
		this.inDoubt.remove(letter);
		synchronized (this) {
			if (this.letters.remove(letter.partition(), letter.offset())) {
				(handled ? this.action.succeeded : this.action.failed).incrementAndGet();
				this.replayed.increment();
			}
		}
	}

	/** Return how many more letters a receipt could list. */
	int room() {
		return (int) Math.max(0, Receipts.MOST_LETTERS - (this.transactional ? this.action.lease.unsaved().size() : 0));
	}

	Map<TopicPartition, OffsetAndMetadata> receipt(List<Delivery> finishing) {
		this.transactional = true;
		// This receipt will replace the last, which may be the only proof of some letters
		resolve();
		OffsetSet letters = this.action.lease.unsaved();
		for (Delivery delivery : finishing) {
			letters.add(delivery.partition().partition(), delivery.offset());
			this.inDoubt.put(Letter.of(delivery), delivery.state() != State.FORWARDING);
		}
		return Map.of(this.action.queue.receipts(), Receipts.write(this.action.id(), letters));
	}

	/** Finish the letters in doubt that the last committed receipt lists. */
	void resolve() {
		Map<Letter, Boolean> doubts = Map.copyOf(this.inDoubt);
		if (!doubts.isEmpty()) {
			OffsetSet committed = Receipts.read(this.clients.admin(), this.action.intent);
			doubts.forEach((letter, handled) -> {
				if (committed.next(letter.partition(), letter.offset()) == letter.offset()) {
					finish(letter, handled);
				}
				this.inDoubt.remove(letter);
			});
		}
	}

	record Letter(int partition, long offset) {

		static Letter of(Delivery delivery) {
			return new Letter(delivery.partition().partition(), delivery.offset());
		}

	}

}
