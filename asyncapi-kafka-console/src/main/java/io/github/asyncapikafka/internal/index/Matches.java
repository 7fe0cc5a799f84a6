package io.github.asyncapikafka.internal.index;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

import io.github.asyncapikafka.deadletter.ScanProgress;
import io.github.asyncapikafka.internal.journal.OffsetSet;
import org.jspecify.annotations.Nullable;

/**
 * The letters that a filter selects, oldest first. Where it needs their bytes, candidates
 * are fetched in growing batches, so that a first page does not read the whole DLQ.
 */
public final class Matches {

	private static final int LARGEST_BATCH = 50_000;

	private final Deque<Hit> batch = new ArrayDeque<>();

	/** The offset to go on from in each partition. */
	private final Map<Integer, Long> passed;

	private final QueueView view;

	private final Filter filter;

	private final Candidates candidates;

	private final BooleanSupplier giveUp;

	private OffsetSet accepted = new OffsetSet();

	private int batchSize = 500;

	private long examined;

	private long newest;

	private boolean cutShort;

	public Matches(QueueView view, Filter filter, Map<Integer, Long> after, BooleanSupplier giveUp) {
		this.view = view;
		this.filter = filter;
		this.candidates = new Candidates(view, filter, after);
		this.passed = new TreeMap<>(after);
		this.giveUp = giveUp;
	}

	/** Return the next without passing it. */
	@Nullable Hit peek() {
		while (!this.batch.isEmpty() || fill()) {
			Hit hit = this.batch.getFirst();
			if (!this.filter.needsBytes() || this.accepted.next(hit.partition(), hit.offset()) == hit.offset()) {
				return hit;
			}
			pass();
		}
		return null;
	}

	/** Go past the letter that was peeked at. */
	void pass() {
		Hit hit = this.batch.removeFirst();
		this.passed.put(hit.partition(), hit.offset() + 1);
		this.examined++;
	}

	void forEach(long limit, java.util.function.Consumer<Hit> visitor) {
		Hit hit;
		for (long count = 0; count < limit && (hit = peek()) != null; count++) {
			visitor.accept(hit);
			this.newest = Math.max(this.newest, hit.time());
			pass();
		}
	}

	public OffsetSet take(long limit) {
		OffsetSet taken = new OffsetSet();
		forEach(limit, (hit) -> taken.add(hit.partition(), hit.offset()));
		this.filter.checkCount(taken.size());
		return taken;
	}

	/** Return when the newest of the letters that were taken reached the DLQ. */
	public long newest() {
		return this.newest;
	}

	/** Return how many match from some positions on, if the index alone can tell. */
	@Nullable Long count(Map<Integer, Long> from) {
		return (this.filter.needsBytes() || this.view.scan() != null) ? null
				: new Candidates(this.view, this.filter, from).drain().getCount();
	}

	boolean searchesValues() {
		return this.filter.fields().containsKey("contains");
	}

	Map<Integer, Long> passed() {
		return this.passed;
	}

	/** Return how far a search has got that was given up, which ends it. */
	@Nullable ScanProgress unfinished() {
		return this.cutShort ? new ScanProgress(this.examined, this.examined + this.candidates.drain().getCount())
				: null;
	}

	private boolean fill() {
		this.cutShort = this.filter.needsBytes() && this.examined > 0 && this.candidates.hasNext()
				&& this.giveUp.getAsBoolean();
		Hit hit;
		while (!this.cutShort && this.batch.size() < this.batchSize && (hit = this.candidates.next()) != null) {
			this.batch.add(hit);
		}
		if (this.filter.needsBytes()) {
			this.accepted = new OffsetSet();
			this.view.visit(Hit.offsets(this.batch), (record) -> {
				if (this.filter.accepts(record, this.view)) {
					this.accepted.add(record.partition(), record.offset());
				}
			});
			this.batchSize = Math.min(LARGEST_BATCH, 2 * this.batchSize);
		}
		return !this.batch.isEmpty();
	}

}
