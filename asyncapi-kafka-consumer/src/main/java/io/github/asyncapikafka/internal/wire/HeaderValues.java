package io.github.asyncapikafka.internal.wire;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes headers in the encodings of Spring Kafka's retry topics. One that is
 * missing or malformed reads as {@code null}.
 */
public final class HeaderValues {

	private HeaderValues() {
	}

	public static Header of(String name, String value) {
		return new RecordHeader(name, value.getBytes(StandardCharsets.UTF_8));
	}

	public static Header of(String name, int value) {
		return new RecordHeader(name, ByteBuffer.allocate(Integer.BYTES).putInt(value).array());
	}

	public static Header of(String name, long value) {
		return new RecordHeader(name, ByteBuffer.allocate(Long.BYTES).putLong(value).array());
	}

	public static Header ofTime(String name, long millis) {
		return new RecordHeader(name, BigInteger.valueOf(millis).toByteArray());
	}

	public static @Nullable String text(Headers headers, String name) {
		Header header = headers.lastHeader(name);
		byte[] value = (header != null) ? header.value() : null;
		return (value != null) ? new String(value, StandardCharsets.UTF_8) : null;
	}

	public static @Nullable Long number(Headers headers, String name) {
		return number(headers.lastHeader(name));
	}

	public static @Nullable Long number(@Nullable Header header) {
		byte[] value = (header != null) ? header.value() : null;
		return (value != null && value.length > 0 && value.length <= Long.BYTES) ? new BigInteger(value).longValue()
				: null;
	}

}
