package io.github.asyncapikafka.retry;

import java.util.Collection;
import java.util.Map;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.listener.DelegatingMessageListener;
import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.listener.adapter.AsyncRepliesAware;
import org.springframework.kafka.support.Acknowledgment;

/**
 * Stands between the container and Spring Kafka's listener adapter, to guard manual and
 * asynchronous acknowledgments. It hides a {@link ConsumerSeekAware} listener, whose
 * seeks are meant for the main topic alone.
 */
class GuardedListener implements AcknowledgingConsumerAwareMessageListener<Object, Object>,
		DelegatingMessageListener<Object>, AsyncRepliesAware {

	private static final StackTraceElement[] NO_FRAMES = {};

	private final AcknowledgingConsumerAwareMessageListener<Object, Object> delegate;

	private final boolean async;

	GuardedListener(AcknowledgingConsumerAwareMessageListener<Object, Object> delegate, boolean async) {
		this.delegate = delegate;
		this.async = async;
	}

	/**
	 * Return the same listener for the main topic, where it may seek.
	 */
	GuardedListener seeking() {
		return (this.delegate instanceof ConsumerSeekAware seekAware) ? new Seeking(this, seekAware) : this;
	}

	GuardedListener withoutSeeking() {
		return new GuardedListener(this.delegate, this.async);
	}

	@Override
	public void onMessage(ConsumerRecord<Object, Object> record, @Nullable Acknowledgment acknowledgment,
			@Nullable Consumer<?, ?> consumer) {
		GuardedAcknowledgment guarded = (acknowledgment != null)
				? new GuardedAcknowledgment(acknowledgment, ForwardingConsumer.current().delivery(record), this.async)
				: null;
		try {
			this.delegate.onMessage(record, guarded, consumer);
		}
		catch (RuntimeException ex) {
			ForwardingConsumer.current().listenerThrew();
			if (guarded != null) {
				guarded.finish();
			}
			if (ex instanceof ListenerExecutionFailedException) {
				// Only the adapter's frames, which the container would spend long copying
				ex.setStackTrace(NO_FRAMES);
			}
			throw ex;
		}
		if (guarded != null) {
			guarded.listenerReturned();
		}
	}

	@Override
	public Object getDelegate() {
		return this.delegate;
	}

	@Override
	public boolean isAsyncReplies() {
		return this.async;
	}

	private static final class Seeking extends GuardedListener implements ConsumerSeekAware {

		private final ConsumerSeekAware seekAware;

		Seeking(GuardedListener listener, ConsumerSeekAware seekAware) {
			super(listener.delegate, listener.async);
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
