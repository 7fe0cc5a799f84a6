package io.github.asyncapikafka.internal.container;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;

import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.CompositeBatchInterceptor;
import org.springframework.kafka.listener.CompositeRecordInterceptor;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.RecordInterceptor;

/**
 * Fits the ordinary container that reads a bound listener's topics without error topics.
 * It stops and pauses after the call in progress, as the listener's other parts do, and
 * takes turns with them.
 */
public final class OtherTopics {

	private final ThreadLocal<Boolean> holdsTurn = ThreadLocal.withInitial(() -> false);

	private final Turns turns;

	private OtherTopics(Turns turns) {
		this.turns = turns;
	}

	@SuppressWarnings("unchecked")
	public static MessageListenerContainer fit(MessageListenerContainer candidate, Turns turns) {
		if (candidate instanceof AbstractMessageListenerContainer<?, ?> found) {
			AbstractMessageListenerContainer<Object, Object> container = (AbstractMessageListenerContainer<Object, Object>) found;
			OtherTopics other = new OtherTopics(turns);
			makePart(container);
			container.getContainerProperties().setPauseImmediate(true);
			container.getContainerProperties().setStopImmediate(true);
			RecordInterceptor<Object, Object> records = container.getRecordInterceptor();
			container.setRecordInterceptor((records != null)
					? new CompositeRecordInterceptor<>(other.new Records(), records) : other.new Records());
			BatchInterceptor<Object, Object> batches = container.getBatchInterceptor();
			container.setBatchInterceptor((batches != null)
					? new CompositeBatchInterceptor<>(other.new Batches(), batches) : other.new Batches());
		}
		return candidate;
	}

	/**
	 * Leave starting to the listener's own container, and the application's threads too:
	 * it has counted them for that one alone.
	 */
	static void makePart(AbstractMessageListenerContainer<?, ?> container) {
		container.setAutoStartup(false);
		ContainerProperties properties = container.getContainerProperties();
		if (!(properties.getListenerTaskExecutor() instanceof SimpleAsyncTaskExecutor threads)
				|| threads.isThrottleActive()) {
			properties.setListenerTaskExecutor(null);
		}
	}

	private void take() {
		if (!this.holdsTurn.get()) {
			this.holdsTurn.set(this.turns.take(Long.MAX_VALUE));
		}
	}

	private void giveBack() {
		if (this.holdsTurn.get()) {
			this.holdsTurn.remove();
			this.turns.giveBack();
		}
	}

	private final class Records implements RecordInterceptor<Object, Object> {

		@Override
		public ConsumerRecord<Object, Object> intercept(ConsumerRecord<Object, Object> record,
				Consumer<Object, Object> consumer) {
			take();
			return record;
		}

		@Override
		public void success(ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
			giveBack();
		}

		@Override
		public void failure(ConsumerRecord<Object, Object> record, Exception exception,
				Consumer<Object, Object> consumer) {
			giveBack();
		}

		@Override
		public void clearThreadState(Consumer<?, ?> consumer) {
			giveBack();
		}

	}

	private final class Batches implements BatchInterceptor<Object, Object> {

		@Override
		public ConsumerRecords<Object, Object> intercept(ConsumerRecords<Object, Object> records,
				Consumer<Object, Object> consumer) {
			take();
			return records;
		}

		@Override
		public void failure(ConsumerRecords<Object, Object> records, Exception exception,
				Consumer<Object, Object> consumer) {
			giveBack();
		}

		@Override
		public void clearThreadState(Consumer<?, ?> consumer) {
			giveBack();
		}

	}

}
