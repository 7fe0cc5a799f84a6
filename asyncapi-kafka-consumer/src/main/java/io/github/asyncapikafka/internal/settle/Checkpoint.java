package io.github.asyncapikafka.internal.settle;

import java.util.Iterator;
import java.util.Optional;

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
	 */
	static @Nullable Checkpoint of(Ledger ledger, int metadataLimit) {
		long offset = ledger.firstUnfinished();
		if (offset < 0) {
			return null;
		}
		Checkpoint checkpoint = ledger.hasStragglers() ? new Checkpoint(new OffsetAndMetadata(offset), true)
				: (ledger.keys != null) ? byKeys(ledger, offset, metadataLimit)
						: byRanges(ledger, offset, metadataLimit);
		return (ledger.doubt != null) ? new Checkpoint(ledger.doubt.addTo(checkpoint.offset), checkpoint.whole)
				: checkpoint;
	}

	private static Checkpoint byRanges(Ledger ledger, long offset, int limit) {
		DoneRanges.Writer writer = new DoneRanges.Writer(offset, limit);
		Optional<Integer> epoch = ledger.doneEpoch;
		long start = -1;
		long end = -1;
		for (Iterator<Delivery> entries = ledger.entries.iterator(); entries.hasNext() && !writer.isFull();) {
			Delivery entry = entries.next();
			if (entry.offset < offset) {
				epoch = entry.epoch;
			}
			else if (entry.isDone()) {
				start = (start < 0) ? entry.offset : start;
				end = entry.offset + 1;
			}
			if (start >= 0 && !(entry.isDone() && entries.hasNext())) {
				writer.add(start, end);
				start = -1;
			}
		}
		if (ledger.done != null) {
			ledger.done.writeTo(writer);
		}
		return new Checkpoint(new OffsetAndMetadata(offset, epoch, writer.toString()), !writer.isFull());
	}

	private static Checkpoint byKeys(Ledger ledger, long offset, int limit) {
		KeyTable earlier = ledger.table;
		long end = Math.max(ledger.reached, (earlier != null) ? earlier.end() : 0);
		for (Delivery entry : ledger.entries) {
			end = entry.finishing ? Math.max(end, entry.offset + 1) : end;
		}
		KeyTable table = new KeyTable(end);
		for (Delivery entry : ledger.entries) {
			if (!entry.isDone() && !table.add(entry, limit)) {
				break;
			}
		}
		if (earlier != null && ledger.next != null) {
			table.addRest(earlier, ledger.next.offset(), limit);
		}
		return new Checkpoint(new OffsetAndMetadata(offset, table.write(offset, limit)), table.end() == end);
	}

}
