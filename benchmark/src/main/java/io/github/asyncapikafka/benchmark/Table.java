package io.github.asyncapikafka.benchmark;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Takes turns between contenders, and prints the median of each figure.
 */
final class Table {

	private static final List<String> LEFT_OUT = List.of(System.getProperty("without", "").split(","));

	private Table() {
	}

	/**
	 * Measure and print.
	 * @param warmUp whether two first rounds are thrown away
	 */
	static void compare(String title, List<Contender> contenders, int rounds, boolean warmUp, Trial trial)
			throws Exception {
		Map<String, Map<Contender, List<Double>>> figures = new TreeMap<>();
		for (int round = warmUp ? -2 : 0; round < rounds; round++) {
			List<Contender> order = new ArrayList<>(contenders);
			order.removeIf((contender) -> LEFT_OUT.contains(contender.name().toLowerCase(Locale.ROOT)));
			Collections.rotate(order, round);
			for (Contender contender : order) {
				Map<String, Double> result = trial.run(contender);
				if (round >= 0) {
					result
						.forEach((name, value) -> figures.computeIfAbsent(name, (key) -> new EnumMap<>(Contender.class))
							.computeIfAbsent(contender, (key) -> new ArrayList<>())
							.add(value));
				}
			}
		}
		System.out.printf("| %s | Contender | Median | Range | Starter / contender |%n|---|---|--:|--:|--:|%n", title);
		figures.forEach((name, byContender) -> byContender
			.forEach((contender, values) -> System.out.printf("| %s | %s | %,.1f | %,.1f - %,.1f | %.3g |%n", name,
					contender.name().toLowerCase(Locale.ROOT), percentile(values, 50), Collections.min(values),
					Collections.max(values),
					percentile(byContender.get(Contender.STARTER), 50) / percentile(values, 50))));
		System.out.println();
	}

	static double percentile(List<Double> values, int percent) {
		return values.stream().sorted().toList().get((int) Math.ceil(values.size() * percent / 100.0) - 1);
	}

	interface Trial {

		Map<String, Double> run(Contender contender) throws Exception;

	}

}
