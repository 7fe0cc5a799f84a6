package io.github.asyncapikafka.internal.index;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.Masking;
import io.github.asyncapikafka.internal.journal.LetterStates;
import io.github.asyncapikafka.internal.wire.WireRecords;
import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.retry.ReplayHeaders;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.support.KafkaHeaders;

/**
 * Applies a {@link Masking} to the parts of one record. A failure's message often quotes
 * the record, so what is hidden there is hidden in the message too.
 */
final class Redaction {

	private final Map<String, String> hidden = new LinkedHashMap<>();

	private final Masking masking;

	Redaction(Masking masking) {
		this.masking = masking;
	}

	DeadLetter letter(ConsumerRecord<ByteBuffer, ByteBuffer> record, LetterStates states) {
		byte[] value = bytes("value", WireRecords.copy(record.value()));
		byte[] key = bytes("key", WireRecords.copy(record.key()));
		List<Header> headers = Stream.of(record.headers().toArray())
			.filter((header) -> !FailureHeaders.isFailureHeader(header.key()))
			.<Header>map((header) -> new RecordHeader(header.key(), bytes(header.key(), header.value())))
			.toList();
		FailureHeaders stored = FailureHeaders.read(record.headers());
		FailureHeaders failure = new FailureHeaders(stored.topic(), stored.partition(), stored.offset(),
				stored.groupId(), stored.attempts(), stored.exception(),
				quoting(KafkaHeaders.EXCEPTION_MESSAGE, stored.message()),
				quoting(KafkaHeaders.EXCEPTION_STACKTRACE, stored.stackTrace()));
		DeadLetter.State state = states.in(record.partition()).of(record.offset(), record.timestamp());
		ReplayHeaders past = ReplayHeaders.read(record);
		if (state == DeadLetter.State.REPLAYED) {
			past = new ReplayHeaders(past.replays() + (int) states.actionsOn(record.partition(), record.offset())
				.stream()
				.filter((entry) -> entry.intent().kind() == DeadLetterAction.Kind.REPLAY)
				.count(), past.firstFailure(), past.previous());
		}
		return new DeadLetter(record.partition(), record.offset(), Instant.ofEpochMilli(record.timestamp()), key, value,
				headers, failure, FailureHeaders.readListenerException(record.headers()), state, past,
				!this.hidden.isEmpty());
	}

	private byte @Nullable [] bytes(String name, byte @Nullable [] bytes) {
		if (bytes == null || this.masking == Masking.NONE) {
			return bytes;
		}
		String text = new String(bytes, StandardCharsets.UTF_8);
		String shown = text(name, text);
		return shown.equals(text) ? bytes : shown.getBytes(StandardCharsets.UTF_8);
	}

	private @Nullable String quoting(String name, @Nullable String text) {
		if (text == null) {
			return null;
		}
		String shown = text;
		for (Map.Entry<String, String> part : this.hidden.entrySet()) {
			shown = part.getKey().isEmpty() ? shown : shown.replace(part.getKey(), part.getValue());
		}
		return text(name, shown);
	}

	private String text(String name, String text) {
		String shown = this.masking.apply(name, text);
		if (!shown.equals(text)) {
			this.hidden.put(text, shown);
		}
		return shown;
	}

}
