package io.github.asyncapikafka.faults;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import io.github.asyncapikafka.faults.Journal.Call;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Finds the calls and invoices that break their key's order. An order is finished once a
 * call has succeeded or the DLQ has it.
 */
final class Ordering {

	private final Map<Finding, List<Integer>> findings = new EnumMap<>(Finding.class);

	private final Map<Integer, Integer> firstSuccess = new HashMap<>();

	private final Orders orders;

	private final Map<Integer, Long> deadSince;

	/**
	 * Judge a run.
	 * @param removed the orders that the main topic removed, which have no place in their
	 * key's order
	 * @param deadSince when the DLQ first had each of its orders, in milliseconds
	 * @param invoices the orders of the committed invoices, as their partition has them
	 */
	Ordering(Orders orders, int produced, Set<Integer> removed, List<Call> calls, Map<Integer, Long> deadSince,
			List<Integer> invoices) {
		this.orders = orders;
		this.deadSince = deadSince;
		Map<Integer, List<Call>> callsByOrder = new HashMap<>();
		for (Call call : calls) {
			if (call.owner() != Journal.Owner.RIGHTFUL) {
				if (orders.get(call.number()).key() != null) {
					found((call.owner() == Journal.Owner.FROZEN) ? Finding.ENDED_LATE : Finding.BEGUN_LATE, call);
				}
				continue;
			}
			callsByOrder.computeIfAbsent(call.number(), (number) -> new ArrayList<>()).add(call);
			if (call.succeeded()) {
				this.firstSuccess.merge(call.number(), call.end(), Math::min);
			}
		}
		for (List<Integer> numbers : byKey(orders, produced).values()) {
			numbers.removeIf(removed::contains);
			judge(numbers,
					numbers.stream()
						.flatMap((number) -> callsByOrder.getOrDefault(number, List.of()).stream())
						.sorted(Comparator.comparingInt(Call::begin))
						.toList());
		}
		judgeInvoices(invoices);
	}

	private void judgeInvoices(List<Integer> invoices) {
		Map<ByteBuffer, Integer> latest = new HashMap<>();
		for (int number : invoices) {
			byte[] key = this.orders.get(number).key();
			if (key != null && latest.merge(ByteBuffer.wrap(key), number, Math::max) > number) {
				found(Finding.DISORDERED_INVOICE, number);
			}
		}
	}

	/** The numbers of each key's orders, ascending. */
	static Map<ByteBuffer, List<Integer>> byKey(Orders orders, int produced) {
		Map<ByteBuffer, List<Integer>> keys = new HashMap<>();
		for (int number = 0; number < produced; number++) {
			ProducerRecord<byte[], byte[]> order = orders.get(number);
			if (order.key() != null) {
				keys.computeIfAbsent(ByteBuffer.wrap(order.key()), (key) -> new ArrayList<>()).add(number);
			}
		}
		return keys;
	}

	private void judge(List<Integer> numbers, List<Call> calls) {
		List<Integer> readable = numbers.stream()
			.filter((number) -> Orders.fate(this.orders.get(number).value()) != Orders.Fate.UNREADABLE)
			.toList();
		int finished = 0;
		int busyUntil = -1;
		Call previous = null;
		for (Call call : calls) {
			while (finished < numbers.size() && isFinishedBefore(numbers.get(finished), call)) {
				finished++;
			}
			boolean sameBatch = previous != null && previous.begin() == call.begin();
			if (sameBatch ? !mayFollowInBatch(previous, call, numbers)
					: finished < numbers.size() && numbers.get(finished) < call.number()) {
				found(Finding.OVERTAKE, call);
			}
			else if (!sameBatch && previous != null && readable.indexOf(call.number()) > next(previous, readable)) {
				found(Finding.DISORDERED_REPEAT, call);
			}
			if (!sameBatch && call.begin() < busyUntil) {
				found(Finding.OVERLAP, call);
			}
			busyUntil = Math.max(busyUntil, call.end());
			previous = call;
		}
		if (previous != null && next(previous, readable) < readable.size()) {
			// The key would be left in an earlier order's state
			found(Finding.DISORDERED_REPEAT, previous);
		}
	}

	/** A batch has a key's orders without a gap, and none beyond one that has failed. */
	private static boolean mayFollowInBatch(Call previous, Call call, List<Integer> numbers) {
		return previous.attempt() == 1 && numbers.indexOf(call.number()) == numbers.indexOf(previous.number()) + 1;
	}

	private boolean isFinishedBefore(int number, Call call) {
		return this.firstSuccess.getOrDefault(number, Integer.MAX_VALUE) < call.begin()
				|| this.deadSince.getOrDefault(number, Long.MAX_VALUE) <= call.time();
	}

	/** The place of the furthest order that may follow a call. */
	private int next(Call call, List<Integer> readable) {
		boolean last = call.result() == Journal.Result.FAILED && call.attempt() > this.orders.retryTopics().size();
		return readable.indexOf(call.number()) + ((call.succeeded() || last) ? 1 : 0);
	}

	private void found(Finding finding, Call call) {
		found(finding, call.number());
	}

	private void found(Finding finding, int number) {
		this.findings.computeIfAbsent(finding, (key) -> new ArrayList<>()).add(number);
	}

	/** The orders of the calls that were found, once for each call. */
	List<Integer> orders(Finding finding) {
		return this.findings.getOrDefault(finding, List.of());
	}

	enum Finding {

		/**
		 * It began before an earlier order of its key was finished, other than right
		 * behind that in a batch.
		 */
		OVERTAKE("Overtakes", false),

		/** It left out a part of a repeat, as in 1, 2, 3, 2, 4. */
		DISORDERED_REPEAT("Repeats out of order", false),

		/** It began while another call of its key ran. */
		OVERLAP("Overlaps", false),

		/** It was committed after the invoice of a later order of its key. */
		DISORDERED_INVOICE("Invoices out of order", false),

		ENDED_LATE("Calls that a woken instance finished", true),

		BEGUN_LATE("Calls that a woken instance began", true);

		final String title;

		final boolean allowed;

		Finding(String title, boolean allowed) {
			this.title = title;
			this.allowed = allowed;
		}

	}

}
