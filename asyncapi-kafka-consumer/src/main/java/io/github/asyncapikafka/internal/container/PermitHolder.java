package io.github.asyncapikafka.internal.container;

import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import io.github.asyncapikafka.internal.consumer.DelegatingConsumer;
import io.github.asyncapikafka.internal.timing.Ticker;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.CompositeBatchInterceptor;
import org.springframework.kafka.listener.CompositeRecordInterceptor;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.RecordInterceptor;

/**
 * A consumer of {@link OtherTopics}. It returns a poll's records only when it has one of
 * the listener's permits for all of their calls, and goes on polling while it waits. So
 * the listener's other calls cannot make it miss {@code max.poll.interval.ms}.
 */
public final class PermitHolder extends DelegatingConsumer<Object, Object, Consumer<Object, Object>> {

	private static final long WAIT_MILLIS = 100;

	private final BoundContainer listener;

	private boolean holdsPermit;

	private PermitHolder(Consumer<Object, Object> delegate, BoundContainer listener) {
		super(delegate);
		this.listener = listener;
	}

	/**
	 * Return the application's consumer factory with this class around its consumers.
	 */
	@SuppressWarnings("unchecked")
	static ConsumerFactory<Object, Object> factory(BoundContainer listener) {
		ProxyFactory proxy = new ProxyFactory(ConsumerFactory.class, (MethodInterceptor) (invocation) -> {
			Object result = invocation.proceed();
			return (result instanceof Consumer)
					? new PermitHolder((Consumer<Object, Object>) result, listener).asConsumer() : result;
		});
		proxy.setTarget(listener.setup.consumers());
		return (ConsumerFactory<Object, Object>) proxy.getProxy();
	}

	/**
	 * Have a container give the permit back before it commits or idles.
	 */
	static void releaseAfterEachPoll(ConcurrentMessageListenerContainer<Object, Object> container) {
		RecordInterceptor<Object, Object> records = container.getRecordInterceptor();
		BatchInterceptor<Object, Object> batches = container.getBatchInterceptor();
		Interceptor interceptor = new Interceptor();
		container.setRecordInterceptor(
				(records != null) ? new CompositeRecordInterceptor<>(interceptor, records) : interceptor);
		container.setBatchInterceptor(
				(batches != null) ? new CompositeBatchInterceptor<>(interceptor, batches) : interceptor);
	}

	public ConsumerRecords<Object, Object> poll(Duration timeout) {
		ConsumerRecords<Object, Object> records = this.delegate.poll(timeout);
		if (records.isEmpty() || this.holdsPermit) {
			return records;
		}
		this.listener.otherTopics.busy.add(this);
		this.listener.lastReceived = Ticker.SYSTEM.now();
		this.holdsPermit = this.listener.permits.take(0);
		return this.holdsPermit ? records : awaitPermit(records);
	}

	private ConsumerRecords<Object, Object> awaitPermit(ConsumerRecords<Object, Object> records) {
		Map<TopicPartition, List<ConsumerRecord<Object, Object>>> kept = new LinkedHashMap<>();
		records.partitions().forEach((partition) -> kept.put(partition, records.records(partition)));
		Set<TopicPartition> held = new HashSet<>(this.delegate.assignment());
		held.removeAll(this.delegate.paused());
		try {
			this.delegate.pause(held);
			while (!this.holdsPermit) {
				this.holdsPermit = this.listener.permits.take(WAIT_MILLIS);
				// A rebalance hands over partitions that are not paused, and takes others
				// away
				ConsumerRecords<Object, Object> more = this.delegate.poll(Duration.ZERO);
				more.partitions()
					.forEach((partition) -> this.delegate.seek(partition, more.records(partition).get(0).offset()));
				this.delegate.pause(more.partitions());
				held.addAll(more.partitions());
				kept.keySet()
					.removeIf((partition) -> !this.delegate.paused().contains(partition)
							|| more.partitions().contains(partition));
			}
			return new ConsumerRecords<>(kept, records.nextOffsets());
		}
		catch (RuntimeException ex) {
			kept.keySet().retainAll(this.delegate.assignment());
			kept.forEach((partition, own) -> this.delegate.seek(partition, own.get(0).offset()));
			throw ex;
		}
		finally {
			held.retainAll(this.delegate.assignment());
			this.delegate.resume(held);
		}
	}

	/**
	 * Wait for the permit, for records that the container has kept from an earlier poll.
	 */
	private void acquire() {
		if (!this.holdsPermit) {
			this.listener.otherTopics.busy.add(this);
			this.holdsPermit = this.listener.permits.take(Long.MAX_VALUE);
		}
	}

	private void release() {
		if (this.holdsPermit) {
			this.holdsPermit = false;
			this.listener.permits.release();
		}
		this.listener.otherTopics.busy.remove(this);
	}

	private static final class Interceptor
			implements RecordInterceptor<Object, Object>, BatchInterceptor<Object, Object> {

		@Override
		public ConsumerRecord<Object, Object> intercept(ConsumerRecord<Object, Object> record,
				Consumer<Object, Object> consumer) {
			holder(consumer).acquire();
			return record;
		}

		@Override
		public ConsumerRecords<Object, Object> intercept(ConsumerRecords<Object, Object> records,
				Consumer<Object, Object> consumer) {
			holder(consumer).acquire();
			return records;
		}

		@Override
		public void clearThreadState(Consumer<?, ?> consumer) {
			holder(consumer).release();
		}

		private static PermitHolder holder(Consumer<?, ?> consumer) {
			return (PermitHolder) Proxy.getInvocationHandler(consumer);
		}

	}

}
