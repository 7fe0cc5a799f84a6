package io.github.asyncapikafka.internal.call;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import io.github.asyncapikafka.internal.forward.Failure;
import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.wire.RecordPlace;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.support.serializer.DeserializationException;
import org.springframework.util.Assert;

/**
 * The call of a batch listener. It knows which record each of the listener's indexes
 * means, whatever interceptors and filters have taken out.
 */
final class BatchCall extends Call {

	private final Thread thread = Thread.currentThread();

	private final boolean transactional;

	/** Whether the listener's records could be told apart. */
	private boolean identified;

	/** How many of the listener's records it has acknowledged by their index. */
	private int acknowledged;

	BatchCall(List<Delivery> deliveries, CallContext context) {
		super(deliveries, context, Acknowledging.of(context.settings().properties()));
		this.transactional = Transactions.manager(context.settings().properties()) != null;
	}

	/**
	 * Fail the records that could not be decoded, and return the others.
	 */
	List<ConsumerRecord<Object, Object>> decodedRecords() {
		List<ConsumerRecord<Object, Object>> records = new ArrayList<>(this.deliveries.size());
		Map<Delivery, RuntimeException> failures = new LinkedHashMap<>();
		for (Delivery delivery : this.deliveries) {
			if (delivery.decoded().value() instanceof DeserializationException failure) {
				failures.put(delivery, failure);
			}
			else {
				records.add(delivery.decoded());
			}
		}
		reject(failures);
		return failures.isEmpty() ? records
				: this.deliveries.stream().map(Delivery::decoded).collect(Collectors.toCollection(ArrayList::new));
	}

	/**
	 * Note the records that have come out of the interceptors and filters.
	 */
	void reachedWith(List<ConsumerRecord<Object, Object>> records) {
		List<Delivery> given = identify(records);
		this.identified = given != null;
		reached((given != null) ? given : this.deliveries);
	}

	private @Nullable List<Delivery> identify(List<ConsumerRecord<Object, Object>> records) {
		int same = 0;
		while (same < Math.min(records.size(), this.deliveries.size())
				&& records.get(same) == this.deliveries.get(same).decoded()) {
			same++;
		}
		if (same == records.size()) {
			return (same == this.deliveries.size()) ? this.deliveries : this.deliveries.subList(0, same);
		}
		// An error topic may hold a record twice
		Map<RecordPlace, Deque<Delivery>> byPlace = this.deliveries.stream()
			.collect(Collectors.groupingBy((delivery) -> RecordPlace.of(delivery.decoded()),
					Collectors.toCollection(ArrayDeque::new)));
		List<Delivery> given = new ArrayList<>();
		for (ConsumerRecord<Object, Object> record : records) {
			Deque<Delivery> found = byPlace.get(RecordPlace.of(record));
			if (found == null || found.isEmpty()) {
				return null;
			}
			given.add(found.remove());
		}
		return given;
	}

	/**
	 * Fail the records that could not be converted, before the listener is given the
	 * others.
	 * @param failures the exceptions by their record's index
	 * @return the indexes of the others
	 */
	IntStream rejectByIndex(Map<Integer, RuntimeException> failures) {
		if (!this.identified && !failures.isEmpty()) {
			// Splitting finds them
			throw failures.values().iterator().next();
		}
		Map<Delivery, RuntimeException> rejected = new LinkedHashMap<>();
		failures.forEach((index, failure) -> rejected.put(this.given.get(index), failure));
		List<Delivery> given = this.given;
		Set<Delivery> out = reject(rejected);
		return IntStream.range(0, given.size()).filter((index) -> !out.contains(given.get(index)));
	}

	/**
	 * Take failed records out of the call, and in key order the later ones of their keys.
	 * @return all that were taken out
	 */
	private Set<Delivery> reject(Map<Delivery, RuntimeException> failures) {
		if (failures.isEmpty()) {
			return Set.of();
		}
		List<Delivery> followers = this.deliveries.stream()
			.filter((each) -> failures.keySet().stream().anyMatch(each::follows))
			.toList();
		Set<Delivery> out = new HashSet<>(followers);
		out.addAll(failures.keySet());
		this.deliveries = this.deliveries.stream().filter(Predicate.not(out::contains)).toList();
		this.given = this.given.stream().filter(Predicate.not(out::contains)).toList();
		long now = this.loop.now();
		this.loop.settlement().giveBack(followers, 0);
		failures.forEach(
				(delivery, failure) -> this.loop.settlement().failed(delivery, failedCall(delivery, failure), now));
		return out;
	}

	@Override
	public synchronized void acknowledge(int index) {
		Assert.state(this.thread == Thread.currentThread(),
				"Part of a batch can only be acknowledged on the listener's thread");
		Assert.isTrue(index >= this.acknowledged && index < this.given.size(),
				() -> "The index must be from " + this.acknowledged + " to " + (this.given.size() - 1));
		// A transaction ends as a whole, and a reply that fails would come too late
		if (this.identified && !this.transactional) {
			long now = this.loop.now();
			succeed(this.given.subList(this.acknowledged, index + 1), now);
			this.acknowledged = index + 1;
			if (this.timer != null) {
				this.timer.shift.unlessAbandoned(() -> this.loop.afterCall(now));
			}
			else {
				this.loop.afterCall(now);
			}
		}
		else if (index == this.given.size() - 1) {
			acknowledge();
		}
	}

	@Override
	public synchronized void nack(int index, Duration sleep) {
		Assert.isTrue(index >= 0 && index < this.given.size(), "The index is out of bounds");
		nack(sleep);
		this.beforeNack = this.identified ? index : 0;
	}

	@Override
	void fail(RuntimeException failure, long now) {
		if (this.acknowledged == this.given.size()) {
			return;
		}
		OperationAttempt attempt = OperationAttempt.of(this.given.get(0));
		int named = (this.given.size() == 1) ? 0 : this.identified ? named(failure) : -1;
		int first = this.acknowledged;
		if (named > first && attempt.policy().settings().earlierRecordsDone() && !this.transactional) {
			succeed(this.given.subList(first, named), now);
			first = named;
		}
		this.loop.settlement()
			.failed(this.given.subList(first, this.given.size()), Math.max(-1, named - first),
					failedCall(this.given.get(Math.max(first, named)), failure), now);
	}

	/**
	 * Return the index of the record that a failure names, or -1.
	 */
	private int named(RuntimeException failure) {
		for (Throwable cause : Failure.of(failure).causes()) {
			if (cause instanceof BatchListenerFailedException naming) {
				ConsumerRecord<?, ?> record = naming.getRecord();
				if (record == null) {
					return (naming.getIndex() < this.given.size()) ? naming.getIndex() : -1;
				}
				return IntStream.range(this.acknowledged, this.given.size())
					.filter((index) -> this.given.get(index).isAt(record))
					.findFirst()
					.orElse(-1);
			}
		}
		return -1;
	}

}
