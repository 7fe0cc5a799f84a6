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
 */
record Evidence(Orders orders, List<Journal.Call> calls, List<ConsumerRecord<byte[], byte[]>> deadLetters,
		List<ConsumerRecord<byte[], byte[]>> invoices) {

	/** Audits the first orders, and whatever claims to be a later one. */
	Audit audit(int produced) {
		return audit(IntStream.range(0, produced), (number) -> true);
	}

	/** Audits the orders from one number up to another. */
	Audit audit(int from, int to) {
		return audit(IntStream.range(from, to), (number) -> number >= from && number < to);
	}

	private Audit audit(IntStream produced, IntPredicate concerned) {
		Set<Order> expected = produced.mapToObj(this.orders::get)
			.map((record) -> Order.of(record.key(), record.value(), record.headers()))
			.collect(Collectors.toSet());
		List<Journal.Call> calls = this.calls.stream().filter((call) -> concerned.test(call.number())).toList();
		// In a transaction, a call that returns has achieved nothing until it is
		// committed
		List<Order> invoiced = orders(this.invoices, concerned);
		List<Order> handled = (this.orders.promise() == Mode.Promise.EXACTLY_ONCE) ? invoiced
				: calls.stream().filter(Journal.Call::succeeded).map(Order::of).toList();
		List<Order> dead = orders(this.deadLetters, concerned);
		List<Order> outcomes = Stream.concat(handled.stream(), dead.stream()).filter(expected::contains).toList();
		long succeeded = handled.stream().filter(expected::contains).distinct().count();
		long found = outcomes.stream().distinct().count();
		long changed = Stream.of(calls.stream().map(Order::of).toList(), dead, invoiced)
			.flatMap(List::stream)
			.filter((order) -> !expected.contains(order))
			.count();
		List<List<Integer>> attempts = calls.stream()
			.filter((call) -> call.result() != Journal.Result.UNREACHABLE)
			.map((call) -> List.of(call.number(), call.attempt()))
			.toList();
		return new Audit(expected.size(), succeeded, found - succeeded, expected.size() - found, changed,
				attempts.size() - Set.copyOf(attempts).size(), outcomes.size() - found);
	}

	Ordering ordering(int produced) {
		return new Ordering(this.orders, produced, this.calls, this.deadLetters.stream()
			.collect(
					Collectors.toMap((record) -> Orders.number(record.value()), ConsumerRecord::timestamp, Math::min)));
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
