package io.github.asyncapikafka.internal.call;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.FailedCall;
import io.github.asyncapikafka.internal.settle.ReturnedCall;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.ListenerExecutionFailedException;

/**
 * What one call has sent, serialized, until its shared transaction is committed.
 */
final class HeldOutputs implements ReturnedCall.Outputs {

	/** What a record costs beside its key, value and headers. */
	private static final int RECORD_BYTES = 200;

	private final List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>(1);

	private final Call call;

	/** Sends the offsets that the listener itself has added to its transaction. */
	private java.util.function.@Nullable Consumer<Producer<?, ?>> offsets;

	private @Nullable ApiException failure;

	private long bytes;

	HeldOutputs(Call call) {
		this.call = call;
	}

	static HeldOutputs of(ReturnedCall call) {
		return (HeldOutputs) call.outputs();
	}

	@Override
	public long bytes() {
		return this.bytes;
	}

	void add(ProducerRecord<byte[], byte[]> record, int size) {
		this.records.add(record);
		this.bytes += RECORD_BYTES + size;
	}

	void add(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
		Map<TopicPartition, OffsetAndMetadata> copy = Map.copyOf(offsets);
		java.util.function.Consumer<Producer<?, ?>> sending = (producer) -> producer.sendOffsetsToTransaction(copy,
				group);
		this.offsets = (this.offsets != null) ? this.offsets.andThen(sending) : sending;
	}

	void failed(ApiException failure) {
		this.failure = failure;
	}

	/**
	 * Throw if a send has failed. As with Kafka's producer, that ends the transaction
	 * even if the listener has caught it.
	 */
	void checkSends() {
		if (this.failure != null) {
			throw new KafkaException("A send of the transaction has failed", this.failure);
		}
	}

	void sendTo(Producer<?, ?> producer, java.util.function.Consumer<ProducerRecord<byte[], byte[]>> send) {
		this.records.forEach(send);
		if (this.offsets != null) {
			this.offsets.accept(producer);
		}
	}

	/**
	 * Return the broker's refusal of these outputs as a failure of their call.
	 */
	FailedCall refused(Delivery delivery, Exception refusal) {
		return this.call.failedCall(delivery,
				new ListenerExecutionFailedException("The broker has refused what the call sent", refusal));
	}

}
