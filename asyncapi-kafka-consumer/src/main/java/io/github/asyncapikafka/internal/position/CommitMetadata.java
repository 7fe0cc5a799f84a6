package io.github.asyncapikafka.internal.position;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.zip.CRC32C;

import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Writes a position into a commit's metadata, as
 * {@code v2 done=<ranges> v3=<offset>.<topic id>.<passed>.<body>.<checksum>}.
 *
 * @param topicId the id of the partition's topic, or nothing if the cluster has none
 * @param limit the most characters that the broker takes
 */
public record CommitMetadata(String topicId, int limit) {

	static final int RADIX = 36;

	/** With less than this, a pointer to the journal does not fit. */
	public static final int LEAST_LIMIT = 200;

	/** The most characters beside an inline body, with those that a doubt may add. */
	private static final int FRAME = 100;

	/** Ranges are written only for 0.2.0, and must not be what a broker refuses. */
	private static final int LIMIT_WITH_RANGES = 1000;

	/**
	 * Return the bytes from which a position goes to the journal. The other half of the
	 * metadata is for what happens until the journal has answered.
	 * @param limit the most characters that the broker takes
	 * @return the size
	 */
	public static int room(int limit) {
		return (limit < LEAST_LIMIT) ? Integer.MAX_VALUE : (limit - FRAME) * 3 / 8;
	}

	/**
	 * Return the commit that has a position within it, or {@code null} if that does not
	 * fit.
	 */
	@Nullable OffsetAndMetadata inline(Position position) {
		if (position.isEmpty() || this.limit < LEAST_LIMIT) {
			return new OffsetAndMetadata(position.offset(), position.epoch(), "");
		}
		String body = (position.entries().size() < this.limit)
				? Base64.getUrlEncoder().withoutPadding().encodeToString(PositionCodec.changes(Position.NONE, position))
				: null;
		return (body != null && body.length() + FRAME <= this.limit) ? commit(position, body) : null;
	}

	OffsetAndMetadata pointing(Position position, JournalPointer pointer) {
		return commit(position, String.join(":", pointer.series(), digits(pointer.chunks()), digits(pointer.first()),
				digits(pointer.last()), digits(pointer.checksum())));
	}

	private OffsetAndMetadata commit(Position position, String body) {
		String text = String.join(".", digits(position.offset()), this.topicId, digits(position.passed()), body);
		text = " v3=" + text + "." + digits(checksum(text.getBytes(StandardCharsets.UTF_8)));
		int room = Math.min(this.limit, LIMIT_WITH_RANGES) - text.length() - FRAME / 2;
		return new OffsetAndMetadata(position.offset(), position.epoch(),
				"v2" + Format2.writeRanges(position, room) + text);
	}

	static long checksum(byte[] bytes) {
		CRC32C checksum = new CRC32C();
		checksum.update(bytes);
		return checksum.getValue();
	}

	static String digits(long number) {
		return Long.toString(number, RADIX);
	}

}
