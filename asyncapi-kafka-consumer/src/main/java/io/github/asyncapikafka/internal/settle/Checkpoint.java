package io.github.asyncapikafka.internal.settle;

import java.util.Iterator;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What may be committed for a partition: the offset of its first unfinished record, and
 * in the metadata what is finished beyond it.
 *
 * @param offset the offset and its metadata
 * @param whole whether the metadata had room for all that is finished
 */
record Checkpoint(OffsetAndMetadata offset, boolean whole) {

	/**
	 * Return a ledger's checkpoint, or {@code null} if nothing was read.
	 * @param finishing records that count as done, since a transaction is about to finish
	 * them
	 */
	static @Nullable Checkpoint of(Ledger ledger, Set<Delivery> finishing, int metadataLimit) {
		Predicate<Delivery> done = (delivery) -> delivery.state.isDone() || finishing.contains(delivery);
		long offset = ledger.firstUnfinished(done);
		if (offset < 0) {
			return null;
		}
		Checkpoint checkpoint = ledger.hasStragglers() ? new Checkpoint(new OffsetAndMetadata(offset), true)
				: switch (ledger.order.checkpointFormat()) {
					case FINISHED_RANGES -> byRanges(ledger, done, offset, metadataLimit);
					case UNFINISHED_KEYS -> byKeys(ledger, done, offset, metadataLimit);
				};
		return (ledger.uncertain != null) ? new Checkpoint(ledger.uncertain.addTo(checkpoint.offset), checkpoint.whole)
				: checkpoint;
	}

	private static Checkpoint byRanges(Ledger ledger, Predicate<Delivery> done, long offset, int limit) {
		DoneRanges.Writer writer = new DoneRanges.Writer(offset, limit);
		Optional<Integer> epoch = ledger.doneEpoch;
		long start = -1;
		long end = -1;
		for (Iterator<Delivery> entries = ledger.entries.iterator(); entries.hasNext() && !writer.isFull();) {
			Delivery entry = entries.next();
			if (entry.offset < offset) {
				epoch = entry.epoch;
			}
			else if (done.test(entry)) {
				start = (start < 0) ? entry.offset : start;
				end = entry.offset + 1;
			}
			if (start >= 0 && !(done.test(entry) && entries.hasNext())) {
				writer.add(start, end);
				start = -1;
			}
		}
		if (ledger.done != null) {
			ledger.done.writeTo(writer);
		}
		return new Checkpoint(new OffsetAndMetadata(offset, epoch, writer.toString()), !writer.isFull());
	}

	private static Checkpoint byKeys(Ledger ledger, Predicate<Delivery> done, long offset, int limit) {
		KeyTable earlier = ledger.table;
		long end = Math.max(ledger.reached, (earlier != null) ? earlier.end() : 0);
		for (Delivery entry : ledger.entries) {
			end = done.test(entry) ? Math.max(end, entry.offset + 1) : end;
		}
		KeyTable table = new KeyTable(end, ledger.wallOffset());
		for (Delivery entry : ledger.entries) {
			if (!done.test(entry) && !table.add(entry, limit)) {
				break;
			}
		}
		if (earlier != null && ledger.next != null) {
			table.addRest(earlier, ledger.next.offset(), limit);
		}
		return new Checkpoint(new OffsetAndMetadata(offset, table.write(offset, limit)), table.end() == end);
	}

	/**
	 * What the metadata lists.
	 */
	enum Format {

		/** As {@link DoneRanges}, for which a ledger keeps its finished records. */
		FINISHED_RANGES,

		/** As a {@link KeyTable}. */
		UNFINISHED_KEYS

	}

}
