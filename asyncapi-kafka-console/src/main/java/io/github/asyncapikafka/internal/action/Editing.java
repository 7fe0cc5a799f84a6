package io.github.asyncapikafka.internal.action;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

import io.github.asyncapikafka.deadletter.ActionRequest;
import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.internal.index.QueueView;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.wire.WireRecords;
import io.github.asyncapikafka.topology.Topic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * The rules for replaying a letter with another value.
 *
 * @param enabled whether that is allowed at all
 * @param roles the roles of which an HTTP caller needs one, if there are any
 */
public record Editing(boolean enabled, Set<String> roles) {

	public static final Editing OFF = new Editing(false, Set.of());

	/** The journal has the value in base64, in one record of at most a megabyte. */
	private static final int MOST_BYTES = 512 * 1024;

	/** So many characters of a mask are enough to recognise it. */
	private static final int MASK_LENGTH = 4;

	/**
	 * Refuse a request with a value that may not be replayed.
	 * @param letters finds the operation's letters, as the caller may see them
	 */
	public void check(ActionRequest request, Supplier<Lineage> letters) {
		byte[] value = request.value();
		if (value == null) {
			return;
		}
		if (!this.enabled) {
			throw new DeadLetterException(DeadLetterException.Reason.FORBIDDEN,
					"Editing is off. Set asyncapi.kafka.dead-letters.editing=true to replay a letter with another value.");
		}
		Lineage lineage = letters.get();
		String position = Objects.requireNonNull(request.selection().fields().get("offsets")).strip();
		ConsumerRecord<ByteBuffer, ByteBuffer> record = lineage.find(position);
		if (record == null) {
			throw DeadLetterException
				.invalid("Operation '%s' has no dead letter at %s.".formatted(lineage.view().queue().id(), position));
		}
		long most = mostBytes(lineage.view(), record);
		if (value.length > most) {
			throw DeadLetterException
				.invalid("'value' must have at most %d bytes, but has %d.".formatted(most, value.length));
		}
		String original = text(WireRecords.copy(record.value()));
		String mask = mask(original, text(lineage.show(record).value()));
		if (!original.contains(mask) && text(value).contains(mask)) {
			throw DeadLetterException.invalid("The new value still has the mask that hides a part of the letter, "
					+ "and the listener would be given that. Write the true text in its place.");
		}
	}

	/**
	 * A value that fails again must fit into the error topics, or its copy could never be
	 * sent.
	 */
	private static long mostBytes(QueueView view, ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		String setting = new AdminQueries(view.clients().admin()).setting(view.queue().dlq(),
				TopicConfig.MAX_MESSAGE_BYTES_CONFIG);
		if (setting == null) {
			return MOST_BYTES;
		}
		int original = Math.max(0, record.serializedValueSize());
		long room = Long.parseLong(setting) - Topic.FAILURE_HEADROOM - (WireRecords.memorySize(record) - original);
		return Math.min(MOST_BYTES, Math.max(original, room));
	}

	/**
	 * Return how the first mask in a shown value begins, which is empty if it has none.
	 */
	private static String mask(String original, String shown) {
		int start = Arrays.mismatch(original.toCharArray(), shown.toCharArray());
		return (start < 0) ? "" : shown.substring(start, Math.min(shown.length(), start + MASK_LENGTH));
	}

	private static String text(byte @Nullable [] bytes) {
		return (bytes != null) ? new String(bytes, StandardCharsets.UTF_8) : "";
	}

}
