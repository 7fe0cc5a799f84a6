package io.github.asyncapikafka.internal.wire;

import java.nio.ByteBuffer;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Operations on records whose key and value are views of the fetched bytes.
 */
public final class WireRecords {

	private static final int RECORD_OVERHEAD = 400;

	private static final int HEADER_OVERHEAD = 96;

	private WireRecords() {
	}

	public static byte @Nullable [] copy(@Nullable ByteBuffer buffer) {
		if (buffer == null) {
			return null;
		}
		byte[] bytes = new byte[buffer.remaining()];
		buffer.get(buffer.position(), bytes);
		return bytes;
	}

	public static <K, V> ConsumerRecord<K, V> with(ConsumerRecord<?, ?> record, @Nullable K key, @Nullable V value,
			Headers headers) {
		return new ConsumerRecord<>(record.topic(), record.partition(), record.offset(), record.timestamp(),
				record.timestampType(), record.serializedKeySize(), record.serializedValueSize(), key, value, headers,
				record.leaderEpoch());
	}

	/**
	 * Copy a record out of its fetch response, all of which it would otherwise keep in
	 * memory.
	 */
	public static ConsumerRecord<ByteBuffer, ByteBuffer> detach(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		detach(record.headers());
		return with(record, detach(record.key()), detach(record.value()), record.headers());
	}

	public static void detach(Headers headers) {
		for (Header header : headers) {
			// A header lets go of the response once both have been read
			header.key();
			header.value();
		}
	}

	public static @Nullable ByteBuffer detach(@Nullable ByteBuffer buffer) {
		return (buffer != null) ? ByteBuffer.wrap(copy(buffer)) : null;
	}

	public static int memorySize(ConsumerRecord<?, ?> record) {
		return Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize())
				+ memorySize(record.headers());
	}

	public static int memorySize(ProducerRecord<byte[], byte[]> record) {
		return length(record.key()) + length(record.value()) + memorySize(record.headers());
	}

	private static int memorySize(Iterable<Header> headers) {
		int size = RECORD_OVERHEAD;
		for (Header header : headers) {
			size += HEADER_OVERHEAD + header.key().length() + length(header.value());
		}
		return size;
	}

	private static int length(byte @Nullable [] bytes) {
		return (bytes != null) ? bytes.length : 0;
	}

	/** Return a record with another value. */
	public static ConsumerRecord<ByteBuffer, ByteBuffer> withValue(ConsumerRecord<ByteBuffer, ByteBuffer> record,
			byte[] value) {
		return new ConsumerRecord<>(record.topic(), record.partition(), record.offset(), record.timestamp(),
				record.timestampType(), record.serializedKeySize(), value.length, record.key(), ByteBuffer.wrap(value),
				record.headers(), record.leaderEpoch());
	}

}
