package io.github.asyncapikafka.conformance;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import org.aopalliance.intercept.MethodInterceptor;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;

import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.support.serializer.ErrorHandlingDeserializer;

import static io.github.asyncapikafka.support.Scenario.text;

/**
 * What stands between the broker and the listener: deserializers, interceptors, filters
 * and advice.
 */
@Conformance
class InterceptingTests {

	@Test
	@Covers("recordInterceptor")
	void recordInterceptorChangesSkipsAndHearsOfEachRecord() {
		new Twins().factory((side, factory) -> factory.setRecordInterceptor(new Records(side)))
			.input("a", "skip")
			.records("intercept a; call a!; success a; after a; intercept skip; success skip; after skip; commit 2");
	}

	@Test
	@Covers("recordInterceptor")
	void recordInterceptorHearsOfEachFailedAttempt() {
		String attempt = "intercept bad; call bad; failure bad for Declined; after bad; ";
		new Twins().factory((side, factory) -> factory.setRecordInterceptor(new Records(side)))
			.input("bad")
			.failing()
			.records(attempt + attempt + "gave up for IllegalStateException");
	}

	@Test
	@Covers("batchInterceptor")
	void batchInterceptorSkipsAndHearsOfEachBatch() {
		// With timers on, only a bound listener would count the skipped batch
		new Twins().properties((side, properties) -> properties.setMicrometerEnabled(false))
			.factory((side, factory) -> factory.setBatchInterceptor(new Batches(side)))
			.input("a", "b", "skip")
			.batches("intercept a b; call a b; success a b; commit 2; intercept skip; commit 3");
	}

	@Test
	@Covers("batchInterceptor")
	void batchInterceptorHearsOfEachFailedAttempt() {
		String attempt = "intercept bad; call bad; failure bad for Declined; ";
		new Twins().factory((side, factory) -> factory.setBatchInterceptor(new Batches(side)))
			.input("bad")
			.failing()
			.batches(attempt + attempt + "gave up for IllegalStateException");
	}

	@Test
	@Covers({ "recordInterceptor", "batchInterceptor" })
	void threadStateIsSetUpOnceForEachPoll() {
		new Twins().factory((side, factory) -> {
			ThreadState state = new ThreadState(side);
			factory.setRecordInterceptor(state);
			factory.setBatchInterceptor(state);
		})
			.onCall((side, call) -> Side.work(120))
			.ignoring("commit")
			.records("call a; call b; cleared after [a, b]; call c; cleared after [c]")
			.batches("call a b; cleared after [a b]; call c; cleared after [c]");
	}

	@Test
	void consumerInterceptorSeesEachPollAndEachCommit() {
		new Twins()
			.factory((side, factory) -> factory.getConsumerFactory()
				.updateConfigs(Map.of("side", side, ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG, Polls.class.getName())))
			// Under a backlog, a bound listener has a commit answered during the next
			// poll
			.inAnyOrder()
			.records("consumed a b; call a; call b; commit 2; heard of 2; consumed c; call c; commit 3; heard of 3")
			.batches("consumed a b; call a b; commit 2; heard of 2; consumed c; call c; commit 3; heard of 3");
	}

	@Test
	@Covers("recordFilterStrategy")
	void filteredRecordsAreCommittedWithoutACall() {
		new Twins().factory((side, factory) -> factory.setRecordFilterStrategy((record) -> !record.value().equals("a")))
			.records("call a; commit 2; commit 3")
			.batches("call a; commit 2; call ; commit 3");
	}

	@Test
	@Covers("ackDiscarded")
	void filteredRecordIsAcknowledgedIfAskedFor() {
		new Twins().ackMode(AckMode.MANUAL).factory((side, factory) -> {
			factory.setRecordFilterStrategy((record) -> record.value().equals("c"));
			factory.setAckDiscarded(true);
		}).onCall((side, call) -> call.ack().acknowledge()).records("call a; call b; commit 2; commit 3");
	}

	@Test
	@Covers("adviceChain")
	void adviceSurroundsEachCall() {
		new Twins().properties((side, properties) -> properties.setAdviceChain((MethodInterceptor) (invocation) -> {
			if (!invocation.getMethod().getName().equals("onMessage")) {
				return invocation.proceed();
			}
			side.note("before");
			Object result = invocation.proceed();
			side.note("after");
			return result;
		}))
			.input("a", "b")
			.records("before; call a; after; before; call b; after; commit 2")
			.batches("before; call a b; after; commit 2");
	}

	@Test
	void valueThatCannotBeDeserializedNeverReachesTheListener() {
		new Twins()
			.with("spring.kafka.consumer.value-deserializer=" + ErrorHandlingDeserializer.class.getName(),
					"spring.kafka.consumer.properties.spring.deserializer.value.delegate.class="
							+ Picky.class.getName())
			.input("a", "bad")
			.failing()
			.records("call a; gave up for IllegalArgumentException");
	}

	@Test
	@Covers("checkDeserExWhenValueNull")
	void failureOfAWrappedValueDeserializerIsFound() {
		new Twins().properties((side, properties) -> properties.setCheckDeserExWhenValueNull(true))
			.factory((side, factory) -> deserialize(factory, new StringDeserializer(), wrapped(false)))
			.input("a", "bad")
			.failing()
			.records("call a; gave up for IllegalArgumentException");
	}

	@Test
	@Covers("checkDeserExWhenKeyNull")
	void failureOfAWrappedKeyDeserializerIsFound() {
		new Twins().properties((side, properties) -> properties.setCheckDeserExWhenKeyNull(true))
			.factory((side, factory) -> deserialize(factory, wrapped(true), new StringDeserializer()))
			.input("a", "bad")
			.failing()
			.records("call a; gave up for IllegalArgumentException");
	}

	private static void deserialize(ConcurrentKafkaListenerContainerFactory<String, String> factory,
			Deserializer<String> keys, Deserializer<String> values) {
		factory.setConsumerFactory(new DefaultKafkaConsumerFactory<>(
				factory.getConsumerFactory().getConfigurationProperties(), keys, values));
	}

	/**
	 * The container cannot tell that this has an {@link ErrorHandlingDeserializer}
	 * inside.
	 */
	private static Deserializer<String> wrapped(boolean ofKeys) {
		Deserializer<String> inner = new ErrorHandlingDeserializer<>(new Picky()).keyDeserializer(ofKeys);
		return new Deserializer<>() {

			@Override
			public String deserialize(String topic, byte[] data) {
				return inner.deserialize(topic, data);
			}

			@Override
			public String deserialize(String topic, org.apache.kafka.common.header.Headers headers, byte[] data) {
				return inner.deserialize(topic, headers, data);
			}

		};
	}

	public static class Picky implements Deserializer<String> {

		@Override
		public String deserialize(String topic, byte[] data) {
			if (text(data).endsWith("bad")) {
				throw new IllegalArgumentException("Unreadable");
			}
			return text(data);
		}

	}

	record Records(Side side) implements RecordInterceptor<String, String> {

		@Override
		public ConsumerRecord<String, String> intercept(ConsumerRecord<String, String> record,
				Consumer<String, String> consumer) {
			this.side.note("intercept " + record.value());
			return switch (record.value()) {
				case "skip" -> null;
				case "a" ->
					new ConsumerRecord<>(record.topic(), record.partition(), record.offset(), record.key(), "a!");
				default -> record;
			};
		}

		@Override
		public void success(ConsumerRecord<String, String> record, Consumer<String, String> consumer) {
			this.side.note("success " + record.value());
		}

		@Override
		public void failure(ConsumerRecord<String, String> record, Exception ex, Consumer<String, String> consumer) {
			this.side.note("failure " + record.value() + " for " + ex.getCause().getMessage());
		}

		@Override
		public void afterRecord(ConsumerRecord<String, String> record, Consumer<String, String> consumer) {
			this.side.note("after " + record.value());
		}

	}

	record Batches(Side side) implements BatchInterceptor<String, String> {

		@Override
		public ConsumerRecords<String, String> intercept(ConsumerRecords<String, String> records,
				Consumer<String, String> consumer) {
			this.side.note("intercept " + Call.values(records));
			return Call.values(records).equals("skip") ? null : records;
		}

		@Override
		public void success(ConsumerRecords<String, String> records, Consumer<String, String> consumer) {
			this.side.note("success " + Call.values(records));
		}

		@Override
		public void failure(ConsumerRecords<String, String> records, Exception ex, Consumer<String, String> consumer) {
			this.side.note("failure " + Call.values(records) + " for " + ex.getCause().getMessage());
		}

	}

	/** Collects what a thread is given between setting up its state and clearing it. */
	static class ThreadState implements RecordInterceptor<String, String>, BatchInterceptor<String, String> {

		private final ThreadLocal<List<String>> seen = new ThreadLocal<>();

		private final Side side;

		ThreadState(Side side) {
			this.side = side;
		}

		boolean isSetUp() {
			return this.seen.get() != null;
		}

		@Override
		public void setupThreadState(Consumer<?, ?> consumer) {
			this.seen.set(new ArrayList<>());
		}

		@Override
		public ConsumerRecord<String, String> intercept(ConsumerRecord<String, String> record,
				Consumer<String, String> consumer) {
			this.seen.get().add(record.value());
			return record;
		}

		@Override
		public ConsumerRecords<String, String> intercept(ConsumerRecords<String, String> records,
				Consumer<String, String> consumer) {
			this.seen.get().add(Call.values(records));
			return records;
		}

		@Override
		public void clearThreadState(Consumer<?, ?> consumer) {
			if (this.seen.get() != null && !this.seen.get().isEmpty()) {
				this.side.note("cleared after " + this.seen.get());
			}
			this.seen.remove();
		}

	}

	public static class Polls implements ConsumerInterceptor<String, String> {

		private Side side;

		@Override
		public void configure(Map<String, ?> config) {
			this.side = (Side) config.get("side");
		}

		@Override
		public ConsumerRecords<String, String> onConsume(ConsumerRecords<String, String> records) {
			if (!records.isEmpty()) {
				this.side.note("consumed " + Call.values(records));
			}
			return records;
		}

		@Override
		public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {
			if (offsets.containsKey(this.side.partition(0))) {
				this.side.note("heard of " + offsets.get(this.side.partition(0)).offset());
			}
		}

		@Override
		public void close() {
		}

	}

}
