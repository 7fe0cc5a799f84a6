package io.github.asyncapikafka.internal.call;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

import io.github.asyncapikafka.internal.forward.TransactionFailures;
import io.github.asyncapikafka.internal.settle.ReturnedCall;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.jspecify.annotations.Nullable;

/**
 * The sends of one shared transaction. It finds out whose output the broker refuses.
 */
final class SharedSends {

	private static final long LOOK_MILLIS = 20;

	private final AtomicReference<@Nullable Refusal> refusal = new AtomicReference<>();

	private final List<Sent> sent = new ArrayList<>();

	private final Producer<byte[], byte[]> kafka;

	private boolean answered = true;

	private boolean split;

	SharedSends(Producer<byte[], byte[]> kafka) {
		this.kafka = kafka;
	}

	/**
	 * Send the outputs of calls, and wait for the broker's answers. If one has failed, so
	 * does the transaction's next step.
	 */
	void send(List<ReturnedCall> calls) {
		this.answered = false;
		try {
			for (ReturnedCall call : calls) {
				Callback callback = (metadata, failure) -> answered(call, failure);
				HeldOutputs.of(call)
					.sendTo(this.kafka, (record) -> this.sent.add(new Sent(call, this.kafka.send(record, callback))));
			}
		}
		finally {
			awaitAll(calls.size() == 1);
		}
	}

	private void awaitAll(boolean alone) {
		try {
			// A call that is alone is failed for it, so there must be no doubt
			this.sent.forEach((each) -> await(each, BatchSplits.FUTILE + (alone ? 2 * this.sent.size() : 0)));
			this.answered = true;
		}
		finally {
			this.split = splits() > 0;
		}
	}

	private void answered(ReturnedCall call, @Nullable Exception failure) {
		if (failure != null && this.refusal.get() == null && TransactionFailures.isRefusal(failure)) {
			this.refusal.compareAndSet(null, new Refusal(call, failure));
		}
	}

	/**
	 * Wait for a send, unless its batch is {@link BatchSplits split for ever}.
	 */
	private void await(Sent send, int futileSplits) {
		double first = -1;
		while (!send.answer().isDone()) {
			try {
				send.answer().get(LOOK_MILLIS, TimeUnit.MILLISECONDS);
			}
			catch (ExecutionException ex) {
				return;
			}
			catch (InterruptedException ex) {
				throw new InterruptException(ex);
			}
			catch (java.util.concurrent.TimeoutException ex) {
				first = (first < 0) ? splits() : first;
				if (splits() - first > futileSplits) {
					RecordBatchTooLargeException failure = BatchSplits.refusal();
					answered(send.call(), failure);
					throw failure;
				}
			}
		}
	}

	private double splits() {
		return BatchSplits.count(this.kafka);
	}

	/**
	 * Return whether the broker has found one of the producer's batches too large.
	 */
	boolean wereSplit() {
		return this.split;
	}

	/**
	 * Return whether no send is under way, for which an abort would wait.
	 */
	boolean areAnswered() {
		return this.answered;
	}

	/**
	 * Return the first output that the broker has refused. Kafka's producer fails later
	 * ones with the same exception.
	 */
	@Nullable Refusal refusal() {
		return this.refusal.get();
	}

	private record Sent(ReturnedCall call, Future<RecordMetadata> answer) {
	}

	/**
	 * The broker's refusal of something that a call has sent.
	 */
	record Refusal(ReturnedCall call, Exception cause) {
	}

}
