package io.github.asyncapikafka.internal.container;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;

import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.support.TopicPartitionOffset;

/**
 * The callback of {@link ConsumerSeekAware}.
 *
 * @param groupId the listener's group
 * @param runner runs a partition's seek on its consumer's thread, at once or before the
 * next poll
 */
record Seeks(String groupId, BiConsumer<TopicPartition, java.util.function.Consumer<Consumer<?, ?>>> runner)
		implements
			ConsumerSeekAware.ConsumerSeekCallback {

	/**
	 * Go to the initial offset of a partition that was assigned by hand.
	 */
	static void toStart(TopicPartitionOffset start, Consumer<?, ?> consumer) {
		Seeks seeks = new Seeks("", (partition, seek) -> seek.accept(consumer));
		Long offset = start.getOffset();
		if (start.getPosition() == TopicPartitionOffset.SeekPosition.BEGINNING) {
			seeks.seekToBeginning(start.getTopic(), start.getPartition());
		}
		else if (start.getPosition() != null) {
			// A time after the last record means the end
			seeks.seekToEnd(start.getTopic(), start.getPartition());
			if (start.getPosition() == TopicPartitionOffset.SeekPosition.TIMESTAMP) {
				seeks.seekToTimestamp(start.getTopic(), start.getPartition(), Objects.requireNonNull(offset));
			}
		}
		else if (offset != null && (offset < 0 || start.isRelativeToCurrent())) {
			seeks.seekRelative(start.getTopic(), start.getPartition(), offset, start.isRelativeToCurrent());
		}
		else if (offset != null) {
			seeks.seek(start.getTopic(), start.getPartition(), offset);
		}
	}

	private void run(String topic, int number, BiConsumer<Consumer<?, ?>, TopicPartition> seek) {
		TopicPartition partition = new TopicPartition(topic, number);
		this.runner.accept(partition, (consumer) -> seek.accept(consumer, partition));
	}

	@Override
	public void seek(String topic, int number, long offset) {
		run(topic, number, (consumer, partition) -> consumer.seek(partition, offset));
	}

	@Override
	public void seek(String topic, int number, Function<Long, Long> fromPosition) {
		run(topic, number,
				(consumer, partition) -> consumer.seek(partition, fromPosition.apply(consumer.position(partition))));
	}

	@Override
	public void seekToBeginning(String topic, int number) {
		run(topic, number, (consumer, partition) -> consumer.seekToBeginning(List.of(partition)));
	}

	@Override
	public void seekToBeginning(Collection<TopicPartition> partitions) {
		partitions.forEach((partition) -> seekToBeginning(partition.topic(), partition.partition()));
	}

	@Override
	public void seekToEnd(String topic, int number) {
		run(topic, number, (consumer, partition) -> consumer.seekToEnd(List.of(partition)));
	}

	@Override
	public void seekToEnd(Collection<TopicPartition> partitions) {
		partitions.forEach((partition) -> seekToEnd(partition.topic(), partition.partition()));
	}

	@Override
	public void seekRelative(String topic, int number, long offset, boolean toCurrent) {
		run(topic, number, (consumer, partition) -> {
			List<TopicPartition> one = List.of(partition);
			long base = toCurrent ? consumer.position(partition) : Objects.requireNonNull(
					((offset < 0) ? consumer.endOffsets(one) : consumer.beginningOffsets(one)).get(partition));
			consumer.seek(partition, Math.max(0, base + offset));
		});
	}

	@Override
	public void seekToTimestamp(String topic, int number, long timestamp) {
		run(topic, number,
				(consumer, partition) -> Optional
					.ofNullable(consumer.offsetsForTimes(Map.of(partition, timestamp)).get(partition))
					.ifPresent((found) -> consumer.seek(partition, found.offset())));
	}

	@Override
	public void seekToTimestamp(Collection<TopicPartition> partitions, long timestamp) {
		partitions.forEach((partition) -> seekToTimestamp(partition.topic(), partition.partition(), timestamp));
	}

	@Override
	public String getGroupId() {
		return this.groupId;
	}

}
