package io.github.asyncapikafka.internal.settle;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The offsets after a commit whose records are finished. They go into the commit's
 * metadata, so that the partition's next owner does not run them again. The stored form
 * is {@code v2 done=3+a,1+2}: for each range, in base 36, how many offsets lie between it
 * and the range before (or the committed offset), and its length.
 */
final class DoneRanges {

	private static final String PREFIX = "v2 done=";

	private static final int RADIX = 36;

	private static final Pattern RANGE = Pattern.compile("([0-9a-z]{1,8})\\+([0-9a-z]{1,8})");

	/** Each range's end, exclusive, by its start. */
	private final NavigableMap<Long, Long> ranges = new TreeMap<>();

	static DoneRanges read(@Nullable OffsetAndMetadata committed) {
		DoneRanges done = new DoneRanges();
		if (committed != null && committed.metadata().startsWith(PREFIX)) {
			long end = committed.offset();
			for (Matcher range = RANGE.matcher(committed.metadata()); range.find();) {
				long start = end + Long.parseLong(range.group(1), RADIX);
				end = start + Long.parseLong(range.group(2), RADIX);
				done.ranges.put(start, end);
			}
		}
		return done;
	}

	boolean contains(long offset) {
		Map.Entry<Long, Long> range = this.ranges.isEmpty() ? null : this.ranges.floorEntry(offset);
		return range != null && offset < range.getValue();
	}

	void forgetBefore(long offset) {
		while (!this.ranges.isEmpty() && this.ranges.firstKey() < offset) {
			long end = this.ranges.pollFirstEntry().getValue();
			if (end > offset) {
				this.ranges.put(offset, end);
			}
		}
	}

	void writeTo(Writer writer) {
		this.ranges.forEach(writer::add);
	}

	/**
	 * Writes ascending ranges. Those that do not fit are left out, so their records may
	 * run again.
	 */
	static final class Writer {

		private final StringBuilder text = new StringBuilder();

		private final int limit;

		private long end;

		private boolean full;

		Writer(long committed, int limit) {
			this.end = committed;
			this.limit = limit;
		}

		void add(long start, long end) {
			String range = (this.text.isEmpty() ? PREFIX : ",") + Long.toString(start - this.end, RADIX) + "+"
					+ Long.toString(end - start, RADIX);
			this.full |= this.text.length() + range.length() > this.limit;
			if (!this.full) {
				this.text.append(range);
				this.end = end;
			}
		}

		boolean isFull() {
			return this.full;
		}

		@Override
		public String toString() {
			return this.text.toString();
		}

	}

}
