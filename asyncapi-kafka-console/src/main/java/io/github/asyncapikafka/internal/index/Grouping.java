package io.github.asyncapikafka.internal.index;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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

	/** So many of them also get their most frequent messages. */
	private static final int MOST_TALLIES = 10;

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
		groups.forEach((group) -> group.tally.count());
		Map<Integer, String> messages = grouping.fetchMessages(groups, filter);
		return new CauseReport(backlog,
				IntStream.range(0, groups.size())
					.mapToObj((rank) -> groups.get(rank).cause(selection, messages, rank < MOST_TALLIES))
					.toList(),
				Instant.ofEpochMilli(grouping.start), Duration.ofMillis(grouping.interval));
	}

	/**
	 * Fetch one letter for each message that is to be shown, and return the texts by
	 * their hashes.
	 */
	private Map<Integer, String> fetchMessages(List<Group> groups, Filter filter) {
		Map<Integer, Hit> samples = new HashMap<>();
		groups.stream()
			.limit(MOST_SAMPLES)
			.forEach((group) -> samples.putIfAbsent(group.sample.message(), group.sample));
		Set<Integer> missing = groups.stream()
			.limit(MOST_TALLIES)
			.flatMap((group) -> group.tally.frequent.stream().map(Map.Entry::getKey))
			.filter((hash) -> !samples.containsKey(hash))
			.collect(Collectors.toCollection(HashSet::new));
		Candidates candidates = new Candidates(this.view, filter, Map.of());
		Hit hit;
		while (!missing.isEmpty() && (hit = candidates.next()) != null) {
			if (missing.remove(hit.message())) {
				samples.put(hit.message(), hit);
			}
		}
		Map<String, Integer> hashes = new HashMap<>();
		samples.forEach((hash, sample) -> hashes.put(sample.partition() + ":" + sample.offset(), hash));
		Map<Integer, String> messages = new HashMap<>();
		this.view.fetch(Hit.offsets(samples.values()), filter.masking, (letter) -> messages
			.put(hashes.get(letter.partition() + ":" + letter.offset()), letter.failure().message()));
		return messages;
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
			group = this.byCause.computeIfAbsent(signature.cause(), (cause) -> new Group(signature, hit,
					new LongSummaryStatistics(), new long[this.intervals], new MessageTally()));
			this.bySignature[hit.signature()] = group;
		}
		group.times.accept(hit.time());
		group.tally.add(hit.message());
		group.arrivals[(int) ((hit.time() - this.start) / this.interval)]++;
	}

	private record Group(Signature signature, Hit sample, LongSummaryStatistics times, long[] arrivals,
			MessageTally tally) {

		CauseReport.Cause cause(Selection within, Map<Integer, String> messages, boolean withFrequent) {
			Map<String, String> fields = new HashMap<>(within.fields());
			fields.put("cause", this.signature.cause());
			if (StringUtils.hasLength(this.signature.exception())) {
				// The cause alone selects these letters. The exception is added so that
				// the history is readable
				fields.put("exception", this.signature.exception());
			}
			return new CauseReport.Cause(this.signature.exception(), this.signature.listenerException(),
					this.signature.shownPlace(), this.times.getCount(), Instant.ofEpochMilli(this.times.getMin()),
					Instant.ofEpochMilli(this.times.getMax()), messages.get(this.sample.message()),
					LongStream.of(this.arrivals).boxed().toList(), new Selection(fields), this.tally.distinct,
					withFrequent ? frequent(messages) : List.of());
		}

		private List<CauseReport.Message> frequent(Map<Integer, String> messages) {
			// Messages that differ only in what is masked are shown as one
			Map<String, Long> counts = new LinkedHashMap<>();
			this.tally.frequent.forEach((each) -> Optional.ofNullable(messages.get(each.getKey()))
				.ifPresent((text) -> counts.merge(text, (long) each.getValue(), Long::sum)));
			return counts.entrySet()
				.stream()
				.map((each) -> new CauseReport.Message(each.getKey(), each.getValue()))
				.sorted(Comparator.comparingLong(CauseReport.Message::count).reversed())
				.toList();
		}

	}

}
