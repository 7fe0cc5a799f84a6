package io.github.asyncapikafka.internal.client;

/**
 * What a consumer is borrowed for. The limits of a fetch and of a poll bound its memory,
 * also when records are compressed. A larger record is still returned.
 */
public enum Reading {

	/** A whole DLQ, without values, so that a poll can hold many records. */
	INDEX(4096, 1000),

	/** A few letters, with their values. */
	LETTERS(256, 50),

	/** A whole journal, most of which may be consumers' positions of 256 KB each. */
	JOURNAL(4096, 50);

	final int fetchBytes;

	final int pollRecords;

	Reading(int fetchKilobytes, int pollRecords) {
		this.fetchBytes = fetchKilobytes * 1024;
		this.pollRecords = pollRecords;
	}

}
