package io.github.asyncapikafka.internal.index;

import java.nio.ByteBuffer;
import java.util.List;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.Masking;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.internal.decoding.Decoding;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Searches and shows a record that is in no DLQ as a dead letter would be, with the same
 * masking.
 */
public final class RecordSearch {

	private final Filter filter;

	private final Decoding decoding;

	/**
	 * Create an instance.
	 * @param operation the operation's id
	 * @param selection has at most a key, a part of the value and a part of the message
	 * @param masking what to hide
	 * @param decoding decodes the values that are not text
	 */
	public RecordSearch(String operation, Selection selection, Masking masking, Decoding decoding) {
		this.decoding = decoding;
		this.filter = new Filter(operation, selection, masking);
	}

	public static int keyHash(@Nullable ByteBuffer key) {
		return Rows.hash(key);
	}

	public boolean mayHaveKey(int hash) {
		return this.filter.mayHaveKey(hash);
	}

	public boolean needsBytes() {
		return this.filter.needsBytes();
	}

	public boolean accepts(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		return this.filter.accepts(record, this.decoding, () -> show(record));
	}

	public DeadLetter show(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		return new Redaction(this.filter.masking, this.decoding).letter(record, DeadLetter.State.PENDING, List.of());
	}

}
