package io.github.asyncapikafka.cluster;

import io.github.asyncapikafka.document.Text;
import org.jspecify.annotations.Nullable;

/**
 * Something that is wrong with one topic.
 *
 * @param problem what is wrong
 * @param command the command that mends it, if one does
 */
record Finding(String problem, @Nullable String command) {

	Finding {
		problem = Text.printable(problem);
		command = (command != null) ? Text.printable(command) : null;
	}

	String inOneLine() {
		return (this.command != null) ? this.problem + ". To mend it: " + this.command : this.problem;
	}

}
