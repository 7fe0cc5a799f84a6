package io.github.asyncapikafka.internal.consumer;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;

import io.github.asyncapikafka.internal.settle.Assignment;
import io.github.asyncapikafka.internal.settle.Intake;
import io.github.asyncapikafka.internal.settle.Outage;
import io.github.asyncapikafka.internal.settle.SimulatedConsumer;
import io.github.asyncapikafka.internal.settle.State;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

import org.springframework.kafka.listener.ContainerProperties;

import static org.assertj.core.api.Assertions.assertThat;

class FetcherTests {

	private static final TopicPartition PARTITION = SimulatedConsumer.PARTITION;

	private static final Intake OPEN = new Intake(Set.of(), false, Long.MAX_VALUE);

	private final SimulatedConsumer records = new SimulatedConsumer(new Outage(3, 1000), false);

	private final Assignment assignment = this.records.settlement.assignment();

	private final MockConsumer<ByteBuffer, ByteBuffer> kafka = new MockConsumer<>("earliest");

	private final Fetcher fetcher;

	FetcherTests() {
		ConsumerSetup setup = this.records
			.setup(CommitPolicy.forErrorTopics(new ContainerProperties("orders"), ContainerProperties.AckMode.BATCH));
		PollLimits limits = PollLimits.of(Map.of());
		this.fetcher = new Fetcher(this.kafka, Map.of(), this.records.settlement, new TopicIds(setup, limits), limits,
				setup);
		this.kafka.assign(List.of(PARTITION));
		this.kafka.updateBeginningOffsets(Map.of(PARTITION, 0L));
	}

	@Test
	void pollThatOnlyStaysInTheGroupTakesNoRecord() {
		produce(0, 3);
		this.fetcher.keepAlive();
		assertThat(this.assignment.next(PARTITION)).isNull();
		this.fetcher.fetch(OPEN, 0);
		assertThat(this.assignment.next(PARTITION).offset()).isEqualTo(3);
	}

	@Test
	void closedPartitionGoesOnExactlyWhereItWas() {
		produce(0, 3);
		this.fetcher.fetch(OPEN, 0);
		for (int polls = 0; polls < 2; polls++) {
			this.fetcher.fetch(new Intake(Set.of(PARTITION), false, Long.MAX_VALUE), 0);
		}
		assertThat(this.kafka.paused()).containsExactly(PARTITION);
		produce(3, 5);
		this.fetcher.fetch(OPEN, 0);
		assertThat(this.records.settlement.count(PARTITION.topic(), State.WAITING)).isEqualTo(5);
	}

	@Test
	void partitionThatIsHandedStraightBackIsReadFromItsFirstUnfinishedRecord() {
		produce(0, 3);
		this.fetcher.fetch(OPEN, 0);
		this.records.succeed();
		this.fetcher.keepAlive();
		this.fetcher.revoke(List.of(PARTITION));
		assertThat(this.kafka.position(PARTITION)).isOne();
		assertThat(this.kafka.paused()).isEmpty();
	}

	private void produce(long from, long to) {
		LongStream.range(from, to)
			.forEach((offset) -> this.kafka.addRecord(new ConsumerRecord<>(PARTITION.topic(), 0, offset, null, null)));
	}

}
