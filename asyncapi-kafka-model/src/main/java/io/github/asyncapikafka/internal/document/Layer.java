package io.github.asyncapikafka.internal.document;

import org.jspecify.annotations.Nullable;

/**
 * A value with its place in a file.
 *
 * @param source the file
 * @param parent the mapping or list that holds it
 * @param name its key or index there
 * @param value the value
 */
record Layer(SourceFile source, @Nullable Layer parent, String name, Value value) {

	Layer child(String name, Value value) {
		return new Layer(this.source, this, name, value);
	}

	String path() {
		return (this.parent == null || this.parent.parent == null) ? this.name : this.parent.path() + "." + this.name;
	}

	void report(Problems problems, String message) {
		problems.add(this.source.toString(), this.value.line,
				(this.parent != null) ? path() + ": " + message : message);
	}

}
