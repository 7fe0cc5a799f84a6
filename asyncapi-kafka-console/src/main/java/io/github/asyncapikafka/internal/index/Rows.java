package io.github.asyncapikafka.internal.index;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

import io.github.asyncapikafka.internal.wire.RecovererHeaders;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.support.KafkaHeaders;

/**
 * What is remembered of each letter in one partition of a DLQ, in the order of offsets.
 * One thread appends, and others read a {@link #snapshot()}, which shares the memory.
 */
public final class Rows {

	static final int BYTES_EACH = 32;

	private static final int CHUNK = 256;

	private Chunk[] chunks = new Chunk[0];

	private int size;

	Rows snapshot() {
		Rows snapshot = new Rows();
		snapshot.chunks = this.chunks;
		snapshot.size = this.size;

		return snapshot;
	}

	void add(ConsumerRecord<ByteBuffer, ByteBuffer> record, int signature) {
		append(new Hit(record.partition(), record.offset(), record.timestamp(), signature,
				WireRecords.memorySize(record), messageHash(record.headers())), hash(record.key()));
	}

	private void append(Rows from, int row) {
		append(from.hit(0, row), from.keyHash(row));
	}

	private void append(Hit letter, int keyHash) {
		int slot = this.size % CHUNK;
		if (slot == 0) {
			if (this.size / CHUNK == this.chunks.length) {
				this.chunks = Arrays.copyOf(this.chunks, 2 * this.chunks.length + 1);
			}
			this.chunks[this.size / CHUNK] = new Chunk();
		}
		Chunk chunk = this.chunks[this.size++ / CHUNK];
		chunk.offsets[slot] = letter.offset();
		chunk.times[slot] = letter.time();
		chunk.signatures[slot] = letter.signature();
		chunk.keyHashes[slot] = keyHash;
		chunk.sizes[slot] = letter.bytes();
		chunk.messages[slot] = letter.message();
	}

	/** Return these rows and others in one order, with each offset once. */
	Rows mergedWith(Rows others) {
		if (others.size == 0) {
			return this;
		}
		Rows merged = new Rows();
		int own = 0;
		for (int other = 0; other < others.size; other++) {
			for (; own < this.size && offset(own) <= others.offset(other); own++) {
				if (offset(own) < others.offset(other)) {
					merged.append(this, own);
				}
			}
			merged.append(others, other);
		}
		IntStream.range(own, this.size).forEach((row) -> merged.append(this, row));
		return merged;
	}

	/**
	 * Drop rows outside some offsets. A copy takes memory too, so it is made only if it
	 * frees more.
	 */
	Rows thinnedTo(int partition, Stretches kept) {
		long first = kept.next(partition, 0);
		dropBefore((first >= 0) ? first : Long.MAX_VALUE);
		IntPredicate isKept = (row) -> kept.next(partition, offset(row)) == offset(row);
		if (2 * IntStream.range(0, this.size).filter(isKept).count() > this.size) {
			return this;
		}
		Rows thinned = new Rows();
		IntStream.range(0, this.size).filter(isKept).forEach((row) -> thinned.append(this, row));
		return thinned;
	}

	private static int messageHash(Headers headers) {
		Header header = RecovererHeaders.translate(headers).lastHeader(KafkaHeaders.EXCEPTION_MESSAGE);
		CRC32C checksum = new CRC32C();
		if (header != null && header.value() != null) {
			checksum.update(header.value());
		}
		return (int) checksum.getValue();
	}

	static int hash(@Nullable ByteBuffer key) {
		return (key != null) ? key.hashCode() : 0;
	}

	/** Free the whole chunks before an offset. */
	void dropBefore(long offset) {
		int dropped = indexOf(offset) / CHUNK;
		if (dropped > 0) {
			this.chunks = Arrays.copyOfRange(this.chunks, dropped, this.chunks.length);
			this.size -= dropped * CHUNK;
		}
	}

	/** Return the first row from an offset on, or the size. */
	public int indexOf(long offset) {
		int low = 0;
		int high = this.size;
		while (low < high) {
			int middle = (low + high) >>> 1;
			if (offset(middle) < offset) {
				low = middle + 1;
			}
			else {
				high = middle;
			}
		}
		return low;
	}

	public int size() {
		return this.size;
	}

	public long offset(int row) {
		return this.chunks[row / CHUNK].offsets[row % CHUNK];
	}

	long time(int row) {
		return this.chunks[row / CHUNK].times[row % CHUNK];
	}

	public int signature(int row) {
		return this.chunks[row / CHUNK].signatures[row % CHUNK];
	}

	int keyHash(int row) {
		return this.chunks[row / CHUNK].keyHashes[row % CHUNK];
	}

	Hit hit(int partition, int row) {
		return new Hit(partition, offset(row), time(row), signature(row), this.chunks[row / CHUNK].sizes[row % CHUNK],
				this.chunks[row / CHUNK].messages[row % CHUNK]);
	}

	private static final class Chunk {

		private final long[] offsets = new long[CHUNK];

		private final long[] times = new long[CHUNK];

		private final int[] signatures = new int[CHUNK];

		private final int[] keyHashes = new int[CHUNK];

		private final int[] sizes = new int[CHUNK];

		private final int[] messages = new int[CHUNK];

	}

}
