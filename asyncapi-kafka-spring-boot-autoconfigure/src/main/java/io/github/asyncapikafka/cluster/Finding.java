package io.github.asyncapikafka.cluster;

import org.jspecify.annotations.Nullable;

/**
 * Something that is wrong with one topic.
 *
 * @param problem what is wrong
 * @param command the command that mends it, if one does
 */
record Finding(String problem, @Nullable String command) {

	String inOneLine() {
		return (this.command != null) ? this.problem + ". To mend it: " + this.command : this.problem;
	}

}
