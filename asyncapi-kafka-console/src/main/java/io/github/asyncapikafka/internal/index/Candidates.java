package io.github.asyncapikafka.internal.index;

import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;

import org.jspecify.annotations.Nullable;

/**
 * The letters that pass a filter as far as the index can tell, in the one order that
 * listing and acting share: by time across partitions, and by offset within each. A limit
 * therefore picks the same records for both.
 */
public final class Candidates {

	private final PriorityQueue<RowCursor> cursors = new PriorityQueue<>(
			(a, b) -> (a.time != b.time) ? Long.compare(a.time, b.time) : Integer.compare(a.partition, b.partition));

	Candidates(QueueView view, Filter filter, Map<Integer, Long> after) {
		IntFunction<IntPredicate> tests = filter.rows(view);
		view.index().partitions().forEach((partition, rows) -> {
			RowCursor cursor = new RowCursor(partition, rows, tests.apply(partition),
					rows.indexOf(Math.max(view.dlq().start(partition), after.getOrDefault(partition, 0L))),
					rows.indexOf(view.dlq().end(partition)));
			if (cursor.seek()) {
				this.cursors.add(cursor);
			}
		});
	}

	@Nullable Hit next() {
		RowCursor cursor = this.cursors.poll();
		if (cursor == null) {
			return null;
		}
		int row = cursor.row++;
		Hit hit = new Hit(cursor.partition, cursor.rows.offset(row), cursor.time, cursor.rows.signature(row),
				cursor.rows.bytes(row));
		if (cursor.seek()) {
			this.cursors.add(cursor);
		}
		return hit;
	}

	/**
	 * Use up those that are left, and sum up their times. It is quicker than taking each.
	 */
	LongSummaryStatistics drain() {
		LongSummaryStatistics times = new LongSummaryStatistics();
		for (RowCursor cursor : this.cursors) {
			for (; cursor.seek(); cursor.row++) {
				times.accept(cursor.time);
			}
		}
		this.cursors.clear();
		return times;
	}

	/** Return the offset of the next in each partition that has one. */
	public Map<Integer, Long> firsts() {
		return this.cursors.stream()
			.collect(Collectors.toMap((cursor) -> cursor.partition, (cursor) -> cursor.rows.offset(cursor.row)));
	}

	private static final class RowCursor {

		private final int partition;

		private final Rows rows;

		private final IntPredicate test;

		private final int end;

		private int row;

		private long time;

		RowCursor(int partition, Rows rows, IntPredicate test, int row, int end) {
			this.partition = partition;
			this.rows = rows;
			this.test = test;
			this.row = row;
			this.end = end;
		}

		/** Go on to a row that passes, and return whether there is one. */
		boolean seek() {
			for (; this.row < this.end; this.row++) {
				if (this.test.test(this.row)) {
					this.time = this.rows.time(this.row);
					return true;
				}
			}
			return false;
		}

	}

}
