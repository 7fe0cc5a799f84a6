package io.github.asyncapikafka.internal.firstdocument;

/**
 * The name of a topic or a group.
 *
 * @param value the name under the current properties
 * @param written the name for the document, with the placeholders that the listener has
 */
record Name(String value, String written) {

	boolean hasPlaceholder() {
		return !this.value.equals(this.written);
	}

}
