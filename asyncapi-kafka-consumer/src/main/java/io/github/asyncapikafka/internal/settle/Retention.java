package io.github.asyncapikafka.internal.settle;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.wire.WireRecords;
import io.github.asyncapikafka.retry.Verdict;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of the waiting records of one consumer that their topic no longer has, and
 * the reading of those whose bytes were let go of. Any thread may call it.
 */
public final class Retention {

	private final Object lock;

	private final Ledgers ledgers;

	Retention(Object lock, Ledgers ledgers) {
		this.lock = lock;
		this.ledgers = ledgers;
	}

	/**
	 * Return where records have to be read again.
	 * @param from the offsets before which none is wanted for now
	 * @return the first such offset of each partition
	 */
	public Map<TopicPartition, Long> wanted(Map<TopicPartition, Long> from) {
		return collect((ledger) -> ledger.reloads.next(from.getOrDefault(ledger.partition, 0L)));
	}

	/**
	 * Give records their bytes back. A wanted one that is missing among them was
	 * compacted away.
	 * @param partition their partition
	 * @param records what was read
	 * @param from where reading began
	 * @param to where it ended
	 * @return how many of them were wanted
	 */
	public int refill(TopicPartition partition, List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, long from,
			long to) {
		synchronized (this.lock) {
			Ledger ledger = this.ledgers.find(partition);
			if (ledger == null) {
				return 0;
			}
			Map<Long, Delivery> wanted = ledger.reloads.within(from, to);
			List<Delivery> refilled = new ArrayList<>();
			for (ConsumerRecord<ByteBuffer, ByteBuffer> record : wanted.isEmpty() ? records.subList(0, 0) : records) {
				Delivery delivery = wanted.get(record.offset());
				if (delivery != null) {
					ledger.reloads.wanted.remove(record.offset());
					ledger.setWire(delivery, WireRecords.detach(record));
					refilled.add(delivery);
				}
			}
			List<Delivery> due = refilled.stream().filter((delivery) -> delivery.state == State.REFETCHING).toList();
			due.forEach((delivery) -> delivery
				.become((delivery.queue != null && delivery.hold == null) ? State.BEHIND : State.WAITING));
			due.stream()
				.filter((delivery) -> delivery.state == State.BEHIND && !ledger.order.isBlocked(delivery))
				.forEach(ledger.order::resume);
			wanted.values().stream().filter((delivery) -> delivery.wire == null).forEach((delivery) -> {
				ledger.removals.superseded++;
				delivery.become(State.HANDLED);
			});
			return refilled.size();
		}
	}

	/**
	 * Return the partitions in which records wait, so that retention may overtake them.
	 * @param now the time
	 * @return what waits in each
	 */
	public Map<TopicPartition, Waiting> atStake(long now) {
		return collect((ledger) -> {
			boolean waits = ledger.count(State.PARKED) + ledger.count(State.BEHIND) + ledger.count(State.HELD)
					+ ledger.count(State.DELAYED) > 0 || ledger.registrar.wakeAt > now || !ledger.isOpen()
					|| ledger.checkpoint.crowded || ledger.oldestCopy() != null;
			long first = Math.max(ledger.firstUnfinished(), ledger.registrar.unread);
			return ((waits || ledger.registrar.unread >= 0) && first >= 0)
					? new Waiting(waits ? first : Long.MAX_VALUE, ledger.registrar.recordBytes) : null;
		});
	}

	/**
	 * Note where a partition's log now begins. A failed record before that is looked for
	 * in its retry topic, and one that is still in memory goes on waiting.
	 * @param partition the partition
	 * @param start its first offset
	 */
	public void removeBefore(TopicPartition partition, long start) {
		synchronized (this.lock) {
			Ledger ledger = this.ledgers.find(partition);
			if (ledger == null) {
				return;
			}
			ledger.logStart = Math.max(ledger.logStart, start);
			List<Delivery> removed = ledger.entries.stream().takeWhile((delivery) -> delivery.offset < start).toList();
			// The last goes first, so that none is resumed on its way out
			for (int index = removed.size() - 1; index >= 0; index--) {
				Delivery delivery = removed.get(index);
				if (delivery.hasTrace() && delivery.state.mayBecome(State.REMOVED)) {
					delivery.become(State.REMOVED);
				}
				else if (delivery.wire == null && delivery.state != State.REMOVED && !delivery.state.isInFlight()
						&& !delivery.state.isDone()) {
					ledger.removals.lost++;
					delivery.become(State.HANDLED);
				}
			}
		}
	}

	/**
	 * Return the failed records whose copies are to be looked for.
	 * @return the records
	 */
	public List<Delivery> removed() {
		return collect((ledger) -> Stream
			.concat(ledger.surrender.withoutCopy(),
					(ledger.count(State.REMOVED) > 0)
							? ledger.deliveries().filter((each) -> each.state == State.REMOVED) : Stream.empty())
			.toList()).values().stream().flatMap(List::stream).toList();
	}

	/**
	 * Return whether a copy that names a record's offset agrees with what is known of the
	 * record. A retry topic may still have copies from before the main topic was created
	 * again or mirrored.
	 * @param delivery the record
	 * @param key the copy's key
	 * @param timestamp the timestamp that the copy gives for its original, if any
	 * @param topicId the id that it gives for the main topic, if any
	 * @return whether it may be that record's
	 */
	public boolean matches(Delivery delivery, @Nullable ByteBuffer key, @Nullable Long timestamp,
			@Nullable String topicId) {
		synchronized (this.lock) {
			ConsumerRecord<ByteBuffer, ByteBuffer> wire = delivery.wire;
			return (topicId == null || topicId.isEmpty() || delivery.topicId().isEmpty()
					|| topicId.equals(delivery.topicId()))
					&& (delivery.keyHash() == 0 || delivery.keyHash() == delivery.ledger.order.keyHash(key))
					&& (wire == null || timestamp == null || timestamp == wire.timestamp());
		}
	}

	/**
	 * Send a record to the DLQ that was removed or given up, if anything is left of it.
	 * @param delivery the record
	 * @param copy the copy that showed its last failure, or {@code null} if that is gone
	 * too
	 * @param now the time
	 */
	public void salvage(Delivery delivery, @Nullable ConsumerRecord<ByteBuffer, ByteBuffer> copy, long now) {
		synchronized (this.lock) {
			if (delivery.state != State.REMOVED) {
				delivery.ledger.surrender.found(delivery, copy);
				return;
			}
			if (copy == null && delivery.wire == null) {
				delivery.ledger.removals.lost++;
				delivery.become(State.HANDLED);
				return;
			}
			delivery.ledger.setWire(delivery, (copy != null) ? WireRecords.detach(copy) : delivery.wire);
			delivery.failedCall = new FailedCall(
					new IllegalStateException("Retention has removed this record while it waited for a retry"),
					Verdict.deadLetter(), false, Runnable::run);
			delivery.delay = -1;
			delivery.failedAt = now;
			delivery.since = now;
			delivery.ledger.removals.salvaged++;
			delivery.become(State.FORWARDING);
		}
	}

	/**
	 * Return what has been removed since the last call.
	 * @return the counts of each partition that has any
	 */
	public Map<TopicPartition, Removals> takeRemovals() {
		return collect((ledger) -> {
			Removals removals = ledger.removals;
			if (removals.isEmpty()) {
				return null;
			}
			ledger.removals = new Removals();
			return removals;
		});
	}

	private <T> Map<TopicPartition, T> collect(Function<Ledger, @Nullable T> question) {
		synchronized (this.lock) {
			Map<TopicPartition, T> answers = new HashMap<>();
			for (Ledger ledger : this.ledgers.all()) {
				T answer = question.apply(ledger);
				if (answer != null) {
					answers.put(ledger.partition, answer);
				}
			}
			return answers;
		}
	}

	/**
	 * What waits in one partition.
	 *
	 * @param offset the first such record's offset, or {@link Long#MAX_VALUE} if only the
	 * commit that reading began at is to be checked
	 * @param recordBytes the size of a recent record
	 */
	public record Waiting(long offset, int recordBytes) {
	}

}
