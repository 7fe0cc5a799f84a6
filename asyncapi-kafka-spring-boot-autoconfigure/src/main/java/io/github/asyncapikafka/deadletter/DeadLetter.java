package io.github.asyncapikafka.deadletter;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.wire.WireRecords;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * A record in a DLQ.
 *
 * @param partition its partition in the DLQ
 * @param offset its offset in the DLQ
 * @param time when it got there
 * @param key its key, as it was on the wire
 * @param value its value, as it was on the wire
 * @param headers its headers, without those that describe the failure
 * @param failure where and why it failed
 */
public record DeadLetter(int partition, long offset, Instant time, byte @Nullable [] key, byte @Nullable [] value,
		List<Header> headers, FailureHeaders failure) {

	static DeadLetter of(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		List<Header> headers = Stream.of(record.headers().toArray())
			.filter((header) -> !FailureHeaders.isFailureHeader(header.key()))
			.<Header>map((header) -> new RecordHeader(header.key(), header.value()))
			.toList();
		return new DeadLetter(record.partition(), record.offset(), Instant.ofEpochMilli(record.timestamp()),
				WireRecords.copy(record.key()), WireRecords.copy(record.value()), headers,
				FailureHeaders.read(record.headers()));
	}

}
