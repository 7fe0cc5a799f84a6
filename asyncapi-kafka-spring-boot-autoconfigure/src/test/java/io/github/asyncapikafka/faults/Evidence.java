package io.github.asyncapikafka.faults;

import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;

/**
 * What a run left behind. Judging it uses no class of the starter.
 *
 * @param removed the orders that the main topic removed, which a {@link Removal} accounts
 * for
 */
record Evidence(Orders orders, List<Journal.Call> calls, List<ConsumerRecord<byte[], byte[]>> deadLetters,
		List<ConsumerRecord<byte[], byte[]>> invoices, Set<Integer> removed) {

	/** Audits the first orders, and whatever claims to be a later one. */
	Audit audit(int produced) {
		return audit(IntStream.range(0, produced), (number) -> true);
	}

	/** Audits the orders from one number up to another. */
	Audit audit(int from, int to) {
		return audit(IntStream.range(from, to), (number) -> number >= from && number < to);
	}

	/** Audits those of the first orders that the main topic did not remove. */
	Audit auditKept(int produced) {
		IntPredicate kept = (number) -> !this.removed.contains(number);
		return audit(IntStream.range(0, produced).filter(kept), kept);
	}

	private Audit audit(IntStream produced, IntPredicate concerned) {
		Set<Order> expected = produced.mapToObj(this.orders::get)
			.map((record) -> Order.of(record.key(), record.value(), record.headers()))
			.collect(Collectors.toSet());
		List<Journal.Call> calls = this.calls.stream().filter((call) -> concerned.test(call.number())).toList();
		List<Order> invoiced = orders(this.invoices, concerned);
		List<Order> handled = handled(concerned);
		List<Order> dead = orders(this.deadLetters, concerned);
		List<Order> outcomes = Stream.concat(handled.stream(), dead.stream()).filter(expected::contains).toList();
		long succeeded = handled.stream().filter(expected::contains).distinct().count();
		long found = outcomes.stream().distinct().count();
		Set<Integer> finished = outcomes.stream().map(Order::number).collect(Collectors.toSet());
		long removed = this.removed.stream()
			.filter((number) -> concerned.test(number) && !finished.contains(number))
			.count();
		long changed = Stream.of(calls.stream().map(Order::of).toList(), dead, invoiced)
			.flatMap(List::stream)
			.filter((order) -> !expected.contains(order))
			.count();
		List<List<Integer>> attempts = calls.stream()
			.filter((call) -> call.succeeded() || call.result() == Journal.Result.FAILED)
			.map((call) -> List.of(call.number(), call.attempt()))
			.toList();
		return new Audit(expected.size(), succeeded, found - succeeded, removed, expected.size() - found - removed,
				changed, attempts.size() - Set.copyOf(attempts).size(), outcomes.size() - found);
	}

	/**
	 * In a transaction, a call that returns has achieved nothing until it is committed.
	 */
	private List<Order> handled(IntPredicate concerned) {
		return this.orders.promise().isExactlyOnce() ? orders(this.invoices, concerned)
				: this.calls.stream()
					.filter((call) -> call.succeeded() && concerned.test(call.number()))
					.map(Order::of)
					.toList();
	}

	/** The orders that were handled or dead-lettered. */
	Set<Integer> finished() {
		return Stream.concat(handled((number) -> true).stream(), orders(this.deadLetters, (number) -> true).stream())
			.map(Order::number)
			.collect(Collectors.toSet());
	}

	Ordering ordering(int produced) {
		return new Ordering(this.orders, produced, this.removed, this.calls,
				this.deadLetters.stream()
					.collect(Collectors.toMap((record) -> Orders.number(record.value()), ConsumerRecord::timestamp,
							Math::min)),
				this.invoices.stream().map((record) -> Orders.number(record.value())).toList());
	}

	private static List<Order> orders(List<ConsumerRecord<byte[], byte[]>> records, IntPredicate concerned) {
		return records.stream()
			.filter((record) -> concerned.test(Orders.number(record.value())))
			.map((record) -> Order.of(record.key(), record.value(), record.headers()))
			.toList();
	}

	private record Order(int number, String digest) {

		static Order of(byte[] key, byte[] value, Headers headers) {
			return new Order(Orders.number(value), Orders.digest(key, value, headers));
		}

		static Order of(Journal.Call call) {
			return new Order(call.number(), call.digest());
		}

	}

}
