package io.github.asyncapikafka.internal.call;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.consumer.TransactionOffsets;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.ReturnedCall;
import io.github.asyncapikafka.internal.settle.ReturnedCalls;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One try at committing the outputs and offsets of some calls in one transaction.
 */
final class SharedCommit {

	private final List<ReturnedCall> calls;

	private final List<Delivery> records = new ArrayList<>();

	private final SharedProducer producer;

	private final TransactionOffsets offsets;

	private final ReturnedCalls returned;

	private final java.util.function.Consumer<RuntimeException> awaitRetry;

	private @Nullable SharedSends sends;

	/**
	 * Create an instance.
	 * @param awaitRetry reports that the broker cannot say what became of the commit, and
	 * waits a while
	 */
	SharedCommit(List<ReturnedCall> calls, SharedProducer producer, PollLoop loop,
			java.util.function.Consumer<RuntimeException> awaitRetry) {
		this.calls = calls;
		this.producer = producer;
		this.offsets = loop.transactionOffsets();
		this.returned = loop.settlement().returned();
		this.awaitRetry = awaitRetry;
		calls.forEach((call) -> call.records().forEach(this.records::add));
	}

	int records() {
		return this.records.size();
	}

	SharedSends.@Nullable Refusal refusal() {
		return (this.sends != null) ? this.sends.refusal() : null;
	}

	boolean hadTooLargeBatch() {
		return this.sends != null && this.sends.wereSplit();
	}

	/**
	 * Write the transaction.
	 * @return why it is not committed, or {@code null}
	 */
	@Nullable RuntimeException run() {
		HoldingProducer holding = this.producer.borrow();
		Producer<?, ?> steps = holding.asProducer();

		try {
			Producer<byte[], byte[]> kafka = this.producer.initialized();
			steps.beginTransaction();
			this.sends = new SharedSends(kafka);
			this.sends.send(this.calls);
			return this.offsets.exclusively(() -> commit(steps)).orElse(null);
		}
		catch (RuntimeException ex) {
			// An abort would only queue behind a step that has timed out
			if (ex instanceof TimeoutException || this.sends == null || !this.sends.areAnswered() || !abort(steps)) {
				this.producer.discard();
			}
			return ex;
		}
		finally {
			this.producer.giveBack(holding);
		}
	}

	private static boolean abort(Producer<?, ?> steps) {
		try {
			steps.abortTransaction();
			return true;
		}
		catch (RuntimeException ex) {
			return false;
		}
	}

	/**
	 * Send the offsets and commit. Only a failure before the commit is thrown.
	 */
	private Optional<RuntimeException> commit(Producer<?, ?> steps) {
		TransactionOffsets.Pending pending = this.offsets.including(this.records);
		if (!this.returned.areWhole(this.calls)) {
			throw new KafkaException("A partition was given up before its outputs were committed");
		}
		pending.sendTo(steps);
		try {
			steps.commitTransaction();
		}
		catch (RuntimeException ex) {
			if (!wasCommitted(pending)) {
				return Optional.of(ex);
			}
		}
		pending.committed();
		this.returned.committed(this.calls);
		return Optional.empty();
	}

	/**
	 * Find out what became of a commit that has failed. Until then nothing else may be
	 * committed.
	 */
	private boolean wasCommitted(TransactionOffsets.Pending pending) {
		while (true) {
			try {
				// A new producer makes the broker end the transaction one way or the
				// other
				this.producer.discard();
				this.producer.initialized();
				Optional<Boolean> committed = pending.wasCommitted();
				if (committed.isEmpty()) {
					pending.mayBeCommitted();
				}
				return committed.orElse(false);
			}
			catch (RuntimeException ex) {
				this.awaitRetry.accept(ex);
			}
		}
	}

}
