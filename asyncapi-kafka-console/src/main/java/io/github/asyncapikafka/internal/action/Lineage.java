package io.github.asyncapikafka.internal.action;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.LetterHistory;
import io.github.asyncapikafka.deadletter.Masking;
import io.github.asyncapikafka.internal.index.QueueView;
import io.github.asyncapikafka.internal.journal.Entry;
import io.github.asyncapikafka.internal.wire.WireRecords;
import io.github.asyncapikafka.retry.ReplayHeaders;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Follows a dead letter back through the letters that it was before it failed again.
 *
 * @param actions the actions
 * @param view the operation's letters
 * @param masking what to hide
 */
public record Lineage(Actions actions, QueueView view, Masking masking) {

	private static final int MOST_ANCESTORS = 50;

	private static final Pattern POSITION = Pattern.compile("(\\d{1,9}):(\\d{1,18})");

	public @Nullable LetterHistory of(String position) {
		ConsumerRecord<ByteBuffer, ByteBuffer> letter = find(position);
		List<DeadLetterAction> actions = new ArrayList<>();
		List<LetterHistory.Edit> edits = new ArrayList<>();
		ConsumerRecord<ByteBuffer, ByteBuffer> current = letter;
		for (int i = 0; i < MOST_ANCESTORS && current != null; i++) {
			List<Entry> entries = this.view.states().actionsOn(current.partition(), current.offset());
			actions.addAll(0, entries.stream().map((entry) -> this.actions.of(this.view.queue(), entry)).toList());
			edits.addAll(0, edits(current, entries));
			current = find(Objects.requireNonNullElse(ReplayHeaders.read(current).previous(), ""));
		}
		return (letter != null) ? new LetterHistory(show(letter), List.copyOf(actions), List.copyOf(edits)) : null;
	}

	private List<LetterHistory.Edit> edits(ConsumerRecord<ByteBuffer, ByteBuffer> letter, List<Entry> entries) {
		List<LetterHistory.Edit> edits = new ArrayList<>();
		for (Entry entry : entries) {
			byte[] value = entry.intent().value();
			if (value != null) {
				edits.add(new LetterHistory.Edit(entry.intent().id(), show(letter).value(),
						Objects.requireNonNull(show(WireRecords.withValue(letter, value)).value())));
			}
		}
		return edits;
	}

	DeadLetter show(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		return this.view.show(record, this.masking);
	}

	@Nullable ConsumerRecord<ByteBuffer, ByteBuffer> find(String position) {
		Matcher matcher = POSITION.matcher(position);
		ConsumerRecord<ByteBuffer, ByteBuffer> record = matcher.matches()
				? this.view.record(Integer.parseInt(matcher.group(1)), Long.parseLong(matcher.group(2))) : null;
		return (record != null && this.actions.queues.owns(this.view.queue(), record.headers())) ? record : null;
	}

}
