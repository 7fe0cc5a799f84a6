package io.github.asyncapikafka.internal.index;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

import static org.assertj.core.api.Assertions.assertThat;

class MessageTallyTests {

	@Property(seed = "1", tries = 200)
	void countsAreExact(@ForAll @Size(min = 1, max = 60) List<@IntRange(min = -12, max = 12) Integer> messages) {
		MessageTally tally = new MessageTally();
		// Many of these hashes share their low bits
		List<Integer> hashes = messages.stream().map((message) -> message * 128).toList();
		hashes.forEach(tally::add);
		tally.count();
		List<Integer> counts = hashes.stream()
			.distinct()
			.map((hash) -> Collections.frequency(hashes, hash))
			.sorted(Comparator.reverseOrder())
			.toList();
		assertThat(tally.distinct).isEqualTo(counts.size());
		assertThat(tally.frequent).map(Map.Entry::getValue).isEqualTo(counts.stream().limit(5).toList());
		assertThat(tally.frequent).doesNotHaveDuplicates()
			.allMatch((each) -> Collections.frequency(hashes, each.getKey()) == each.getValue());
	}

}
