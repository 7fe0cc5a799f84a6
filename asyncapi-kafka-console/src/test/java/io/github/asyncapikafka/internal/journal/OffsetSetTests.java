package io.github.asyncapikafka.internal.journal;

import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Compares an {@link OffsetSet} with a plain sorted set.
 */
class OffsetSetTests {

	@Example
	void theNextAbsentOffsetMayBeInALaterBlock() {
		OffsetSet set = Samples.letters(0, LongStream.range(5, 8192).toArray());
		assertThat(LongStream.of(0, 5, 4096, 9000).map((from) -> set.nextAbsent(0, from))).containsExactly(0L, 8192L,
				8192L, 9000L);
	}

	@Property(seed = "1", tries = 200)
	void itHoldsWhatWasAddedInOrder(@ForAll("positions") Set<Position> positions) {
		OffsetSet set = setOf(positions);
		assertThat(Samples.positions(set)).isEqualTo(sorted(positions));
		assertThat(set.size()).isEqualTo(positions.size());
		set.partitions()
			.forEach((partition) -> assertThat(set.last(partition)).isEqualTo(positions.stream()
				.filter((each) -> each.partition == partition)
				.mapToLong(Position::offset)
				.max()
				.orElseThrow()));
	}

	@Property(seed = "2", tries = 200)
	void itAnswersForSinglePositions(@ForAll("positions") Set<Position> positions,
			@ForAll("positions") Set<Position> asked) {
		OffsetSet set = setOf(positions);
		LongPredicate first = set.in(0);
		asked.forEach((each) -> assertThat(first.test(each.offset))
			.isEqualTo(positions.contains(new Position(0, each.offset))));
		asked
			.forEach((each) -> assertThat(set.remove(each.partition, each.offset)).isEqualTo(positions.contains(each)));
		assertThat(set.isEmpty()).isEqualTo(asked.containsAll(positions));
		assertThat(Samples.positions(set))
			.isEqualTo(sorted(positions.stream().filter((each) -> !asked.contains(each)).toList()));
	}

	@Property(seed = "3", tries = 200)
	void unionsAndDifferencesLeaveTheOriginalAlone(@ForAll("positions") Set<Position> first,
			@ForAll("positions") Set<Position> second) {
		OffsetSet original = setOf(first);
		OffsetSet union = original.copy();
		union.addAll(setOf(second));
		OffsetSet difference = original.copy();
		difference.removeAll(setOf(second));
		assertThat(Samples.positions(union))
			.isEqualTo(sorted(Stream.concat(first.stream(), second.stream()).distinct().toList()));
		assertThat(Samples.positions(difference))
			.isEqualTo(sorted(first.stream().filter((each) -> !second.contains(each)).toList()));
		assertThat(difference.isEmpty()).isEqualTo(second.containsAll(first));
		assertThat(Samples.positions(original)).isEqualTo(sorted(first));
	}

	@Property(seed = "4", tries = 200)
	void itComesBackFromItsStoredBlocks(@ForAll("positions") Set<Position> positions) {
		OffsetSet read = new OffsetSet();
		Samples.marks("id", setOf(positions)).forEach((note) -> read.add(Samples.stored(note).block()));
		assertThat(Samples.positions(read)).isEqualTo(sorted(positions));
	}

	@Test
	void aChangedBlockIsSavedWholeAndNoOtherIs() {
		assertThat(Samples.letters(0, 1, 5, 5000).blocksOf(Samples.letters(0, 5), Samples.DLQ_ID)).singleElement()
			.satisfies((block) -> assertThat(BitSet.valueOf(block.bitmap()).stream()).containsExactly(1, 5));
	}

	/** Positions that crowd around the edges of blocks, so that two sets overlap. */
	@Provide
	Arbitrary<Set<Position>> positions() {
		return Combinators
			.combine(Arbitraries.of(0, 1, 9999), Arbitraries.of(3L, 4096L, 8192L, 1L << 45),
					Arbitraries.integers().between(-3, 3))
			.as((partition, edge, distance) -> new Position(partition, edge + distance))
			.set()
			.ofMaxSize(40);
	}

	private static OffsetSet setOf(Set<Position> positions) {
		OffsetSet set = new OffsetSet();
		positions.forEach((each) -> set.add(each.partition, each.offset));
		return set;
	}

	private static List<String> sorted(Collection<Position> positions) {
		return positions.stream()
			.sorted(Comparator.comparingInt(Position::partition).thenComparingLong(Position::offset))
			.map((each) -> each.partition + ":" + each.offset)
			.toList();
	}

	record Position(int partition, long offset) {

	}

}
