package io.github.asyncapikafka.internal.index;

import java.util.List;
import java.util.Map;
import java.util.Objects;

import org.apache.kafka.common.Uuid;

/**
 * What has been read of a DLQ at one moment. It never changes.
 *
 * @param topicId the DLQ's topic id
 * @param partitions the letters of each partition
 * @param read the offsets that have been read
 * @param signatures the signatures, by the number that the rows have for them
 * @param full whether there is no room for more letters
 */
public record Index(Uuid topicId, Map<Integer, Rows> partitions, Stretches read, List<Signature> signatures,
		boolean full) {

	static Index empty(Uuid topicId) {
		return new Index(topicId, Map.of(), new Stretches(), List.of(), false);
	}

	public Rows rows(int partition) {
		return Objects.requireNonNullElseGet(this.partitions.get(partition), Rows::new);
	}

}
