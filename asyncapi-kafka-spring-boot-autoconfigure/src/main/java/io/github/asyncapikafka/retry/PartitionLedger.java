package io.github.asyncapikafka.retry;

import java.util.NavigableMap;
import java.util.TreeMap;

import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Works out how far one partition may be committed, for as long as one consumer owns it:
 * as far as the container has asked, and never past a record whose next copy the broker
 * has yet to acknowledge. Asynchronous listeners report failures from their own threads.
 */
final class PartitionLedger {

	private final NavigableMap<Long, Forward> forwards = new TreeMap<>();

	private @Nullable OffsetAndMetadata requested;

	private long committed = -1;

	private long failedRunStart = -1;

	private long failedRunEnd = -1;

	private volatile boolean released;

	/**
	 * Note where reading starts, which needs no commit of its own.
	 */
	synchronized void startAt(long offset) {
		if (this.requested == null) {
			this.requested = new OffsetAndMetadata(offset);
			this.committed = offset;
		}
	}

	synchronized void request(OffsetAndMetadata offset) {
		this.requested = offset;
	}

	/**
	 * Hold commits behind a failed record.
	 * @param previousEnd the offset after the record that was delivered before it
	 * @param offset its offset
	 * @param forward its next copy
	 */
	synchronized void add(long previousEnd, long offset, Forward forward) {
		Forward earlier = this.released ? forward : this.forwards.put(offset, forward);
		if (earlier != null) {
			earlier.abandon();
		}
		if (previousEnd != this.failedRunEnd) {
			this.failedRunStart = previousEnd;
		}
		this.failedRunEnd = offset + 1;
	}

	synchronized @Nullable Forward oldestUnacknowledged() {
		while (!this.forwards.isEmpty()) {
			Forward oldest = this.forwards.firstEntry().getValue();
			if (!oldest.isAcknowledged()) {
				return oldest;
			}
			this.forwards.pollFirstEntry();
		}
		return null;
	}

	/**
	 * Return the offset to commit now, or {@code null} when it is committed already.
	 */
	synchronized @Nullable OffsetAndMetadata uncommitted() {
		if (this.requested == null) {
			return null;
		}
		long offset = this.requested.offset();
		// A listener that acknowledges by hand never does so for a record that failed
		if (offset >= this.failedRunStart) {
			offset = Math.max(offset, this.failedRunEnd);
		}
		if (oldestUnacknowledged() != null) {
			offset = Math.min(offset, this.forwards.firstKey());
		}
		if (offset == this.committed) {
			return null;
		}
		return (offset == this.requested.offset()) ? this.requested
				: new OffsetAndMetadata(offset, this.requested.metadata());
	}

	synchronized void setCommitted(long offset) {
		this.committed = offset;
	}

	/**
	 * Give the partition up. Its next owner reads the unacknowledged records again.
	 */
	synchronized void release() {
		this.released = true;
		this.forwards.values().forEach(Forward::abandon);
	}

	boolean isReleased() {
		return this.released;
	}

}
