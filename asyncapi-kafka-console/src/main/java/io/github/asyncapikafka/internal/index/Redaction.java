package io.github.asyncapikafka.internal.index;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.Masking;
import io.github.asyncapikafka.internal.decoding.Decoded;
import io.github.asyncapikafka.internal.decoding.Decoding;
import io.github.asyncapikafka.internal.journal.Entry;
import io.github.asyncapikafka.internal.journal.Intent;
import io.github.asyncapikafka.internal.journal.LetterStates;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.internal.wire.RecovererHeaders;
import io.github.asyncapikafka.internal.wire.WireRecords;
import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.retry.ReplayHeaders;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.support.KafkaHeaders;

/** Decodes one record's value, and applies a {@link Masking} to its parts. */
public final class Redaction {

	/**
	 * What is shown for bytes whose decoded form is masked, since they would reveal it.
	 */
	private static final String HIDDEN = "******";

	private final Quotations hidden = new Quotations();

	private final Masking masking;

	private final Decoding decoding;

	public Redaction(Masking masking, Decoding decoding) {
		this.masking = masking;
		this.decoding = decoding;
	}

	DeadLetter letter(ConsumerRecord<ByteBuffer, ByteBuffer> record, LetterStates states) {
		DeadLetter.State state = states.in(record.partition()).of(record.offset(), record.timestamp());
		boolean settled = state == DeadLetter.State.REPLAYED || state == DeadLetter.State.DISCARDED;
		return letter(record, state,
				settled ? states.actionsOn(record.partition(), record.offset()).stream().map(Entry::intent).toList()
						: List.of());
	}

	/**
	 * Return a record as it may be shown.
	 * @param actions those that have taken it, oldest first
	 */
	public DeadLetter letter(ConsumerRecord<ByteBuffer, ByteBuffer> record, DeadLetter.State state,
			List<Intent> actions) {
		byte[] original = WireRecords.copy(record.value());
		byte[] value = bytes("value", original);
		Decoded decoded = (original != null && !DeadLetter.isText(original)) ? this.decoding.decode(record)
				: Decoded.NOTHING;
		String text = (decoded.text() != null) ? text("value", decoded.text()) : null;
		if (!Objects.equals(text, decoded.text())) {
			value = HIDDEN.getBytes(StandardCharsets.UTF_8);
		}
		else if (!Arrays.equals(value, original)) {
			// The decoded form would reveal what is masked in the bytes
			text = null;
		}
		byte[] key = bytes("key", WireRecords.copy(record.key()));
		Headers stored = RecovererHeaders.translate(record.headers());
		List<Header> headers = Stream.of(stored.toArray())
			.filter((header) -> !FailureHeaders.isFailureHeader(header.key()))
			.<Header>map((header) -> new RecordHeader(header.key(), bytes(header.key(), header.value())))
			.toList();
		FailureHeaders failure = failure(FailureHeaders.read(stored));
		Long recordTime = HeaderValues.number(stored, KafkaHeaders.ORIGINAL_TIMESTAMP);
		return new DeadLetter(record.partition(), record.offset(), Instant.ofEpochMilli(record.timestamp()), key, value,
				headers, failure, FailureHeaders.readListenerException(record.headers()), state, past(record, actions),
				!this.hidden.isEmpty(), !Arrays.equals(value, original), text, decoded.problem(),
				(recordTime != null && recordTime >= 0) ? Instant.ofEpochMilli(recordTime) : null,
				ReplayHeaders.allAttempts(record.headers()),
				actions.isEmpty() ? null : lastAction(actions.get(actions.size() - 1)));
	}

	private static ReplayHeaders past(ConsumerRecord<?, ?> record, List<Intent> actions) {
		ReplayHeaders past = ReplayHeaders.read(record);
		long replays = actions.stream().filter((action) -> action.kind() == DeadLetterAction.Kind.REPLAY).count();
		return new ReplayHeaders(past.replays() + (int) replays, past.firstFailure(), past.previous());
	}

	private static DeadLetter.LastAction lastAction(Intent action) {
		return new DeadLetter.LastAction(action.id(), action.kind(), action.principal(), action.reason(),
				action.startedAt(), action.value() != null);
	}

	private FailureHeaders failure(FailureHeaders stored) {
		String message = Objects.requireNonNullElse(stored.message(), "");
		return new FailureHeaders(stored.topic(), stored.partition(), stored.offset(), stored.groupId(),
				stored.attempts(), stored.exception(),
				quoting(KafkaHeaders.EXCEPTION_MESSAGE, stored.message(), message),
				quoting(KafkaHeaders.EXCEPTION_STACKTRACE, stored.stackTrace(), message));
	}

	private byte @Nullable [] bytes(String name, byte @Nullable [] bytes) {
		if (bytes == null || this.masking == Masking.NONE) {
			return bytes;
		}
		String text = new String(bytes, StandardCharsets.UTF_8);
		String shown = text(name, text);
		return shown.equals(text) ? bytes : shown.getBytes(StandardCharsets.UTF_8);
	}

	private @Nullable String quoting(String name, @Nullable String text, String message) {
		return (text != null) ? text(name, this.hidden.hideIn(text, message)) : null;
	}

	private String text(String name, String text) {
		String shown = this.masking.apply(name, text);
		if (!shown.equals(text)) {
			this.hidden.add(text, shown);
		}
		return shown;
	}

}
