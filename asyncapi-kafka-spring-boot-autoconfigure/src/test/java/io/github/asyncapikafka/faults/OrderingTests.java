package io.github.asyncapikafka.faults;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import io.github.asyncapikafka.faults.Journal.Call;
import io.github.asyncapikafka.faults.Ordering.Finding;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The check of key order can fail. The histories are of one key with four orders.
 */
class OrderingTests {

	private static final int PRODUCED = 20_000;

	private static final Orders ORDERS = new Orders(1, "orders", Mode.Promise.KEY_ORDER);

	private static final List<Integer> KEY = Ordering.byKey(ORDERS, PRODUCED)
		.values()
		.stream()
		.filter((numbers) -> numbers.size() == 4 && numbers.stream()
			.noneMatch((number) -> Orders.fate(ORDERS.get(number).value()) == Orders.Fate.UNREADABLE))
		.min(Comparator.comparing((numbers) -> numbers.get(0)))
		.orElseThrow();

	/**
	 * An order fails with "!", outlasts the next call with "~", is late with "z", is in
	 * the batch of the one before with "+", and is a retry with "r".
	 */
	@ParameterizedTest
	@CsvSource({ "1 2 3 4,", "1 2! 2 3 4,", "1 2 3 2 3 4,", "1 3 2 3 4, OVERTAKE", "1 2! 3 2 3 4, OVERTAKE",
			"1 2 3 2 4, DISORDERED_REPEAT", "1 2 3 2! 3 4, DISORDERED_REPEAT", "1 2 3 4 3, DISORDERED_REPEAT",
			"1 2~ 2 3 4, OVERLAP", "1 2 3 4 2z, ENDED_LATE", "1 2+ 3+ 4,", "1 3+ 2 3 4, OVERTAKE",
			"1! 1r 2+ 3 4, OVERTAKE" })
	void judgesHistory(String history, Finding expected) {
		assertThat(findings(history, Map.of())).isEqualTo(Stream.ofNullable(expected).toList());
	}

	@Test
	void nextOrderMustWaitUntilTheDlqHasTheFailedOne() {
		assertThat(findings("1 2! 3 4", Map.of(KEY.get(1), 20L))).isEmpty();
		assertThat(findings("1 2! 3 4", Map.of(KEY.get(1), 21L))).containsExactly(Finding.OVERTAKE);
	}

	@Test
	void invoicesMustBeInTheirKeysOrder() {
		List<Integer> invoices = List.of(KEY.get(0), KEY.get(2), KEY.get(1), KEY.get(3));
		assertThat(new Ordering(ORDERS, PRODUCED, Set.of(), List.of(), Map.of(), invoices)
			.orders(Finding.DISORDERED_INVOICE)).containsExactly(KEY.get(1));
	}

	private static List<Finding> findings(String history, Map<Integer, Long> deadSince) {
		List<Call> calls = new ArrayList<>();
		for (String word : history.split(" ")) {
			int begin = word.endsWith("+") ? calls.get(calls.size() - 1).begin() : 10 * calls.size();
			calls.add(new Call(KEY.get(word.charAt(0) - '1'), (deadSince.isEmpty() && !word.endsWith("r")) ? 1 : 3,
					word.endsWith("!") ? Journal.Result.FAILED : Journal.Result.SUCCEEDED, "", begin,
					begin + (word.endsWith("~") ? 15 : 5), begin,
					word.endsWith("z") ? Journal.Owner.FROZEN : Journal.Owner.RIGHTFUL));
		}
		Ordering ordering = new Ordering(ORDERS, PRODUCED, Set.of(), calls, deadSince, List.of());
		return Stream.of(Finding.values()).filter((finding) -> !ordering.orders(finding).isEmpty()).toList();
	}

}
