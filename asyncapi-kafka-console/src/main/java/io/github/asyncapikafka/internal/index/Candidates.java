package io.github.asyncapikafka.internal.index;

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

	private final PriorityQueue<Lane> lanes = new PriorityQueue<>(
			(a, b) -> (a.time != b.time) ? Long.compare(a.time, b.time) : Integer.compare(a.partition, b.partition));

	Candidates(QueueView view, Filter filter, Map<Integer, Long> after) {
		IntFunction<IntPredicate> tests = filter.rows(view);
		view.index().partitions().forEach((partition, rows) -> {
			Lane lane = new Lane(partition, rows, tests.apply(partition),
					rows.indexOf(Math.max(view.dlq().start(partition), after.getOrDefault(partition, 0L))),
					rows.indexOf(view.dlq().end(partition)));
			if (lane.seek()) {
				this.lanes.add(lane);
			}
		});
	}

	@Nullable Hit next() {
		Lane lane = this.lanes.poll();
		if (lane == null) {
			return null;
		}
		int row = lane.row++;
		Hit hit = new Hit(lane.partition, lane.rows.offset(row), lane.time, lane.rows.signature(row),
				lane.rows.bytes(row));
		if (lane.seek()) {
			this.lanes.add(lane);
		}
		return hit;
	}

	/** Count those that are left, which uses them up. It is quicker than taking each. */
	long drain() {
		long count = 0;
		for (Lane lane : this.lanes) {
			for (; lane.seek(); lane.row++) {
				count++;
			}
		}
		this.lanes.clear();
		return count;
	}

	/** Return the offset of the next in each partition that has one. */
	public Map<Integer, Long> firsts() {
		return this.lanes.stream()
			.collect(Collectors.toMap((lane) -> lane.partition, (lane) -> lane.rows.offset(lane.row)));
	}

	private static final class Lane {

		private final int partition;

		private final Rows rows;

		private final IntPredicate test;

		private final int end;

		private int row;

		private long time;

		Lane(int partition, Rows rows, IntPredicate test, int row, int end) {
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
