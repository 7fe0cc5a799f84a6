package io.github.asyncapikafka.conformance;

import java.util.Collection;
import java.util.List;
import java.util.Map;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.PartitionOffset;
import org.springframework.kafka.listener.AbstractConsumerSeekAware;
import org.springframework.kafka.listener.ConsumerSeekAware;

/**
 * Seeking through {@code ConsumerSeekAware}, through the consumer, and by initial
 * offsets.
 */
@Conformance
class SeekingTests {

	@Test
	void seekAwareListenerHearsOfEachStep() {
		new Twins().listener(Noting.class)
			.input("a")
			.records("registered; registered; assigned {orders-0=0}; call a; commit 1; revoked [orders-0]; revoked []");
	}

	@Test
	void callbackOfTheListenersThreadSeeksAfterThePoll() {
		seekAware().onCall((side, call) -> {
			if (call.has("b") && side.isFirst("b")) {
				side.context.getBean(Seeking.class).callback.get().seek(side.name("orders"), 0, 1);
			}
		})
			.records("call a; call b; commit 2; call b; call c; commit 3")
			.batches("call a b; commit 2; call b c; commit 3");
	}

	@Test
	void anotherThreadMayRewind() {
		seekAware().input("a", "b").script((side) -> {
			side.awaitCommitted(2);
			side.context.getBean(Seeking.class).seekToBeginning();
			side.await("call a", 2);
			side.send("c");
			side.awaitCommitted(3);
		}).ignoring("commit").records("call a; call b; call a; call b; call c").batches("call a b; call a b; call c");
	}

	@Test
	void anotherThreadMaySeekToATime() {
		seekAware().script((side) -> {
			side.awaitCommitted(3);
			side.context.getBean(Seeking.class).seekToTimestamp(side.firstTimestamp + 1000);
			side.await("call c", 2);
		}).records("call a; call b; commit 2; call c; commit 3; call b; call c");
	}

	@Test
	void seekToTheEndSkipsTheBacklog() {
		seekAware().input("a", "b", "c", "d").idleAfter(300).onCall((side, call) -> {
			if (call.has("b")) {
				side.context.getBean(Seeking.class).seekToEnd();
			}
		}).script((side) -> {
			side.await("event Idle");
			side.send("e");
			side.awaitCommitted(5);
		}).records("call a; call b; commit 2; call e; commit 5");
	}

	@Test
	void listenerMayStartFromTheEndAndGoBackWhenIdle() {
		new Twins().listener(Relative.class)
			.idleAfter(200)
			.script((side) -> side.await("call c", 2))
			.records("call c; commit 3; idle at {orders-0=3}; call b; call c");
	}

	@Test
	void listenerMaySeekItsConsumer() {
		new Twins().listeners(Listeners.ConsumerAwareRecords.class, Listeners.ConsumerAwareBatches.class)
			.onCall((side, call) -> {
				if (call.has("b") && side.isFirst("b")) {
					side.note("position " + call.consumer().position(side.partition(0)));
					call.consumer().seek(side.partition(0), 1);
				}
			})
			.records("call a; call b; position 2; commit 2; call b; call c; commit 3")
			.batches("call a b; position 2; commit 2; call b c; commit 3");
	}

	@Test
	@Covers("topicPartitions")
	void assignedPartitionsStartAtTheirInitialOffsets() {
		new Twins().listener(Assigned.class)
			.partitions(2)
			.input("a", "b", "p1:c", "p1:d", "p1:e")
			.script((side) -> side.awaitCommitted(5))
			.inAnyOrder()
			.records("call b; on billing-0-C-1; commit 2; call e; on billing-1-C-1; commit p1:3");
	}

	private static Twins seekAware() {
		return new Twins().listeners(SeekingRecords.class, SeekingBatches.class);
	}

	/** Keeps its callback for each thread, as Spring Kafka's manual advises. */
	abstract static class Seeking extends AbstractConsumerSeekAware {

		final ThreadLocal<ConsumerSeekCallback> callback = new ThreadLocal<>();

		final Side side;

		Seeking(Side side) {
			this.side = side;
		}

		@Override
		public void registerSeekCallback(ConsumerSeekCallback callback) {
			super.registerSeekCallback(callback);
			this.callback.set(callback);
		}

	}

	static class SeekingRecords extends Seeking {

		SeekingRecords(Side side) {
			super(side);
		}

		@OrdersListener
		void listen(ConsumerRecord<String, String> record) {
			this.side.handle(new Call(List.of(record)));
		}

	}

	static class SeekingBatches extends Seeking {

		SeekingBatches(Side side) {
			super(side);
		}

		@OrdersListener
		void listen(List<ConsumerRecord<String, String>> records) {
			this.side.handle(new Call(records));
		}

	}

	/**
	 * Threads that run retries register a callback too, so only the consumer's own notes
	 * it.
	 */
	record Noting(Side side) implements ConsumerSeekAware {

		@OrdersListener
		void listen(String value) {
			this.side.note("call " + value);
		}

		@Override
		public void registerSeekCallback(ConsumerSeekCallback callback) {
			noteOnConsumerThread("registered");
		}

		@Override
		public void onPartitionsAssigned(Map<TopicPartition, Long> assignments, ConsumerSeekCallback callback) {
			this.side.note("assigned " + assignments);
		}

		@Override
		public void onFirstPoll() {
			this.side.note("first poll");
		}

		@Override
		public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
			this.side.note("revoked " + partitions);
		}

		@Override
		public void unregisterSeekCallback() {
			noteOnConsumerThread("unregistered");
		}

		private void noteOnConsumerThread(String line) {
			if (Thread.currentThread().getName().equals(this.side.id() + "-0-C-1")) {
				this.side.note(line);
			}
		}

	}

	record Relative(Side side) implements ConsumerSeekAware {

		@OrdersListener
		void listen(String value) {
			this.side.note("call " + value);
		}

		@Override
		public void onPartitionsAssigned(Map<TopicPartition, Long> assignments, ConsumerSeekCallback callback) {
			callback.seekRelative(this.side.name("orders"), 0, -1, false);
		}

		@Override
		public void onIdleContainer(Map<TopicPartition, Long> assignments, ConsumerSeekCallback callback) {
			if (this.side.isFirst("idle")) {
				this.side.note("idle at " + assignments);
				callback.seekRelative(this.side.name("orders"), 0, -2, true);
			}
		}

	}

	record Assigned(Side side) {

		@KafkaListener(id = "${side}.billing", concurrency = "2",
				topicPartitions = @org.springframework.kafka.annotation.TopicPartition(topic = "${side}.orders",
						partitionOffsets = { @PartitionOffset(partition = "0", initialOffset = "1"),
								@PartitionOffset(partition = "1", initialOffset = "-1") }))
		void listen(String value) {
			this.side.note("call " + value);
			this.side.note("on " + Thread.currentThread().getName());
		}

	}

}
