package io.github.asyncapikafka.internal.decoding;

import java.nio.ByteBuffer;
import java.time.Duration;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the values of one request, which loses only a few seconds in all to a
 * deserializer that is slow. It is not thread-safe.
 */
public final class Decoding {

	/** Decodes nothing, for an operation that has no listener here. */
	public static final Decoding NONE = new Decoding(null);

	private static final Duration PATIENCE = Duration.ofSeconds(3);

	/** The time for each value that does not count as lost. */
	private static final Duration USUAL = Duration.ofMillis(10);

	private final @Nullable ValueDecoder decoder;

	private long lostNanos;

	private long problems;

	Decoding(@Nullable ValueDecoder decoder) {
		this.decoder = decoder;
	}

	/** Return {@code false} if it is known that no value has a decoded form. */
	public boolean isPossible() {
		return this.decoder != null && !this.decoder.leavesValuesRaw();
	}

	/** Decode a record's value, which must not be null. */
	public Decoded decode(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		if (this.decoder == null || !isPossible()) {
			return Decoded.NOTHING;
		}
		Decoded decoded = Decoded
			.problem("The deserializer was not asked, since it has been too slow with other values.");
		if (this.lostNanos < PATIENCE.toNanos()) {
			long began = System.nanoTime();
			decoded = this.decoder.decode(record);
			this.lostNanos = Math.max(0, this.lostNanos + System.nanoTime() - began - USUAL.toNanos());
		}
		this.problems += (decoded.problem() != null) ? 1 : 0;
		return decoded;
	}

	/** Return how many values could not be decoded so far. */
	public long problems() {
		return this.problems;
	}

}
