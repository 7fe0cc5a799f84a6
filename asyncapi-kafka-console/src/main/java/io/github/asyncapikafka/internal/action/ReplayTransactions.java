package io.github.asyncapikafka.internal.action;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

import io.github.asyncapikafka.internal.journal.OffsetSet;
import io.github.asyncapikafka.internal.journal.Receipts;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.State;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Writes the {@link Receipts} of a replay that runs in container transactions, and reads
 * them back when a commit's answer was lost.
 */
final class ReplayTransactions {

	/**
	 * The letters of transactions that are not known to be committed, and whether each
	 * was handled.
	 */
	private final Map<Letter, Boolean> inDoubt = new ConcurrentHashMap<>();

	private final LocalAction action;

	private final Supplier<Admin> admin;

	private final BiConsumer<Letter, Boolean> finish;

	private volatile boolean used;

	ReplayTransactions(LocalAction action, Supplier<Admin> admin, BiConsumer<Letter, Boolean> finish) {
		this.action = action;
		this.admin = admin;
		this.finish = finish;
	}

	/** Return how many more letters a receipt could list. */
	int room() {
		return (int) Math.max(0, Receipts.MOST_LETTERS - (this.used ? this.action.lease.unsaved().size() : 0));
	}

	Map<TopicPartition, OffsetAndMetadata> receipt(List<Delivery> finishing) {
		this.used = true;
		// This receipt will replace the last, which may be the only proof of some letters
		resolve();
		OffsetSet letters = this.action.lease.unsaved();
		for (Delivery delivery : finishing) {
			letters.add(delivery.partition().partition(), delivery.offset());
			this.inDoubt.put(Letter.of(delivery), delivery.state() != State.FORWARDING);
		}
		return Map.of(this.action.queue.receipts(), Receipts.write(this.action.id(), letters));
	}

	void finished(Letter letter) {
		this.inDoubt.remove(letter);
	}

	/** Finish the letters in doubt that the last committed receipt lists. */
	void resolve() {
		Map<Letter, Boolean> doubts = Map.copyOf(this.inDoubt);
		if (!doubts.isEmpty()) {
			OffsetSet committed = Receipts.read(this.admin.get(), this.action.intent);
			doubts.forEach((letter, handled) -> {
				if (committed.next(letter.partition(), letter.offset()) == letter.offset()) {
					this.finish.accept(letter, handled);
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
