package io.github.asyncapikafka.conformance;

import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.OffsetCommitRequest;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;

import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.listener.ContainerProperties.AssignmentCommitOption;
import org.springframework.kafka.support.LogIfLevelEnabled;

/**
 * When offsets are committed, and how.
 */
@Conformance
class CommittingTests {

	@Test
	@Covers({ "topics", "ackMode", "batchListener" })
	void eachPollIsCommittedByDefault() {
		new Twins().records("call a; call b; commit 2; call c; commit 3")
			.batches("call a b; commit 2; call c; commit 3");
	}

	@Test
	@Covers("ackMode")
	void recordModeCommitsEachRecord() {
		new Twins().ackMode(AckMode.RECORD).records("call a; commit 1; call b; commit 2; call c; commit 3");
	}

	@Test
	@Covers("ackCount")
	void countModeCommitsAfterSoManyCallsAndTheRestOnAnEmptyPoll() {
		new Twins().ackMode(AckMode.COUNT)
			.properties((side, properties) -> properties.setAckCount(3))
			.input("a", "b", "c", "d", "e", "f", "g")
			.records("call a; call b; call c; commit 3; call d; call e; call f; commit 6; call g; commit 7");
	}

	@Test
	@Covers("ackTime")
	void timeModeCommitsNothingBeforeItsTime() {
		new Twins().ackMode(AckMode.TIME)
			.properties((side, properties) -> properties.setAckTime(3_600_000))
			.idleAfter(300)
			.script((side) -> {
				side.await("event Idle");
				side.note("stop");
			})
			.records("call a; call b; call c; stop; commit 3")
			.batches("call a b; call c; stop; commit 3");
	}

	@Test
	@Covers("ackTime")
	void timeModeCommitsOnceItsTimeHasPassed() {
		new Twins().ackMode(AckMode.TIME)
			.properties((side, properties) -> properties.setAckTime(200))
			.input("a")
			.records("call a; commit 1");
	}

	@Test
	@Covers({ "ackCount", "ackTime" })
	void countTimeModeCommitsForWhicheverComesFirst() {
		new Twins().ackMode(AckMode.COUNT_TIME).properties((side, properties) -> {
			properties.setAckCount(4);
			properties.setAckTime(3_600_000);
		}).input("a", "b", "c", "d").records("call a; call b; call c; call d; commit 4");
	}

	@Test
	@Covers("syncCommits")
	void pollAfterTheBacklogWaitsForTheCommitsAnswer() {
		String story = "call a; commit 1; answered; call b; commit 2";
		new Twins().input("a").onRequest((side, request) -> {
			if (request instanceof OffsetCommitRequest && side.isFirst("commit")) {
				side.send("b");
				Side.work(300);
				side.note("answered");
			}
			return Errors.NONE;
		}).script((side) -> side.awaitCommitted(2)).records(story).batches(story);
	}

	@Test
	@Covers({ "syncCommits", "commitCallback" })
	void asynchronousCommitHoldsUpNoCallAndReportsToTheCallback() {
		new Twins().properties((side, properties) -> {
			properties.setSyncCommits(false);
			properties.setCommitCallback((offsets, failure) -> side
				.note("callback " + offsets.get(side.partition(0)).offset() + " " + failure));
		}).onRequest((side, request) -> {
			if (request instanceof OffsetCommitRequest) {
				side.await("call c");
			}
			return Errors.NONE;
		})
			.script((side) -> side.await("callback 3"))
			.ignoring("commit")
			.records("call a; call b; call c; callback 2 null; callback 3 null")
			.batches("call a b; call c; callback 2 null; callback 3 null");
	}

	@Test
	@Covers("syncCommitTimeout")
	void unansweredCommitHoldsUpCallsOnlyForItsTimeout() {
		new Twins().input("a")
			.script((side) -> side.awaitCommitted(2))
			.properties((side, properties) -> properties.setSyncCommitTimeout(Duration.ofMillis(300)))
			.onRequest((side, request) -> {
				if (request instanceof OffsetCommitRequest && side.isFirst("commit")) {
					side.send("b");
					long sent = System.nanoTime();
					side.await("call b");
					// The defaults would take 10 s and a minute
					side.note("answered, and the default was not used " + (System.nanoTime() - sent < 9_000_000_000L));
				}
				return Errors.NONE;
			})
			.ignoring("commit")
			.records("call a; call b; answered, and the default was not used true");
	}

	@Test
	@Covers("commitLogLevel")
	void commitsAreLoggedAtTheGivenLevel() {
		new Twins().properties((side, properties) -> properties.setCommitLogLevel(LogIfLevelEnabled.Level.WARN))
			.script((side) -> {
				side.awaitCommitted(3);
				side.log.containing("Committing", side.name("orders"))
					.forEach((line) -> side.note("logged at " + line.getLevel()));
			})
			.records("call a; call b; commit 2; call c; commit 3; logged at WARN; logged at WARN");
	}

	@Test
	@Covers("offsetAndMetadataProvider")
	void providerWritesTheMetadata() {
		new Twins()
			.properties((side, properties) -> properties
				.setOffsetAndMetadataProvider((listener, offset) -> new OffsetAndMetadata(offset,
						listener.getListenerId() + " of " + listener.getGroupId() + " at " + offset)))
			.input("a")
			.script((side) -> {
				side.awaitCommitted(1);
				side.note(side.broker.admin()
					.listConsumerGroupOffsets(side.id())
					.partitionsToOffsetAndMetadata()
					.get()
					.get(side.partition(0))
					.metadata());
			})
			.records("call a; commit 1; billing-0 of billing at 1")
			.batches("call a; commit 1; billing-0 of billing at 1");
	}

	@Test
	@Covers("assignmentCommitOption")
	void positionIsCommittedOnAssignmentIfAlwaysAskedFor() {
		new Twins()
			.properties((side, properties) -> properties.setAssignmentCommitOption(AssignmentCommitOption.ALWAYS))
			.input()
			.script((side) -> {
				side.await("a commit", () -> !side.broker.committed(side.id()).isEmpty());
				side.note("stored " + side.broker.committed(side.id()));
			})
			.records("stored {orders-0=0}");
	}

	@Test
	@Covers("assignmentCommitOption")
	void latestPositionIsCommittedOnAssignmentByDefault() {
		new Twins().with("spring.kafka.consumer.auto-offset-reset=latest").script((side) -> {
			side.awaitCommitted(3);
			side.send("d");
			side.awaitCommitted(4);
		}).records("commit 3; call d; commit 4");
	}

	@Test
	@Covers("assignmentCommitOption")
	void latestPositionIsNotCommittedIfNeverAskedFor() {
		new Twins().with("spring.kafka.consumer.auto-offset-reset=latest").properties((side, properties) -> {
			properties.setAssignmentCommitOption(AssignmentCommitOption.NEVER);
			properties.setConsumerRebalanceListener(new ConsumerAwareRebalanceListener() {

				@Override
				public void onPartitionsAssigned(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
					side.note("assigned at " + consumer.position(side.partition(0)));
				}

			});
		}).script((side) -> {
			side.await("assigned");
			side.send("d");
			side.awaitCommitted(4);
		}).records("assigned at 3; call d; commit 4");
	}

	@Test
	@Covers("fixTxOffsets")
	void commitPassesTheMarkerOfTheInputsTransaction() {
		new Twins().with("spring.kafka.consumer.isolation-level=read_committed")
			.properties((side, properties) -> properties.setFixTxOffsets(true))
			.input()
			.before((side) -> {
				Map<String, Object> config = side.broker.clientProperties();
				config.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, side.name("writer"));
				try (Producer<byte[], byte[]> producer = new KafkaProducer<>(config, new ByteArraySerializer(),
						new ByteArraySerializer())) {
					producer.initTransactions();
					producer.beginTransaction();
					producer.send(side.record("orders", "a"));
					producer.commitTransaction();
				}
			})
			.script((side) -> side.awaitCommitted(2))
			.ignoring("commit")
			.showing("committed")
			.records("call a; committed 2")
			.batches("call a; committed 2");
	}

	@Test
	void listenerMayCommitThroughItsConsumer() {
		new Twins().listeners(Listeners.ConsumerAwareRecords.class, Listeners.ConsumerAwareBatches.class)
			.onCall((side, call) -> {
				if (call.has("b")) {
					call.consumer().commitSync(Map.of(side.partition(0), new OffsetAndMetadata(1)));
					side.note("stored "
							+ call.consumer().committed(Set.of(side.partition(0))).get(side.partition(0)).offset());
				}
			})
			.records("call a; call b; commit 1; stored 1; commit 2; call c; commit 3");
	}

}
