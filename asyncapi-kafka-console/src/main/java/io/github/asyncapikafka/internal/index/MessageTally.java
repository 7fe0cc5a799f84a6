package io.github.asyncapikafka.internal.index;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Counts the messages of one group of letters, by their hashes. */
final class MessageTally {

	private static final int SHOWN = 5;

	private static final int BITS_EACH = 16;

	private static final int MOST_BITS = 1 << 24;

	private final IntStream.Builder hashes = IntStream.builder();

	/** The hashes of the most frequent messages and their counts, the largest first. */
	final List<Map.Entry<Integer, Integer>> frequent = new ArrayList<>();

	long distinct;

	void add(int hash) {
		this.hashes.add(hash);
	}

	/** Count what was added, after which nothing more can be. */
	void count() {
		int[] all = this.hashes.build().toArray();
		int[] repeated = mayRepeat(all);
		Arrays.sort(repeated);
		this.distinct = all.length - repeated.length;
		int start = 0;
		for (int end = 1; end <= repeated.length; end++) {
			if (end == repeated.length || repeated[end] != repeated[start]) {
				this.distinct++;
				if (end - start > 1) {
					rank(repeated[start], end - start);
				}
				start = end;
			}
		}
		// Of the messages that occur once, the oldest are the quickest to find again
		for (int i = 0; i < all.length && this.frequent.size() < Math.min(SHOWN, this.distinct); i++) {
			int hash = all[i];
			if (this.frequent.stream().noneMatch((each) -> each.getKey() == hash)) {
				rank(hash, 1);
			}
		}
	}

	/**
	 * Leave out most hashes that occur once, as all do where messages name their record.
	 */
	private static int[] mayRepeat(int[] hashes) {
		int mask = (int) Math.min(MOST_BITS, Long.highestOneBit(hashes.length) * BITS_EACH) - 1;
		BitSet seen = new BitSet(mask + 1);
		BitSet seenAgain = new BitSet(mask + 1);
		for (int hash : hashes) {
			(seen.get(hash & mask) ? seenAgain : seen).set(hash & mask);
		}
		return IntStream.of(hashes).filter((hash) -> seenAgain.get(hash & mask)).toArray();
	}

	private void rank(int hash, int count) {
		int place = this.frequent.size();
		while (place > 0 && this.frequent.get(place - 1).getValue() < count) {
			place--;
		}
		if (place < SHOWN) {
			this.frequent.add(place, Map.entry(hash, count));
			this.frequent.subList(Math.min(SHOWN, this.frequent.size()), this.frequent.size()).clear();
		}
	}

}
