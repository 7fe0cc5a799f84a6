package io.github.asyncapikafka.internal.action;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.LetterHistory;
import io.github.asyncapikafka.deadletter.Masking;
import io.github.asyncapikafka.internal.index.Hit;
import io.github.asyncapikafka.internal.index.QueueView;
import io.github.asyncapikafka.internal.index.Rows;
import io.github.asyncapikafka.internal.journal.Entry;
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

	private static final Pattern POSITION = Pattern.compile("(\\d{1,6}):(\\d{1,15})");

	public @Nullable LetterHistory of(String position) {
		DeadLetter letter = find(position);
		List<DeadLetterAction> actions = new ArrayList<>();
		DeadLetter current = letter;
		for (int i = 0; i < MOST_ANCESTORS && current != null; i++) {
			List<Entry> entries = this.view.states().actionsOn(current.partition(), current.offset());
			actions.addAll(0, entries.stream().map((entry) -> this.actions.of(this.view.queue(), entry)).toList());
			current = find(Objects.requireNonNullElse(current.past().previous(), ""));
		}
		return (letter != null) ? new LetterHistory(letter, List.copyOf(actions)) : null;
	}

	private @Nullable DeadLetter find(String position) {
		Matcher matcher = POSITION.matcher(position);
		if (!matcher.matches()) {
			return null;
		}
		int partition = Integer.parseInt(matcher.group(1));
		long offset = Long.parseLong(matcher.group(2));
		Rows rows = this.view.index().rows(partition);
		int row = rows.indexOf(offset);
		if (row == rows.size() || rows.offset(row) != offset || !this.view.own().get(rows.signature(row))) {
			return null;
		}
		return this.view.fetch(List.of(new Hit(partition, offset, 0, 0, 0)), this.masking)
			.stream()
			.findFirst()
			.orElse(null);
	}

}
