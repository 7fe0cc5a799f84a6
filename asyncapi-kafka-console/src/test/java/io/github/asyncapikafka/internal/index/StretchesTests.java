package io.github.asyncapikafka.internal.index;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.clients.consumer.ConsumerRecord;

import static org.assertj.core.api.Assertions.assertThat;

class StretchesTests {

	private static final int END = 300;

	@Property(seed = "1", tries = 200)
	void theyBehaveAsSets(@ForAll long seed) {
		Random random = new Random(seed);
		Set<Long> first = new TreeSet<>();
		Set<Long> second = new TreeSet<>();
		Stretches one = fill(random, first);
		Stretches other = fill(random, second);
		assertThat(one.size()).isEqualTo(first.size());
		assertThat(one.count()).isEqualTo(first.stream().filter((offset) -> !first.contains(offset - 1)).count());
		assertThat(offsets(one.plus(other)))
			.isEqualTo(where((offset) -> first.contains(offset) || second.contains(offset)));
		assertThat(offsets(one.minus(other)))
			.isEqualTo(where((offset) -> first.contains(offset) && !second.contains(offset)));
		assertThat(offsets(one.within(other)))
			.isEqualTo(where((offset) -> first.contains(offset) && second.contains(offset)));
		assertThat(where((offset) -> one.next(0, offset) == offset)).isEqualTo(List.copyOf(first));
	}

	@Property(seed = "2", tries = 50)
	void rowsAreMergedAndThinnedInOrder(@ForAll long seed) {
		Random random = new Random(seed);
		Stretches one = fill(random, new TreeSet<>());
		Stretches other = fill(random, new TreeSet<>());
		Rows merged = rows(one).mergedWith(rows(other));
		assertThat(offsets(merged)).isEqualTo(offsets(one.plus(other)));
		assertThat(offsets(merged.thinnedTo(0, other))).containsAll(offsets(other)).isSorted().doesNotHaveDuplicates();
	}

	@Example
	void floodedDlqLeavesAnotherItsPartOfTheBudget() {
		IndexBudget budget = new IndexBudget(1000, 2);
		budget.change(900);
		assertThat(List.of(budget.isSpent(900), budget.isSpent(49), budget.isSpent(50))).containsExactly(true, false,
				true);
	}

	private static Stretches fill(Random random, Set<Long> model) {
		Stretches stretches = new Stretches();
		for (int i = random.nextInt(30); i > 0; i--) {
			long from = random.nextInt(END);
			long to = Math.min(END, from + random.nextInt(40));
			stretches.add(0, from, to);
			LongStream.range(from, to).forEach(model::add);
		}
		return stretches;
	}

	private static Rows rows(Stretches offsets) {
		Rows rows = new Rows();
		offsets.offsets(0).forEach((offset) -> rows.add(new ConsumerRecord<>("dlq", 0, offset, null, null), 0));
		return rows;
	}

	private static List<Long> where(LongPredicate test) {
		return LongStream.range(0, END).filter(test).boxed().toList();
	}

	private static List<Long> offsets(Stretches stretches) {
		return stretches.offsets(0).boxed().toList();
	}

	private static List<Long> offsets(Rows rows) {
		return IntStream.range(0, rows.size()).mapToObj(rows::offset).toList();
	}

}
