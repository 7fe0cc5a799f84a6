package io.github.asyncapikafka.internal.position;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

import io.github.asyncapikafka.internal.position.Position.Entry;
import org.jspecify.annotations.Nullable;

/**
 * Writes a position as its changes from an earlier one, and reads a series of those. The
 * first of a series is the changes from {@link Position#NONE}.
 */
public final class PositionCodec {

	private static final int END = 0;

	private static final int REMOVED = 1;

	private static final int RUN = 2;

	private static final int BLOCKED = 3;

	private final ByteArrayOutputStream out = new ByteArrayOutputStream();

	private long offset;

	private long due;

	private PositionCodec() {
	}

	public static byte[] changes(Position before, Position after) {
		PositionCodec codec = new PositionCodec();
		codec.write(after.offset());
		codec.write(after.end() - after.offset());
		codec.offset = after.offset();
		// The offset alone says that the entries before it are gone
		Iterator<Entry> earlier = before.entries()
			.stream()
			.dropWhile((entry) -> entry.offset() < after.offset())
			.iterator();
		Entry old = next(earlier);
		for (Entry entry : after.entries()) {
			for (; old != null && old.offset() < entry.offset(); old = next(earlier)) {
				codec.begin(old, REMOVED);
			}
			if (!entry.equals(old)) {
				codec.write(entry);
			}
			old = (old != null && old.offset() == entry.offset()) ? next(earlier) : old;
		}
		for (; old != null; old = next(earlier)) {
			codec.begin(old, REMOVED);
		}
		codec.write(END);
		return codec.out.toByteArray();
	}

	private static @Nullable Entry next(Iterator<Entry> entries) {
		return entries.hasNext() ? entries.next() : null;
	}

	private void begin(Entry entry, int kind) {
		write((entry.offset() - this.offset) << 2 | kind);
		this.offset = entry.offset();
	}

	private void write(Entry entry) {
		begin(entry, entry.isRun() ? RUN : BLOCKED);
		if (entry.isRun()) {
			write(entry.count());
			return;
		}
		write((long) (entry.bytes() / Entry.SIZE_UNIT) << 1 | ((entry.attempt() > 1) ? 1 : 0));
		this.out.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(entry.keyHash()).array());
		if (entry.attempt() > 1) {
			long later = entry.due() - this.due;
			write(entry.attempt());
			write(later << 1 ^ later >> 63);
			this.due = entry.due();
		}
	}

	private void write(long number) {
		long rest = number;
		for (; (rest & ~0x7F) != 0; rest >>>= 7) {
			this.out.write((int) rest | 0x80);
		}
		this.out.write((int) rest);
	}

	/**
	 * Read a series of changes, whose checksum was found right.
	 */
	static Position read(byte[] series) {
		ByteBuffer in = ByteBuffer.wrap(series);
		NavigableMap<Long, Entry> entries = new TreeMap<>();
		long first;
		long end;
		do {
			first = read(in);
			end = first + read(in);
			entries.headMap(first).clear();
			long offset = first;
			long due = 0;
			for (long head = read(in); head != END; head = read(in)) {
				offset += head >>> 2;
				if ((head & 3) == REMOVED) {
					entries.remove(offset);
				}
				else if ((head & 3) == RUN) {
					entries.put(offset, Entry.run(offset, read(in)));
				}
				else {
					long size = read(in);
					int keyHash = in.getInt();
					int attempt = ((size & 1) != 0) ? (int) read(in) : 1;
					long later = (attempt > 1) ? read(in) : 0;
					due += later >>> 1 ^ -(later & 1);
					entries.put(offset,
							Entry.blocked(offset, attempt, keyHash, (int) (size >> 1) * Entry.SIZE_UNIT, due));
				}
			}
		}
		while (in.hasRemaining());
		return new Position(first, Optional.empty(), end, List.copyOf(entries.values()));
	}

	private static long read(ByteBuffer in) {
		long number = 0;
		byte part = -1;
		for (int shift = 0; part < 0; shift += 7) {
			part = in.get();
			number |= (long) (part & 0x7F) << shift;
		}
		return number;
	}

}
