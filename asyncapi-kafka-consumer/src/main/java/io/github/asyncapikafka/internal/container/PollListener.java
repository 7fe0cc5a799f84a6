package io.github.asyncapikafka.internal.container;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.BatchAcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.support.Acknowledgment;

/**
 * What a bound container calls after each poll. It hides a {@link ConsumerSeekAware}
 * listener, whose seeks are meant for the main topic alone.
 */
class PollListener implements BatchAcknowledgingConsumerAwareMessageListener<Object, Object> {

	@Override
	public boolean wantsPollResult() {
		return true;
	}

	@Override
	public void onMessage(ConsumerRecords<Object, Object> records, @Nullable Acknowledgment acknowledgment,
			Consumer<Object, Object> consumer) {
		((BoundConsumer) consumer).dispatch();
	}

	@Override
	public void onMessage(List<ConsumerRecord<Object, Object>> records, @Nullable Acknowledgment acknowledgment,
			@Nullable Consumer<?, ?> consumer) {
		((BoundConsumer) Objects.requireNonNull(consumer)).dispatch();
	}

	/**
	 * The same for the main topic.
	 */
	static final class Seeking extends PollListener implements ConsumerSeekAware {

		private final ConsumerSeekAware seekAware;

		Seeking(ConsumerSeekAware seekAware) {
			this.seekAware = seekAware;
		}

		@Override
		public void registerSeekCallback(ConsumerSeekCallback callback) {
			this.seekAware.registerSeekCallback(callback);
		}

		@Override
		public void onPartitionsAssigned(Map<TopicPartition, Long> assignments, ConsumerSeekCallback callback) {
			this.seekAware.onPartitionsAssigned(assignments, callback);
		}

		@Override
		public void onPartitionsRevoked(@Nullable Collection<TopicPartition> partitions) {
			this.seekAware.onPartitionsRevoked(partitions);
		}

		@Override
		public void onIdleContainer(Map<TopicPartition, Long> assignments, ConsumerSeekCallback callback) {
			this.seekAware.onIdleContainer(assignments, callback);
		}

		@Override
		public void onFirstPoll() {
			this.seekAware.onFirstPoll();
		}

		@Override
		public void unregisterSeekCallback() {
			this.seekAware.unregisterSeekCallback();
		}

	}

}
