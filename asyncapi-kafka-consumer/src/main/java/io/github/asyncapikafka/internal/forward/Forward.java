package io.github.asyncapikafka.internal.forward;

import java.util.function.BiConsumer;

import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.State;
import io.github.asyncapikafka.topology.Operation;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The next copy of a failed record.
 *
 * @param delivery the failed record
 * @param copy what is sent
 * @param deadLetter whether it goes to the DLQ
 * @param scope runs work in the observation of the call that has failed
 * @param onAcknowledged is called once the broker has it, on any thread
 */
public record Forward(Delivery delivery, ProducerRecord<byte[], byte[]> copy, boolean deadLetter,
		java.util.function.Consumer<Runnable> scope, BiConsumer<Forward, @Nullable RecordMetadata> onAcknowledged) {

	public Operation operation() {
		return OperationAttempt.of(this.delivery).operation();
	}

	/**
	 * Return whether the record was released, so that its next owner deals with it.
	 * @return whether it was
	 */
	public boolean isAbandoned() {
		return this.delivery.state() == State.RELEASED;
	}

	void acknowledge(@Nullable RecordMetadata metadata, ForwardingObserver observer) {
		if (this.deadLetter) {
			observer.deadLettered(operation());
		}
		else {
			observer.retried(operation());
		}
		this.onAcknowledged.accept(this, metadata);
	}

}
