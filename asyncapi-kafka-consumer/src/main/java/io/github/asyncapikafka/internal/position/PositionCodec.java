package io.github.asyncapikafka.internal.position;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;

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

	/** The flags beside the size of a record, which say what else is stored of it. */
	private static final int RETRIED = 1;

	private static final int TIMED = 2;

	private static final int WAITS = 4;

	/** The causes that these changes have named so far. */
	private final List<String> causes = new ArrayList<>();

	private final ByteArrayOutputStream out = new ByteArrayOutputStream();

	private long offset;

	/** Each time is stored as its difference from the one before. */
	private long time;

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
		Position.Wait wait = entry.waiting();
		boolean timed = entry.ownDelay() || entry.firstFailure() != 0;
		write((long) (entry.bytes() / Entry.SIZE_UNIT) << 3 | ((entry.attempt() > 1) ? RETRIED : 0)
				| (timed ? TIMED : 0) | ((wait != null) ? WAITS : 0));
		this.out.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(entry.keyHash()).array());
		if (entry.attempt() > 1) {
			write(entry.attempt());
			writeTime(entry.due());
		}
		if (timed) {
			write(entry.firstFailure() << 1 | (entry.ownDelay() ? 1 : 0));
		}
		if (wait != null) {
			LongStream.of(wait.since(), wait.notBefore(), wait.due()).forEach(this::writeTime);
			write(wait.failures());
			int known = this.causes.indexOf(wait.cause());
			write(known + 1);
			if (known < 0) {
				this.causes.add(wait.cause());
				write(wait.cause().length());
				wait.cause().chars().forEach(this::write);
			}
		}
	}

	private void writeTime(long time) {
		long later = time - this.time;
		write(later << 1 ^ later >> 63);
		this.time = time;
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
			PositionCodec codec = new PositionCodec();
			for (long head = read(in); head != END; head = read(in)) {
				offset += head >>> 2;
				if ((head & 3) == REMOVED) {
					entries.remove(offset);
				}
				else if ((head & 3) == RUN) {
					entries.put(offset, Entry.run(offset, read(in)));
				}
				else {
					entries.put(offset, codec.readRecord(offset, in));
				}
			}
		}
		while (in.hasRemaining());
		return new Position(first, Optional.empty(), end, List.copyOf(entries.values()));
	}

	private Entry readRecord(long offset, ByteBuffer in) {
		long size = read(in);
		int keyHash = in.getInt();
		int attempt = ((size & RETRIED) != 0) ? (int) read(in) : 1;
		Entry entry = Entry.blocked(offset, attempt, keyHash, (int) (size >> 3) * Entry.SIZE_UNIT,
				(attempt > 1) ? readTime(in) : 0);
		long timed = ((size & TIMED) != 0) ? read(in) : 0;
		return entry.with((timed & 1) != 0, timed >>> 1, ((size & WAITS) != 0) ? readWait(in) : null);
	}

	private Position.Wait readWait(ByteBuffer in) {
		long since = readTime(in);
		long notBefore = readTime(in);
		long due = readTime(in);
		int failures = (int) read(in);
		int cause = (int) read(in);
		if (cause == 0) {
			StringBuilder name = new StringBuilder();
			LongStream.range(0, read(in)).forEach((index) -> name.append((char) read(in)));
			this.causes.add(name.toString());
		}
		return new Position.Wait(since, failures, notBefore, due,
				this.causes.get(((cause == 0) ? this.causes.size() : cause) - 1));
	}

	private long readTime(ByteBuffer in) {
		long later = read(in);
		this.time += later >>> 1 ^ -(later & 1);
		return this.time;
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
