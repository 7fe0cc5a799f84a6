package io.github.asyncapikafka.internal.index;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.LongStream;

import io.github.asyncapikafka.deadletter.Backlog;
import io.github.asyncapikafka.deadletter.CauseReport;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Selection;
import org.jspecify.annotations.Nullable;

import org.springframework.util.StringUtils;

/**
 * Groups the matches of a selection by their cause, in one pass.
 */
public final class Grouping {

	private static final int INTERVALS = 60;

	/** Each sample is a fetch, so only the largest groups get one. */
	private static final int MOST_SAMPLES = 100;

	private static final long[] INTERVAL_SECONDS = { 1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 86_400 };

	private final Map<String, Group> byCause = new HashMap<>();

	/** Signatures that differ only in their origin share a group. */
	private final @Nullable Group[] bySignature;

	private final QueueView view;

	private long start = Long.MAX_VALUE;

	private long interval;

	private int intervals;

	private Grouping(QueueView view) {
		this.view = view;
		this.bySignature = new Group[view.index().signatures().size()];
	}

	public static CauseReport report(QueueView view, Selection selection, Filter filter, Backlog backlog) {
		Grouping grouping = new Grouping(view);
		grouping.chooseIntervals(new Candidates(view, filter, Map.of()).drain());
		new Matches(view, filter, Map.of(), () -> false).forEach(DeadLetters.ALL, grouping::add);
		List<Group> groups = grouping.byCause.values()
			.stream()
			.sorted(Comparator.comparingLong((Group group) -> -group.times.getCount())
				.thenComparingLong((group) -> group.times.getMin()))
			.toList();
		if (groups.isEmpty()) {
			// The intervals came from the index, so they could reveal that a masked key
			// exists
			grouping.chooseIntervals(new LongSummaryStatistics());
		}
		Map<String, String> samples = new HashMap<>();
		view.fetch(Hit.offsets(groups.stream().limit(MOST_SAMPLES).map((group) -> group.sample).toList()),
				filter.masking,
				(letter) -> samples.put(letter.partition() + ":" + letter.offset(), letter.failure().message()));
		return new CauseReport(backlog, groups.stream()
			.map((group) -> group.cause(selection, samples.get(group.sample.partition() + ":" + group.sample.offset())))
			.toList(), Instant.ofEpochMilli(grouping.start), Duration.ofMillis(grouping.interval));
	}

	private void chooseIntervals(LongSummaryStatistics times) {
		long first = (times.getCount() > 0) ? times.getMin() : System.currentTimeMillis();
		long last = Math.max(first, times.getMax());
		long least = (last - first) / (INTERVALS - 1) / 1000 + 1;
		this.interval = 1000 * LongStream.of(INTERVAL_SECONDS)
			.filter((seconds) -> seconds >= least)
			.findFirst()
			.orElse((least / 86_400 + 1) * 86_400);
		this.start = first - Math.floorMod(first, this.interval);
		this.intervals = (int) ((last - this.start) / this.interval) + 1;
	}

	private void add(Hit hit) {
		Group group = this.bySignature[hit.signature()];
		if (group == null) {
			Signature signature = this.view.index().signatures().get(hit.signature());
			group = this.byCause.computeIfAbsent(signature.cause(),
					(cause) -> new Group(signature, hit, new LongSummaryStatistics(), new long[this.intervals]));
			this.bySignature[hit.signature()] = group;
		}
		group.times.accept(hit.time());
		group.arrivals[(int) ((hit.time() - this.start) / this.interval)]++;
	}

	private record Group(Signature signature, Hit sample, LongSummaryStatistics times, long[] arrivals) {

		CauseReport.Cause cause(Selection within, @Nullable String message) {
			Map<String, String> fields = new HashMap<>(within.fields());
			fields.put("cause", this.signature.cause());
			if (StringUtils.hasLength(this.signature.exception())) {
				// The cause alone selects these letters. The exception is added so that
				// the history is readable
				fields.put("exception", this.signature.exception());
			}
			return new CauseReport.Cause(this.signature.exception(), this.signature.listenerException(),
					this.signature.shownPlace(), this.times.getCount(), Instant.ofEpochMilli(this.times.getMin()),
					Instant.ofEpochMilli(this.times.getMax()), message, LongStream.of(this.arrivals).boxed().toList(),
					new Selection(fields));
		}

	}

}
