package io.github.asyncapikafka.internal.inspection;

import java.util.Map;

import org.apache.kafka.common.Uuid;

/**
 * What a topic holds at one moment.
 *
 * @param topicId tells it from an earlier topic of the same name
 * @param starts the first offset of each partition where that is not 0
 * @param ends the offset after the last of each that has ever held a record
 * @param observedAt the {@link System#nanoTime()} before the cluster was asked
 */
public record TopicOffsets(Uuid topicId, Map<Integer, Long> starts, Map<Integer, Long> ends, long observedAt) {

	public long start(int partition) {
		return this.starts.getOrDefault(partition, 0L);
	}

	public long end(int partition) {
		return this.ends.getOrDefault(partition, 0L);
	}

	/**
	 * Return whether offsets that were noted earlier are this topic's. Older brokers give
	 * no ids, and then only an offset beyond the end shows that it was created again.
	 * @param id the topic's id then
	 * @param partition the partition
	 * @param end the offset after the last that was noted
	 * @return whether they still mean the same records
	 */
	public boolean continues(Uuid id, int partition, long end) {
		return (id.equals(Uuid.ZERO_UUID) || this.topicId.equals(Uuid.ZERO_UUID)) ? end <= end(partition)
				: id.equals(this.topicId);
	}

}
