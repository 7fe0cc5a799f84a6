package io.github.asyncapikafka.retry;

import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Works out how far one partition may be committed, for as long as one consumer owns it:
 * as far as the container has asked, and never past a record whose next copy the broker
 * has yet to acknowledge. Asynchronous listeners report failures from their own threads.
 */
final class PartitionLedger {

	private final NavigableMap<Long, Forward> forwards = new TreeMap<>();

	private final NavigableSet<Long> unfinished = new TreeSet<>();

	private @Nullable OffsetAndMetadata requested;

	private long deliveredEnd = -1;

	private long committed = -1;

	private long failedRunStart = -1;

	private long failedRunEnd = -1;

	private volatile boolean released;

	/**
	 * Note the records of one poll. Where reading starts needs no commit of its own.
	 * @param first the first record's offset
	 * @param end the offset after the last
	 * @return the offset after the record that was delivered before them
	 */
	synchronized long deliver(long first, long end) {
		if (this.requested == null) {
			this.requested = new OffsetAndMetadata(first);
			this.committed = first;
		}
		long previousEnd = (this.deliveredEnd >= 0) ? Math.min(this.deliveredEnd, first) : first;
		this.deliveredEnd = end;
		return previousEnd;
	}

	synchronized long deliveredEnd() {
		return this.deliveredEnd;
	}

	/**
	 * Hold commits behind a record whose asynchronous result may still fail. The
	 * container does so too, but loses track of it when a rebalance adds partitions.
	 */
	synchronized void begin(long offset) {
		this.unfinished.add(offset);
	}

	synchronized void finish(long offset) {
		this.unfinished.remove(offset);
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
		if (!this.unfinished.isEmpty()) {
			offset = Math.min(offset, this.unfinished.first());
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
