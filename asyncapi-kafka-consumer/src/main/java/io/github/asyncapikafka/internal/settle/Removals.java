package io.github.asyncapikafka.internal.settle;

/**
 * Counts the unfinished records of one partition that its topic has removed.
 */
public final class Removals {

	/** Those that compaction has replaced with a later value of their key. */
	public long superseded;

	/** Those that retention has removed, and that went to the DLQ from their copy. */
	public long salvaged;

	/** Those that retention has removed for good. */
	public long lost;

	boolean isEmpty() {
		return this.superseded + this.salvaged + this.lost == 0;
	}

}
