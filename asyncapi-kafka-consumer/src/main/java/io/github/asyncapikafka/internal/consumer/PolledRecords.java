package io.github.asyncapikafka.internal.consumer;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.Settlement;
import io.github.asyncapikafka.internal.wire.RecordPlace;
import io.github.asyncapikafka.retry.FailureHeaders;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.support.serializer.DeserializationException;
import org.springframework.util.Assert;

/**
 * The offered records of one poll, on their way through the application's deserializers,
 * consumer interceptors and post-processors, which may replace or drop them.
 */
final class PolledRecords {

	private static final int RECORDS_PER_LOOK_AT_THE_CLOCK = 4;

	private final List<Delivery> offered;

	private final List<ConsumerRecord<Object, Object>> decoded;

	private @Nullable ConsumerRecords<Object, Object> untouched;

	PolledRecords(List<Delivery> offered) {
		this.offered = offered;
		this.decoded = new ArrayList<>(offered.size());
	}

	/**
	 * Decode as many as there is time for, and none after one whose deserializer could
	 * not reach something.
	 */
	ConsumerRecords<Object, Object> decode(RecordDecoder decoder, BooleanSupplier timeIsUp) {
		Map<TopicPartition, List<ConsumerRecord<Object, Object>>> byPartition = new LinkedHashMap<>();
		List<ConsumerRecord<Object, Object>> run = List.of();
		for (Delivery delivery : this.offered) {
			OperationAttempt attempt = OperationAttempt.of(delivery);
			ConsumerRecord<Object, Object> record = (delivery.mayHaveRun()
					&& FailureHeaders.areTheStarters(delivery.wire().headers()))
							? MainRecords.ofUnknownOutcome(delivery.wire(), attempt)
							: decoder.checkAndDecode(delivery.wire(), attempt);
			if (run.isEmpty() || run.get(0).partition() != record.partition()
					|| !run.get(0).topic().equals(record.topic())) {
				run = byPartition.computeIfAbsent(new TopicPartition(record.topic(), record.partition()),
						(partition) -> new ArrayList<>());
			}
			run.add(record);
			this.decoded.add(record);
			if ((record.value() instanceof DeserializationException failure && attempt.policy().isUnavailable(failure))
					|| (this.decoded.size() % RECORDS_PER_LOOK_AT_THE_CLOCK == 1 && timeIsUp.getAsBoolean())) {
				break;
			}
		}
		ConsumerRecords<Object, Object> records = new ConsumerRecords<>(byPartition, Map.of());
		this.untouched = decoder.hasInterceptors() ? null : records;
		return records.isEmpty() ? records : decoder.intercept(records);
	}

	/**
	 * Let the records run that have come out, and settle those that have not.
	 * @param result what has come out, or {@code null} if something threw
	 */
	void admit(@Nullable ConsumerRecords<Object, Object> result, Settlement settlement) {
		List<? extends @Nullable ConsumerRecord<Object, Object>> survivors = List.of();
		try {
			if (result != null) {
				survivors = (result == this.untouched) ? this.decoded : match(result);
			}
		}
		finally {
			settlement.admit(this.offered, survivors);
		}
	}

	private List<@Nullable ConsumerRecord<Object, Object>> match(ConsumerRecords<Object, Object> result) {
		// An error topic may hold a record twice
		Map<RecordPlace, Deque<ConsumerRecord<Object, Object>>> byPlace = new HashMap<>();
		result.forEach(
				(record) -> byPlace.computeIfAbsent(RecordPlace.of(record), (key) -> new ArrayDeque<>(1)).add(record));
		List<@Nullable ConsumerRecord<Object, Object>> survivors = new ArrayList<>();
		for (ConsumerRecord<Object, Object> record : this.decoded) {
			Deque<ConsumerRecord<Object, Object>> found = byPlace.get(RecordPlace.of(record));
			survivors.add((found != null) ? found.poll() : null);
		}
		byPlace.forEach((place, left) -> Assert.state(left.isEmpty(),
				() -> "Record " + place.topic() + "-" + place.partition() + "@" + place.offset()
						+ " was not polled. Interceptors must keep a record's topic, partition and offset"));
		return survivors;
	}

}
