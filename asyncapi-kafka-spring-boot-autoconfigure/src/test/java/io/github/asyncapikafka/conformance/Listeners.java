package io.github.asyncapikafka.conformance;

import java.util.List;
import java.util.concurrent.CompletableFuture;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

import org.springframework.kafka.support.Acknowledgment;

/**
 * The listeners of most scenarios. They hand each call to their {@link Side}.
 */
final class Listeners {

	private Listeners() {
	}

	record Records(Side side) {

		@OrdersListener
		void listen(ConsumerRecord<String, String> record) {
			this.side.handle(new Call(List.of(record)));
		}

	}

	record Batches(Side side) {

		@OrdersListener
		void listen(List<ConsumerRecord<String, String>> records) {
			this.side.handle(new Call(records));
		}

	}

	record AcknowledgingRecords(Side side) {

		@OrdersListener
		void listen(ConsumerRecord<String, String> record, Acknowledgment ack) {
			this.side.handle(new Call(List.of(record), ack, null));
		}

	}

	record AcknowledgingBatches(Side side) {

		@OrdersListener
		void listen(List<ConsumerRecord<String, String>> records, Acknowledgment ack) {
			this.side.handle(new Call(records, ack, null));
		}

	}

	record ConsumerAwareRecords(Side side) {

		@OrdersListener
		void listen(ConsumerRecord<String, String> record, Consumer<?, ?> consumer) {
			this.side.handle(new Call(List.of(record), null, consumer));
		}

	}

	record ConsumerAwareBatches(Side side) {

		@OrdersListener
		void listen(List<ConsumerRecord<String, String>> records, Consumer<?, ?> consumer) {
			this.side.handle(new Call(records, null, consumer));
		}

	}

	/** Leaves a future for each call with its side, for the scenario to complete. */
	record AsyncRecords(Side side) {

		@OrdersListener
		CompletableFuture<Void> listen(ConsumerRecord<String, String> record) {
			this.side.handle(new Call(List.of(record)));
			return this.side.keep(record.value(), new CompletableFuture<>());
		}

	}

	record AsyncBatches(Side side) {

		@OrdersListener
		CompletableFuture<Void> listen(List<ConsumerRecord<String, String>> records) {
			this.side.handle(new Call(records));
			return this.side.keep(Call.values(records), new CompletableFuture<>());
		}

	}

}
