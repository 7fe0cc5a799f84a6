package io.github.asyncapikafka.internal.document;

import java.io.IOException;
import java.io.InputStream;

/**
 * What one application's files may use together. Anything within the limits fits a 256 MB
 * heap.
 */
final class Limits {

	static final int MAX_DEPTH = 200;

	static final int MAX_LAYERS = 200;

	static final int MAX_ENTRIES = 20_000;

	private static final int MAX_MEGABYTES = 16;

	private static final int MAX_VALUES = 1_200_000;

	private static final int MAX_EXPANDED_VALUES = 10_000_000;

	private int bytes;

	private int values;

	/**
	 * How many values have been read, with each alias counted as all that it stands for.
	 */
	long expandedValues;

	byte[] read(InputStream input) throws IOException {
		int left = MAX_MEGABYTES * 1024 * 1024 - this.bytes;
		byte[] content = input.readNBytes(left + 1);
		if (content.length > left) {
			throw new UnreadableException(0, "The documents are larger than the limit of " + MAX_MEGABYTES
					+ " MB. Move schemas and examples into files of their own, which only a plan opens.");
		}
		this.bytes += content.length;
		return content;
	}

	void countValues(int line, int count) {
		this.values += count;
		countExpansion(line, count);
		if (this.values > MAX_VALUES) {
			throw new UnreadableException(line, "The documents hold more than the limit of " + MAX_VALUES
					+ " values. Move schemas and examples into files of their own, which only a plan opens.");
		}
	}

	void countExpansion(int line, long count) {
		this.expandedValues += count;
		if (this.expandedValues > MAX_EXPANDED_VALUES) {
			throw new UnreadableException(line, "Aliases expand to more than the limit of " + MAX_EXPANDED_VALUES
					+ " values. Use $ref in place of nested aliases.");
		}
	}

	static void checkDepth(int line, int depth) {
		if (depth > MAX_DEPTH) {
			throw new UnreadableException(line,
					"Nesting is deeper than the limit of " + MAX_DEPTH + " levels. Use $ref to flatten it.");
		}
	}

}
