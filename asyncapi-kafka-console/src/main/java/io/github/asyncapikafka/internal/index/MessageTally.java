package io.github.asyncapikafka.internal.index;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Counts the messages of one group of letters, by their hashes. */
final class MessageTally {

	private static final int SHOWN = 5;

	private final IntStream.Builder hashes = IntStream.builder();

	/** The hashes of the most frequent messages and their counts, the largest first. */
	final List<Map.Entry<Integer, Integer>> frequent = new ArrayList<>();

	long distinct;

	void add(int hash) {
		this.hashes.add(hash);
	}

	/** Count what was added, after which nothing more can be. */
	void count() {
		int[] sorted = this.hashes.build().toArray();
		Arrays.sort(sorted);
		int start = 0;
		for (int end = 1; end <= sorted.length; end++) {
			if (end == sorted.length || sorted[end] != sorted[start]) {
				rank(sorted[start], end - start);
				start = end;
			}
		}
	}

	private void rank(int hash, int count) {
		this.distinct++;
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
