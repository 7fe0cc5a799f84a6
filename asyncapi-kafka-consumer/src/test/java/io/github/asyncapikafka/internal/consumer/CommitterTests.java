package io.github.asyncapikafka.internal.consumer;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.internal.consumer.CommitPolicy.Load;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.Outage;
import io.github.asyncapikafka.internal.settle.SimulatedConsumer;
import io.github.asyncapikafka.internal.settle.SimulatedTicker;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.mockito.Mockito;

import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.transaction.KafkaAwareTransactionManager;

import static org.assertj.core.api.Assertions.assertThat;

class CommitterTests {

	private final SimulatedConsumer records = new SimulatedConsumer(new Outage(3, 1000), false);

	private final SimulatedTicker ticker = this.records.ticker;

	private final List<Long> commits = new ArrayList<>();

	private final MockConsumer<Object, Object> kafka = new MockConsumer<>("earliest") {

		@Override
		public synchronized void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets, Duration timeout) {
			if (CommitterTests.this.timesOut) {
				throw new TimeoutException();
			}
			super.commitSync(offsets, timeout);
		}

	};

	private final ContainerProperties properties = new ContainerProperties("orders");

	private boolean timesOut;

	@ParameterizedTest
	@EnumSource(AckMode.class)
	void wallClockThatStepsBackDelaysNoCommit(AckMode mode) {
		Committer committer = committer(mode);
		finish(committer, Load.CAUGHT_UP);
		this.ticker.wallOffset -= 3_600_000;
		this.ticker.now += this.properties.getAckTime();
		finish(committer, Load.CAUGHT_UP);
		assertThat(this.commits).containsExactly(1L, 2L);
	}

	@Test
	void eachPollOfABacklogHasItsCommit() {
		Committer committer = committer(AckMode.BATCH);
		for (int poll = 0; poll < 3; poll++) {
			committer.fetched(this.ticker.now);
			finish(committer, Load.MID_POLL);
			finish(committer, Load.BACKLOG);
		}
		assertThat(this.commits).containsExactly(2L, 4L, 6L);
	}

	@Test
	void slowPollIsCommittedEverySecond() {
		Committer committer = committer(AckMode.BATCH);
		committer.fetched(this.ticker.now);
		for (int call = 0; call < 6; call++) {
			this.ticker.now += 400;
			finish(committer, Load.MID_POLL);
		}
		assertThat(this.commits).containsExactly(3L, 6L);
	}

	@Test
	void countIsCommittedWhenItIsReachedOrNothingMoreComes() {
		this.properties.setAckCount(3);
		Committer committer = committer(AckMode.COUNT);
		for (int call = 0; call < 4; call++) {
			finish(committer, Load.MID_POLL);
		}
		committer.commitIfDue(Load.IDLE, this.ticker.now);
		assertThat(this.commits).containsExactly(3L, 4L);
	}

	@Test
	void commitThatMayArriveLateIsFollowedByTheTransactionsOffsets() {
		this.properties.setKafkaAwareTransactionManager(Mockito.mock(KafkaAwareTransactionManager.class));
		Committer committer = committer(AckMode.BATCH);
		this.timesOut = true;
		finish(committer, Load.CAUGHT_UP);
		this.timesOut = false;
		List<Delivery> call = this.records.fetch(1);
		this.records.succeed();
		committer.checkpoints.storedWith(call, Map.of(SimulatedConsumer.PARTITION,
				committer.checkpoints.storeIncluding(call, this.ticker.now).get(SimulatedConsumer.PARTITION).join()));
		committer.commitLast();
		assertThat(this.commits).containsExactly(2L);
	}

	private void finish(Committer committer, Load load) {
		this.records.fetch(1);
		this.records.succeed();
		committer.commitIfDue(load, this.ticker.now);
	}

	private Committer committer(AckMode mode) {
		ConsumerSetup setup = this.records.setup(CommitPolicy.forErrorTopics(this.properties, mode));
		PollLimits limits = PollLimits.of(Map.of());
		return new Committer(this.kafka, this.records.settlement, new TopicIds(setup, limits), setup, limits,
				(offsets) -> this.commits.add(offsets.get(SimulatedConsumer.PARTITION).offset()));
	}

}
