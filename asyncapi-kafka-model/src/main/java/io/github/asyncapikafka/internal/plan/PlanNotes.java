package io.github.asyncapikafka.internal.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.document.Text;

/**
 * What the reader of a plan must learn beside its resources. A format adds what it has to
 * leave out.
 */
final class PlanNotes {

	private final List<String> notes = new ArrayList<>();

	PlanNotes(Plan plan) {
		plan.skipped()
			.forEach((each) -> this.notes.add("Skipped " + Text.quote(each.channel()) + ": " + each.reason()));
		plan.warnings().forEach(this::warn);
	}

	void warn(String warning) {
		this.notes.add("Warning: " + warning);
	}

	/**
	 * Return the notes, one to a line.
	 * @param marker what starts a comment in the format
	 * @return the lines
	 */
	String lines(String marker) {
		return this.notes.stream().map((note) -> marker + Text.printable(note) + "\n").collect(Collectors.joining());
	}

}
