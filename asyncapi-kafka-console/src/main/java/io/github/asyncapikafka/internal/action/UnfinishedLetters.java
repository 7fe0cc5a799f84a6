package io.github.asyncapikafka.internal.action;

import java.util.List;

import io.github.asyncapikafka.internal.index.SelectiveConsumer;
import io.github.asyncapikafka.internal.journal.OffsetSet;

/**
 * The letters that a replay has yet to finish, for all of its threads.
 */
final class UnfinishedLetters implements SelectiveConsumer.Wanted {

	private final OffsetSet letters;

	UnfinishedLetters(OffsetSet letters) {
		this.letters = letters;
	}

	synchronized List<Integer> partitions() {
		return this.letters.partitions();
	}

	synchronized boolean isEmpty() {
		return this.letters.isEmpty();
	}

	synchronized boolean remove(int partition, long offset) {
		return this.letters.remove(partition, offset);
	}

	@Override
	public synchronized long next(int partition, long from) {
		return this.letters.next(partition, from);
	}

	@Override
	public synchronized void absent(int partition, long from, long to) {
		// Retention has deleted them since they were chosen
		for (long gone = next(partition, from); gone >= 0 && gone < to; gone = next(partition, gone)) {
			remove(partition, gone);
		}
	}

}
