package io.github.asyncapikafka.internal.index;

import java.util.Comparator;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;

import org.jspecify.annotations.Nullable;

/**
 * The letters that pass a filter as far as the index can tell, in the one order that
 * listing and acting share: by time across partitions, and by offset within each. A limit
 * therefore picks the same records for both.
 */
public final class Candidates {

	/** The next candidate of each partition that has one. */
	private final PriorityQueue<Head> heads = new PriorityQueue<>(
			Comparator.comparingLong((Head head) -> head.hit.time()).thenComparingInt((head) -> head.hit.partition()));

	Candidates(QueueView view, Filter filter, Map<Integer, Long> after) {
		IntFunction<IntPredicate> tests = filter.rows(view);
		view.index().partitions().forEach((partition, rows) -> {
			Span span = new Span(partition, rows, tests.apply(partition), rows.indexOf(view.dlq().end(partition)));
			advance(span, rows.indexOf(Math.max(view.dlq().start(partition), after.getOrDefault(partition, 0L))));
		});
	}

	private void advance(Span span, int from) {
		int row = span.seek(from);
		if (row < span.end) {
			this.heads.add(new Head(span, row, span.rows.hit(span.partition, row)));
		}
	}

	@Nullable Hit next() {
		Head head = this.heads.poll();
		if (head == null) {
			return null;
		}
		advance(head.span, head.row + 1);
		return head.hit;
	}

	/**
	 * Use up those that are left, and sum up their times. It is quicker than taking each.
	 */
	LongSummaryStatistics drain() {
		LongSummaryStatistics times = new LongSummaryStatistics();
		for (Head head : this.heads) {
			for (int row = head.row; row < head.span.end; row = head.span.seek(row + 1)) {
				times.accept(head.span.rows.time(row));
			}
		}
		this.heads.clear();
		return times;
	}

	boolean hasNext() {
		return !this.heads.isEmpty();
	}

	/** The rows of one partition up to an end, and the test that they must pass. */
	private record Span(int partition, Rows rows, IntPredicate test, int end) {

		/** Return the first row from some row on that passes, or else the end. */
		int seek(int from) {
			int row = from;
			while (row < this.end && !this.test.test(row)) {
				row++;
			}
			return row;
		}

	}

	private record Head(Span span, int row, Hit hit) {
	}

}
