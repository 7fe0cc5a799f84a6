package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.position.StoredPosition;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The partitions of one {@link Settlement}: where each is read, and whether it is paused.
 */
public final class Assignment {

	private final Object lock;

	private final Ledgers ledgers;

	private final RunQueue runQueue;

	private final Retention retention;

	Assignment(Object lock, Ledgers ledgers, RunQueue runQueue, Retention retention) {
		this.retention = retention;
		this.lock = lock;
		this.ledgers = ledgers;
		this.runQueue = runQueue;
	}

	public void assign(TopicPartition partition, Attempt attempt) {
		synchronized (this.lock) {
			this.ledgers.open(partition, attempt);
		}
	}

	/**
	 * Release a partition's records.
	 * @param partition the partition
	 * @return the offset of the first that was not finished, or -1 if none was read
	 */
	public long revoke(TopicPartition partition) {
		synchronized (this.lock) {
			Ledger ledger = this.ledgers.find(partition);
			if (ledger == null) {
				return -1;
			}
			long first = ledger.firstUnfinished();

			this.ledgers.close(ledger);
			return first;
		}
	}

	public Set<TopicPartition> assigned() {
		return partitions((ledger) -> true);
	}

	public Set<TopicPartition> paused() {
		return partitions((ledger) -> ledger.paused);
	}

	/**
	 * Return whether records are unfinished, so that an operator may do something about
	 * them.
	 * @return whether some are
	 */
	public boolean hasUnfinished() {
		synchronized (this.lock) {
			return this.ledgers.all().stream().anyMatch((ledger) -> !ledger.isEmpty() || ledger.registrar.wakeAt > 0);
		}
	}

	/**
	 * Return the partitions that have yet to be given their committed offset.
	 * @return the partitions
	 */
	public Set<TopicPartition> withUnknownCommit() {
		return partitions((ledger) -> !ledger.registrar.restored);
	}

	private Set<TopicPartition> partitions(Predicate<Ledger> filter) {
		synchronized (this.lock) {
			Set<TopicPartition> partitions = new HashSet<>();
			for (Ledger ledger : this.ledgers.all()) {
				if (filter.test(ledger)) {
					partitions.add(ledger.partition);
				}
			}
			return partitions;
		}
	}

	/**
	 * Go on from the commit of a partition's earlier owner.
	 * @param partition the partition
	 * @param committed the commit, if there is one
	 * @param stored what it says
	 * @param start where the log begins, if the position names records beyond the commit
	 * @param now the time
	 */
	public void restore(TopicPartition partition, @Nullable OffsetAndMetadata committed, StoredPosition stored,
			@Nullable Long start, long now) {
		synchronized (this.lock) {
			this.ledgers.get(partition).registrar.restore(committed, stored, now);
			if (start != null) {
				removeBefore(partition, start, now);
			}
		}
	}

	/**
	 * Let some records count as finished, since another group has run them.
	 * @param partition their partition
	 * @param from the first one's offset
	 * @param to the offset after the last
	 */
	public void finishedElsewhere(TopicPartition partition, long from, long to) {
		synchronized (this.lock) {
			this.ledgers.get(partition).registrar.pass(from, to);
		}
	}

	/**
	 * Note where a partition's log now begins, and pass what it no longer has.
	 * @param partition the partition
	 * @param start its log's first offset
	 * @param now the time
	 * @return whether reading must go on from {@link #next}
	 */
	public boolean removeBefore(TopicPartition partition, long start, long now) {
		synchronized (this.lock) {
			Ledger ledger = this.ledgers.find(partition);
			boolean moved = ledger != null && ledger.registrar.skipTo(start, now);
			this.retention.removeBefore(partition, start);
			return moved;
		}
	}

	/**
	 * Release a partition's records, since it is not known which of them a transaction
	 * has finished. Its commit has to be read again.
	 * @param partition the partition
	 * @return the offset of the first record that was not known to be finished, or -1
	 */
	public long forget(TopicPartition partition) {
		synchronized (this.lock) {
			Ledger old = this.ledgers.get(partition);
			long first = revoke(partition);
			this.ledgers.open(partition, old.attempt).paused = old.paused;
			return first;
		}
	}

	/**
	 * Return whether a partition that is not paused has fetched records that have yet to
	 * run.
	 * @param partition the partition
	 * @return whether it has
	 */
	public boolean hasRecordsToRun(TopicPartition partition) {
		synchronized (this.lock) {
			Ledger ledger = this.ledgers.find(partition);
			return ledger != null && !ledger.paused && ledger.count(State.WAITING) + ledger.count(State.READY) > 0;
		}
	}

	/**
	 * Return whether a partition has fetched records that are not finished.
	 * @param partition the partition
	 * @return whether it has
	 */
	public boolean hasUnfinished(TopicPartition partition) {
		synchronized (this.lock) {
			Ledger ledger = this.ledgers.find(partition);
			return ledger != null && !ledger.isEmpty();
		}
	}

	public void setPaused(TopicPartition partition, boolean paused) {
		synchronized (this.lock) {
			Ledger ledger = this.ledgers.get(partition);
			long now = this.ledgers.ticker.now();
			if (ledger.paused && !paused && ledger.unavailable > 0) {
				// A pause does not count towards the longest wait
				ledger.entries.stream()
					.filter((each) -> each.hold != null)
					.forEach((each) -> each.hold = each.hold()
						.without(now - Math.max(ledger.pausedAt, each.hold().since())));
			}
			ledger.pausedAt = ledger.paused ? ledger.pausedAt : now;
			ledger.paused = paused;
			if (paused) {
				this.runQueue.rewind(ledger);
			}
		}
	}

	/**
	 * Register the fetched records of a partition whose commit is known.
	 * @param partition the partition
	 * @param records the records
	 * @param end where the fetch ended
	 * @param now the time
	 * @param registered is given those that are to run
	 * @return {@code false} if not all were taken, so that reading must go on from
	 * {@link #next}
	 */
	public boolean register(TopicPartition partition, List<ConsumerRecord<ByteBuffer, ByteBuffer>> records,
			OffsetAndMetadata end, long now, List<Delivery> registered) {
		synchronized (this.lock) {
			Ledger ledger = this.ledgers.get(partition);
			long first = records.isEmpty() ? end.offset() : records.get(0).offset();
			if (ledger.next != null && first < ledger.next.offset()) {
				// The log was truncated, and other records now have these offsets
				long unfinished = ledger.firstUnfinished();
				seek(partition);
				if (unfinished < first) {
					ledger.next = new OffsetAndMetadata(unfinished);
					return false;
				}
			}
			ledger.registrar.register(records, end, now, registered);

			return end.equals(ledger.next);
		}
	}

	/**
	 * Return where reading goes on.
	 * @param partition the partition
	 * @return the position, or {@code null} if nothing was read since the last seek
	 */
	public @Nullable OffsetAndMetadata next(TopicPartition partition) {
		synchronized (this.lock) {
			Ledger ledger = this.ledgers.find(partition);
			return (ledger != null) ? ledger.next : null;
		}
	}

	/**
	 * Return the offset of the first record that the listener has yet to be given.
	 * @param partition the partition
	 * @return the offset, or -1 if nothing was read since the last seek
	 */
	public long position(TopicPartition partition) {
		synchronized (this.lock) {
			OffsetAndMetadata next = next(partition);
			return (next == null) ? -1 : first(partition, next.offset(), (each) -> each.state == State.WAITING
					|| each.state.isOffered() || each.state == State.HELD || each.state == State.DELAYED);
		}
	}

	/**
	 * Release the records that wait, since reading goes on elsewhere. Calls and copies
	 * that are under way go on, and hold commits back until they end.
	 * @param partition the partition
	 */
	public void seek(TopicPartition partition) {
		synchronized (this.lock) {
			Ledger ledger = this.ledgers.get(partition);

			ledger.seek();
		}
	}

	/**
	 * Start again at the beginning of a topic that was deleted and created again. No
	 * offset of the old one is committed from now on, and one that was is overwritten.
	 * @param partition the partition
	 */
	public void recreated(TopicPartition partition) {
		synchronized (this.lock) {
			Ledger old = this.ledgers.get(partition);

			Ledger ledger = this.ledgers.renew(old);
			ledger.registrar.restored = true;

			ledger.next = new OffsetAndMetadata(0);
			ledger.checkpoint.invalidate();
		}
	}

	/**
	 * Take the application's own commit as its word that the records before an offset are
	 * done.
	 * @param partition the partition
	 * @param offset the offset that it commits
	 * @return as much of it as passes no failed record, nor one that may yet fail unseen
	 */
	public long declareDone(TopicPartition partition, long offset) {
		synchronized (this.lock) {
			Ledger ledger = this.ledgers.get(partition);
			acknowledgeBefore(ledger, offset);
			ledger.deliveries()
				.filter((each) -> each.state == State.RUNNING && each.offset < offset)
				.forEach((each) -> each.declaredDone = true);
			return first(partition, offset, ledger.order::holdsCommitsBack);
		}
	}

	void acknowledgeBefore(Ledger ledger, long offset) {
		if (ledger.count(State.UNACKNOWLEDGED) > 0) {
			ledger.deliveries()
				.filter((each) -> each.offset < offset && each.state == State.UNACKNOWLEDGED)
				.toList()
				.forEach((each) -> each.become(State.HANDLED));
		}
	}

	private long first(TopicPartition partition, long otherwise, Predicate<Delivery> filter) {
		return this.ledgers.get(partition)
			.deliveries()
			.filter(filter)
			.mapToLong((each) -> each.offset)
			.reduce(otherwise, Math::min);
	}

	/**
	 * Return whether work is under way that would be repeated if partitions were given up
	 * now.
	 * @param partitions the partitions
	 * @param worthWaitingFor is asked of each record that is in flight
	 * @return whether there is some
	 */
	public boolean hasInFlight(Collection<TopicPartition> partitions, Predicate<Delivery> worthWaitingFor) {
		synchronized (this.lock) {
			return this.ledgers.all()
				.stream()
				.filter((ledger) -> Stream.of(State.values())
					.anyMatch((state) -> state.isInFlight() && ledger.count(state) > 0)
						&& partitions.contains(ledger.partition))
				.flatMap(Ledger::deliveries)
				.anyMatch((each) -> each.state.isInFlight() && worthWaitingFor.test(each));
		}
	}

}
