package io.github.asyncapikafka.internal.inspection;

import io.github.asyncapikafka.internal.document.Text;
import org.jspecify.annotations.Nullable;

/**
 * Something that is wrong with one topic.
 *
 * @param problem what is wrong
 * @param command the command that mends it, if one does
 */
public record Finding(String problem, @Nullable String command) {

	public Finding {
		problem = Text.printable(problem);
		command = (command != null) ? Text.printable(command) : null;
	}

	public String inOneLine() {
		return (this.command != null) ? this.problem + ". To mend it: " + this.command : this.problem;
	}

}
