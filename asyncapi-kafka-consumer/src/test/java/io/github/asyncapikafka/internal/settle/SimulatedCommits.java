package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.settle.SimulatedTopic.Kind;
import io.github.asyncapikafka.internal.settle.SimulatedTopic.Order;
import io.github.asyncapikafka.retry.Verdict;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

import static io.github.asyncapikafka.internal.settle.Simulation.check;

/**
 * All that the consumers of a {@link Simulation} write: their own commits, the copies of
 * failed records, and transactions. A shared transaction takes three steps, between which
 * anything may happen.
 */
final class SimulatedCommits {

	final List<Copy> copies = new ArrayList<>();

	private final Map<Settlement, Writer> writers = new HashMap<>();

	/** The call in which each record has last succeeded, in a shared transaction. */
	private final Map<Delivery, List<Delivery>> returned = new HashMap<>();

	/** The records whose success a refusal may have undone. */
	private final Set<Delivery> undone = new HashSet<>();

	private final SimulatedSettings settings;

	private final SimulatedTopic topic;

	private final SimulatedReader reader;

	private final SimulatedTicker ticker;

	private final Random random;

	boolean copiesRejected;

	/** Whether commits have stopped failing. */
	boolean calm;

	/** Whether a partition was taken from a consumer while it had work in flight. */
	boolean lostPartition;

	SimulatedCommits(SimulatedSettings settings, SimulatedTopic topic, SimulatedReader reader, SimulatedTicker ticker,
			Random random) {
		this.settings = settings;
		this.topic = topic;
		this.reader = reader;
		this.ticker = ticker;
		this.random = random;
	}

	void add(Settlement consumer) {
		this.writers.put(consumer,
				new Writer(new Checkpoints(consumer, (name) -> this.topic.id(), this.settings.metadataLimit())));
	}

	/**
	 * Make a consumer's own commit, unless a transaction's outcome is outstanding.
	 */
	void commit(Settlement consumer) {
		Writer writer = this.writers.get(consumer);
		if (writer.answer == null) {
			commit(writer.checkpoints, writer.checkpoints.uncommitted(true, this.ticker.now), !strikes(8));
		}
	}

	/**
	 * Commit a consumer's exact positions, for a handover.
	 */
	void commitLast(Settlement consumer) {
		Checkpoints checkpoints = this.writers.get(consumer).checkpoints;
		this.topic.journal.answerAll();
		checkpoints.storeAll(this.ticker.now).forEach((partition, commit) -> {
			this.topic.journal.answerAll();
			check(!commit.isCompletedExceptionally(), () -> "The position has outgrown its commit without a journal");
			commit(checkpoints, Map.of(partition, commit.join()), true);
		});
	}

	private void commit(Checkpoints checkpoints, Map<TopicPartition, OffsetAndMetadata> commits, boolean stored) {
		checkpoints.sent(commits);
		if (stored) {
			store(commits);
			checkpoints.stored(commits);
		}
		else {
			checkpoints.failed(commits);
		}
	}

	private void store(Map<TopicPartition, OffsetAndMetadata> commits) {
		commits.forEach((partition, commit) -> {
			check(commit.metadata().length() <= this.settings.metadataLimit(), () -> "The metadata is too long");
			this.topic.commit(partition, commit);
		});
	}

	private boolean strikes(int oneIn) {
		return !this.calm && this.random.nextInt(oneIn) == 0;
	}

	void collectCopies(Settlement consumer) {
		for (Delivery failed = consumer.takeFailed(); failed != null; failed = consumer.takeFailed()) {
			this.topic.order(failed);
			this.copies.add(new Copy(consumer, failed, failed.state() == State.FORWARDING));
		}
	}

	void writeOneCopy() {
		if (this.copies.isEmpty() || this.copiesRejected) {
			return;
		}
		Copy copy = this.copies.get(this.random.nextInt(this.copies.size()));
		Delivery delivery = copy.delivery();
		Order order = this.topic.order(delivery);
		check(order.isFaulty() || order.removed || order.givenUp || !delivery.ledger.order.letsRecordsWait()
				|| !delivery.ledger.order.waitsInPlace() || delivery.ledger.order.hasWaitedOut(delivery)
				|| delivery.failedAt() - order.waitsSince >= SimulatedSettings.MAX_HOLD,
				() -> order + " has spent an attempt in an outage");
		boolean acknowledged;
		if (this.settings.transactional()) {
			// One thread writes both the copies and the shared transactions
			acknowledged = delivery.state() == State.RELEASED || (this.writers.get(copy.consumer()).calls == null
					&& commitCall(copy.consumer(), copy.leaves() ? List.of(delivery) : List.of()));
		}
		else {
			if (copy.leaves()) {
				this.topic.finish(delivery);
			}
			// The acknowledgment may be lost, and the copy is then sent again
			acknowledged = this.random.nextInt(6) > 0;
		}
		if (acknowledged) {
			this.copies.remove(copy);
			copy.consumer().forwarded(delivery);
		}
	}

	/**
	 * Write a transaction on the thread that then reports its outcome.
	 * @return whether it is known to be committed
	 */
	boolean commitCall(Settlement consumer, List<Delivery> finishing) {
		return conclude(consumer, write(consumer, finishing));
	}

	private Answer write(Settlement consumer, List<Delivery> finishing) {
		Map<TopicPartition, CompletableFuture<OffsetAndMetadata>> stored = this.writers.get(consumer).checkpoints
			.storeIncluding(finishing, this.ticker.now);
		this.topic.journal.answerAll();
		if (stored.values().stream().anyMatch(CompletableFuture::isCompletedExceptionally)) {
			return new Answer(finishing, Map.of(), false, true);
		}
		Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
		stored.forEach((partition, commit) -> offsets.put(partition, commit.join()));
		boolean committed = !strikes(8);
		if (committed) {
			finishing.forEach((delivery) -> this.topic.finishInTransaction(delivery,
					this.settings.ordered() && !delivery.isGivenUp()));
			store(offsets);
		}
		return new Answer(finishing, offsets, committed, !strikes(30));
	}

	private boolean conclude(Settlement consumer, Answer answer) {
		if (!answer.known()) {
			this.reader.report(consumer);
			answer.finishing()
				.stream()
				.filter((delivery) -> delivery.state() != State.RELEASED)
				.map(Delivery::partition)
				.filter(answer.offsets()::containsKey)
				.collect(Collectors.toSet())
				.forEach((partition) -> {
					this.lostPartition = true;
					this.topic.log(partition).forEach(Order::fault);
					this.reader.positions.remove(partition);
					consumer.assignment().forget(partition);
				});
		}
		else if (answer.committed()) {
			this.writers.get(consumer).checkpoints.storedWith(answer.finishing(), answer.offsets());
		}
		return answer.known() && answer.committed();
	}

	/**
	 * Take a call that has succeeded in a shared transaction.
	 */
	void returned(Settlement consumer, List<Delivery> call, boolean listened) {
		for (Delivery delivery : call) {
			this.topic.order(delivery).succeeded |= !delivery.outOfTurn;
			this.returned.put(delivery, call);
		}
		consumer.returned().add(call, () -> 100, listened, this.ticker.now);
	}

	/**
	 * Check that a record which has succeeded runs again only for a reason of its own.
	 */
	void runs(Delivery delivery) {
		List<Delivery> call = this.returned.remove(delivery);
		boolean excused = this.undone.remove(delivery);
		// In key order, undoing one batch spreads to the later ones through their keys
		check(call == null || excused || call.stream().anyMatch((each) -> each.state() == State.RELEASED)
				|| (this.lostPartition && (this.settings.ordered() || this.settings.strict())
						&& this.settings.mode().isBatch()),
				() -> delivery + " ran again for another call's failure");
	}

	/**
	 * Return whether a consumer has calls or verdicts that wait for a transaction.
	 */
	boolean isBusy(Settlement consumer) {
		return consumer.returned().dueAt() < Long.MAX_VALUE || consumer.count(SimulatedTopic.NAME, State.PENDING) > 0;
	}

	/**
	 * Take the next step of a consumer's shared transaction.
	 */
	void advanceTransaction(Settlement consumer) {
		Writer writer = this.writers.get(consumer);
		ReturnedCalls waiting = consumer.returned();
		if (writer.calls == null) {
			List<ReturnedCall> next = (this.ticker.now >= waiting.dueAt()) ? waiting.next(writer.most, writer.suspect)
					: List.of();
			writer.calls = next.isEmpty() ? null : next;
			return;
		}
		List<Delivery> records = writer.calls.stream().flatMap((call) -> call.records().stream()).toList();
		check(writer.calls.size() == 1 || records.size() <= this.settings.mode().sharing().records(),
				() -> "A transaction has too many records");
		ReturnedCall refused = writer.calls.stream().filter(this::isRefused).findFirst().orElse(null);
		if (writer.answer == null && refused == null && waiting.areWhole(writer.calls)) {
			writer.answer = write(consumer, records);
			return;
		}
		if (writer.answer != null && conclude(consumer, writer.answer)) {
			waiting.committed(writer.calls);
			writer.most = Math.min(1000, 2 * writer.most);
		}
		else {
			writer.most = Math.max(1, records.size() / 2);
			writer.suspect = (refused != null) ? refused : writer.suspect;
			if (refused != null && writer.calls.size() == 1) {
				excuse(refused.records());
				waiting.refused(SimulatedListener.failure(Verdict.retry(), false), this.ticker.now);
			}
			waiting.hurry();
		}
		writer.calls = null;
		writer.answer = null;
	}

	private boolean isRefused(ReturnedCall call) {
		return call.records().stream().anyMatch((each) -> this.topic.order(each).failsAs(Kind.REFUSED, each));
	}

	/**
	 * Note which records may run again because the broker has refused a call's outputs.
	 */
	private void excuse(List<Delivery> refused) {
		Order first = this.topic.order(refused.get(0));
		this.topic.orders.forEach((delivery, order) -> {
			boolean follows = (this.settings.ordered() || this.settings.strict()) && delivery.state().isInFlight()
					&& (this.settings.mode().isBatch() || this.settings.strict()
							|| (order.key != 0 && order.key == first.key && order.partition.equals(first.partition)));
			if (follows || refused.contains(delivery)) {
				this.undone.add(delivery);
				order.notBefore = 0;
			}
		});
		// A record that was released may have succeeded for its next owner since
		refused.stream()
			.filter((delivery) -> delivery.state() != State.RELEASED)
			.forEach((delivery) -> this.topic.order(delivery).succeeded = false);
	}

	/**
	 * A failed record's next copy.
	 *
	 * @param consumer the consumer that writes it
	 * @param delivery the record
	 * @param leaves whether the copy takes the record's place
	 */
	record Copy(Settlement consumer, Delivery delivery, boolean leaves) {
	}

	/**
	 * What has become of a transaction.
	 *
	 * @param finishing its records
	 * @param offsets its offsets
	 * @param committed whether the broker has committed it
	 * @param known whether the consumer can find that out
	 */
	private record Answer(List<Delivery> finishing, Map<TopicPartition, OffsetAndMetadata> offsets, boolean committed,
			boolean known) {
	}

	/**
	 * One consumer's commits.
	 */
	private static final class Writer {

		private final Checkpoints checkpoints;

		/** The calls of the open shared transaction. */
		private List<ReturnedCall> calls;

		/** Its outcome, while that is on its way. */
		private Answer answer;

		private ReturnedCall suspect;

		private int most = 1000;

		Writer(Checkpoints checkpoints) {
			this.checkpoints = checkpoints;
		}

	}

}
