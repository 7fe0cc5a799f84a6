package io.github.asyncapikafka.internal.position;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32C;

/**
 * The chunks that hold one partition's position for a while: the whole of it first, and
 * then its changes. No key is written twice, so neither compaction nor an instance that
 * has lost the partition can take a chunk away that a commit points to.
 */
final class Series {

	private static final int CHUNK_BYTES = 256 * 1024;

	/** A reader passes over what others have written to the journal in this time. */
	private static final long LIFETIME_MILLIS = 60_000;

	final String id;

	private final CRC32C checksum = new CRC32C();

	private final long began;

	private Position written = Position.NONE;

	private CompletableFuture<JournalPointer> pointer;

	private long wholeBytes;

	private long bytes;

	int chunks;

	Series(String id, long now) {
		this.id = id;
		this.began = now;
		this.pointer = CompletableFuture.completedFuture(new JournalPointer(id, 0, Long.MAX_VALUE, 0, 0));
	}

	/**
	 * Return whether a position should be written whole, in a new series.
	 */
	boolean isSpent(Position position, long now) {
		return this.pointer.isCompletedExceptionally()
				|| ((now - this.began > LIFETIME_MILLIS || this.bytes > 2 * this.wholeBytes + CHUNK_BYTES)
						&& !position.equals(this.written));
	}

	CompletableFuture<JournalPointer> write(Position position, PositionJournal journal) {
		byte[] changes = position.equals(this.written) ? new byte[0] : PositionCodec.changes(this.written, position);
		this.written = position;
		this.checksum.update(changes);
		this.wholeBytes = (this.chunks == 0) ? changes.length : this.wholeBytes;
		this.bytes += changes.length;
		long checksum = this.checksum.getValue();
		for (int from = 0; from < changes.length; from += CHUNK_BYTES) {
			byte[] chunk = Arrays.copyOfRange(changes, from, Math.min(changes.length, from + CHUNK_BYTES));
			this.pointer = this.pointer.thenCombine(journal.append(JournalPointer.key(this.id, this.chunks++), chunk),
					(before, offset) -> new JournalPointer(this.id, before.chunks() + 1,
							Math.min(before.first(), offset), Math.max(before.last(), offset), checksum));
		}
		return this.pointer;
	}

}
