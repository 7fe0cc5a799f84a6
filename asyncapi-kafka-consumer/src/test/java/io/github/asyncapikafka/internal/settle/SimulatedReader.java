package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

import io.github.asyncapikafka.internal.position.StoredPosition;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads a {@link SimulatedTopic} for the consumers, as Kafka's consumer and the side
 * reader would.
 */
final class SimulatedReader {

	static final int POLL = 6;

	/** Where Kafka's consumer is in each partition. */
	final Map<TopicPartition, Long> positions = new HashMap<>();

	private final SimulatedTopic topic;

	private final Random random;

	/** How many waiting records the consumers have reported as removed. */
	long reported;

	SimulatedReader(SimulatedTopic topic, Random random) {
		this.topic = topic;
		this.random = random;
	}

	void report(Settlement consumer) {
		consumer.retention()
			.takeRemovals()
			.values()
			.forEach((removals) -> this.reported += removals.superseded + removals.lost + removals.salvaged);
	}

	void reread(Retention retention, long now) {
		retention.wanted(Map.of()).forEach((partition, wanted) -> {
			int to = (int) Math.min(this.topic.log(partition).size(), wanted + POLL);
			if (wanted < this.topic.start(partition)) {
				retention.removeBefore(partition, this.topic.start(partition));
			}
			else {
				retention.refill(partition, this.topic.read(partition, (int) (long) wanted, to), wanted, to);
			}
		});
		retention.removed()
			.forEach((delivery) -> retention.salvage(delivery,
					this.random.nextBoolean()
							? this.topic.log(delivery.partition()).get((int) delivery.offset()).toRecord() : null,
					now));
	}

	void fetch(Assignment assignment, TopicPartition partition, Intake intake, long now) {
		long start = this.topic.start(partition);
		if (assignment.withUnknownCommit().contains(partition)) {
			StoredPosition stored = this.topic.position(partition);
			assignment.restore(partition, this.topic.committed.get(partition), stored,
					stored.position().isEmpty() ? null : start, now);
			this.positions.put(partition, (stored.position().isEmpty() ? this.topic.committed(partition)
					: assignment.next(partition).offset()));
		}
		if (this.random.nextInt(4) == 0 && assignment.removeBefore(partition, start, now)) {
			this.positions.put(partition, assignment.next(partition).offset());
		}
		int from = (int) Math.max(start, this.positions.getOrDefault(partition, 0L));
		int to = Math.min(this.topic.log(partition).size(), from + 1 + this.random.nextInt(POLL));
		if (from < to && !intake.closed().contains(partition) && !assignment.paused().contains(partition)) {
			assignment.register(partition, this.topic.read(partition, from, to), new OffsetAndMetadata(to), now,
					new ArrayList<>());
			this.positions.put(partition, assignment.next(partition).offset());
		}
	}

}
