package io.github.asyncapikafka.internal.call;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;

import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.consumer.RepeatingError;
import io.github.asyncapikafka.internal.consumer.TransactionOffsets;
import io.github.asyncapikafka.internal.forward.Forward;
import io.github.asyncapikafka.internal.forward.Forwarder;
import io.github.asyncapikafka.internal.forward.TransactionalSender;
import io.github.asyncapikafka.internal.settle.State;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Commits copies together with their records' offsets, from the thread that commits the
 * calls' transactions. Those that fail close together share a transaction. After a
 * failure each is tried alone, so that one that its topic refuses holds up no other.
 */
class TransactionalOutbox extends Outbox {

	private static final long GATHER_MILLIS = 50;

	/** The copies that have yet to be tried, which any thread adds to. */
	private final BlockingQueue<Forward> fresh = new LinkedBlockingQueue<>();

	private final Deque<Forward> failed = new ArrayDeque<>();

	private final PollLoop loop;

	private final TransactionalSender transactions;

	private final RepeatingError error;

	private volatile long freshSince;

	TransactionalOutbox(CallContext context, Forwarder.Sender sender, String idPrefix, DeadLetterHandling handling) {
		// The next transaction's offsets must include these records, so no handler is
		// waited for
		super(context.loop().settlement(), sender, handling, (forward, place) -> {
			context.loop().settlement().forwarded(forward.delivery());
			handling.acknowledged(forward, place);
		});
		this.loop = context.loop();
		this.transactions = sender.transactional(idPrefix);
		this.error = context
			.error("Forwarding the failed records of %s is failing, and nothing is committed past them");
	}

	@Override
	void send(Forward forward) {
		this.freshSince = this.fresh.isEmpty() ? this.loop.now() : this.freshSince;
		this.fresh.add(forward);
	}

	@Override
	long flush(boolean urgent) {
		collect();
		return write(urgent);
	}

	/**
	 * Write the copies that are due.
	 * @return when there is more to do
	 */
	final long write(boolean urgent) {
		long start = this.loop.now();
		if (!this.fresh.isEmpty() && (urgent || start >= this.freshSince + GATHER_MILLIS)) {
			List<Forward> forwards = new ArrayList<>();
			this.fresh.drainTo(forwards);
			write(forwards);
		}
		boolean works = start >= this.error.retryAt();
		while (works && !this.failed.isEmpty() && this.loop.now() < start + this.loop.limits().sliceMillis()) {
			works = write(List.of(this.failed.remove()));
		}
		if (this.failed.isEmpty()) {
			this.error.succeeded();
		}
		return nextCopy();
	}

	/**
	 * Return when a copy is next to be written.
	 */
	final long nextCopy() {
		return Math.min(this.fresh.isEmpty() ? Long.MAX_VALUE : this.freshSince + GATHER_MILLIS,
				this.failed.isEmpty() ? Long.MAX_VALUE : this.error.retryAt());
	}

	private boolean write(List<Forward> candidates) {
		List<Forward> forwards = candidates.stream().filter(Predicate.not(Forward::isAbandoned)).toList();
		TransactionOffsets.Pending offsets = null;
		try {
			if (!forwards.isEmpty()) {
				// In key order, a record that is going to be retried is not finished by
				// its copy
				offsets = this.loop.transactionOffsets()
					.including(forwards.stream()
						.map(Forward::delivery)
						.filter((delivery) -> delivery.state() != State.PARKING)
						.toList());
				// A partition that has gone meanwhile is not among the offsets
				if (forwards.stream().anyMatch(Forward::isAbandoned)) {
					return write(forwards);
				}
				this.transactions.write(forwards, offsets::sendTo, offsets::wasCommitted,
						this.loop.limits().patienceMillis());
				offsets.committed();
			}
			return true;
		}
		catch (TransactionalSender.Failed | KafkaException ex) {
			if (offsets != null && ex instanceof TransactionalSender.Failed write && write.mayBeCommitted()) {
				offsets.mayBeCommitted();
			}
			this.failed.addAll(forwards);
			this.error.failed(ex);
			return false;
		}
	}

	@Override
	@Nullable String problem() {
		return this.error.problem();
	}

	@Override
	void close() {
		this.transactions.close();
	}

}
