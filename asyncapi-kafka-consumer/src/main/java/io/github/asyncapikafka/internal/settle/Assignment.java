package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The partitions of one {@link Settlement}: where each is read, and what may be committed
 * for it. A commit covers a run of handled and forwarded records, and nothing else.
 */
public final class Assignment {

	/** Reading through this many records that are not needed is quicker than a seek. */
	public static final long NEAR_RECORDS = 2000;

	/** Differs from every checkpoint, so that the next is committed. */
	private static final OffsetAndMetadata UNKNOWN = new OffsetAndMetadata(Long.MAX_VALUE);

	private final Object lock;

	private final Ledgers ledgers;

	private final RunQueue runQueue;

	Assignment(Object lock, Ledgers ledgers, RunQueue runQueue) {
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
	 * Return the partitions that have yet to be given their committed offset.
	 * @return the partitions
	 */
	public Set<TopicPartition> withUnknownCommit() {
		return partitions((ledger) -> ledger.done == null);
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
	 * Learn what a partition's earlier owner finished beyond its commit.
	 * @param partition the partition
	 * @param committed its committed offset, if any
	 */
	public void restore(TopicPartition partition, @Nullable OffsetAndMetadata committed) {
		synchronized (this.lock) {
			this.ledgers.get(partition).restore(committed);
		}
	}

	/**
	 * Return whether a commit has records wait in its partition while later ones are
	 * finished.
	 * @param committed the commit
	 * @return whether it names keys
	 */
	public static boolean namesKeys(@Nullable OffsetAndMetadata committed) {
		return KeyTable.read(committed, 0) != null;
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
	 * Return the partitions in which records have to be read again.
	 * @return the first such offset of each
	 */
	public Map<TopicPartition, Long> wanted() {
		synchronized (this.lock) {
			Map<TopicPartition, Long> wanted = new HashMap<>();
			for (Ledger ledger : this.ledgers.all()) {
				if (!ledger.refetching.isEmpty() && !ledger.paused && ledger.account.hasReserve()) {
					wanted.put(ledger.partition, ledger.refetching.firstKey());
				}
			}
			return wanted;
		}
	}

	/**
	 * Take the wanted ones of some records that were read again.
	 * @param partition their partition
	 * @param records the records
	 * @param from where reading them began
	 * @param to where it ended
	 * @return whether a wanted record was missing among them
	 */
	public boolean refill(TopicPartition partition, List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, long from,
			long to) {
		synchronized (this.lock) {
			Ledger ledger = this.ledgers.get(partition);
			ledger.refill(records);
			return from < to && !ledger.refetching.subMap(from, to).isEmpty();
		}
	}

	/**
	 * Give up on the wanted records of a range, which the topic no longer has.
	 * @param partition the partition
	 * @param present those that it has there, which other threads may want by now
	 * @param from the first offset
	 * @param to the offset after the last
	 * @return how many there were
	 */
	public int lose(TopicPartition partition, List<ConsumerRecord<ByteBuffer, ByteBuffer>> present, long from,
			long to) {
		synchronized (this.lock) {
			Ledger ledger = this.ledgers.get(partition);
			ledger.refill(present);
			List<Delivery> lost = List.copyOf(ledger.refetching.subMap(from, to).values());
			lost.forEach((delivery) -> delivery.become(State.HANDLED));
			return lost.size();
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

	public void setPaused(TopicPartition partition, boolean paused) {
		synchronized (this.lock) {
			Ledger ledger = this.ledgers.get(partition);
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
			ledger.register(records, end, now, registered);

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
			return (next == null) ? -1 : first(partition, next.offset(),
					(each) -> each.state == State.WAITING || each.state.isOffered() || each.state == State.HELD);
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
			ledger.done = new DoneRanges();
			ledger.next = new OffsetAndMetadata(0);
			ledger.committed = UNKNOWN;
		}
	}

	/**
	 * Return what may be committed and has not been.
	 * @param metadataLimit the characters that a commit has for the records that are
	 * finished beyond it
	 * @param onlyAdvanced whether to leave out what differs in its metadata alone
	 * @return the offsets
	 */
	public Map<TopicPartition, OffsetAndMetadata> uncommitted(int metadataLimit, boolean onlyAdvanced) {
		synchronized (this.lock) {
			Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
			for (Ledger ledger : this.ledgers.all()) {
				OffsetAndMetadata checkpoint = ledger.uncommitted(metadataLimit, onlyAdvanced);
				if (checkpoint != null) {
					offsets.put(ledger.partition, checkpoint);
				}
			}
			return offsets;
		}
	}

	/**
	 * Return what a transaction has to commit if it finishes some records.
	 * @param finishing the records
	 * @param metadataLimit the most characters of metadata
	 * @return their partitions' offsets, or {@code null} if these cannot show all that
	 * would be finished
	 */
	public @Nullable Map<TopicPartition, OffsetAndMetadata> including(List<Delivery> finishing, int metadataLimit) {
		synchronized (this.lock) {
			Set<Delivery> done = new HashSet<>(finishing);
			Set<Ledger> ledgers = finishing.stream()
				.map((delivery) -> delivery.ledger)
				.collect(Collectors.toCollection(HashSet::new));
			ledgers.removeIf((ledger) -> this.ledgers.find(ledger.partition) != ledger);
			Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
			boolean whole = true;
			for (Ledger ledger : ledgers) {
				Checkpoint checkpoint = Objects.requireNonNull(Checkpoint.of(ledger, done, metadataLimit));
				whole &= checkpoint.whole();
				offsets.put(ledger.partition, checkpoint.offset());
			}

			return whole ? offsets : null;
		}
	}

	/**
	 * Note what the broker now has.
	 * @param offsets what {@link #uncommitted} has returned
	 * @param stored {@code false} if a commit that was taken for stored has failed
	 */
	public void committed(Map<TopicPartition, OffsetAndMetadata> offsets, boolean stored) {
		synchronized (this.lock) {
			offsets.forEach((partition, offset) -> {
				Ledger ledger = this.ledgers.find(partition);
				if (ledger != null) {
					ledger.committed = stored ? offset : UNKNOWN;
				}
			});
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
	 * @param since the time before which it is not worth waiting for
	 * @param states the kinds of work
	 * @return whether there is some
	 */
	public boolean hasRecent(Collection<TopicPartition> partitions, long since, State... states) {
		synchronized (this.lock) {
			return this.ledgers.all()
				.stream()
				.filter((ledger) -> ledger.oldest(states) != null && partitions.contains(ledger.partition))
				.flatMap(Ledger::deliveries)
				.anyMatch((each) -> each.since >= since && List.of(states).contains(each.state));
		}
	}

}
