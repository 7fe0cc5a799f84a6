package io.github.asyncapikafka.internal.steering;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

import io.github.asyncapikafka.internal.settle.Directive;
import io.github.asyncapikafka.internal.wire.RecordPlace;
import org.apache.kafka.common.TopicPartition;

import org.springframework.util.Assert;

/**
 * Writes a set of records as text, for the journal and for the token of a dry run. For
 * each partition it has the topic, the partition, the topic's id and the count, then each
 * offset as its distance from the one before, and then each stage. That is deflated, and
 * in base64.
 */
final class TargetsCodec {

	/** The most records of one action, which then fits into one record of the journal. */
	static final int MOST_RECORDS = 200_000;

	private TargetsCodec() {
	}

	/**
	 * Group records by their partition.
	 * @param stages the stage of each record, by its place
	 * @param topicIds gives a topic's id, or nothing if it has none
	 */
	static Map<TopicPartition, Directive.Targets> group(Map<RecordPlace, Integer> stages,
			UnaryOperator<String> topicIds) {
		Map<TopicPartition, SortedMap<Long, Integer>> sorted = new HashMap<>();
		stages.forEach((place, stage) -> sorted
			.computeIfAbsent(new TopicPartition(place.topic(), place.partition()), (key) -> new TreeMap<>())
			.put(place.offset(), stage));
		Map<TopicPartition, Directive.Targets> targets = new HashMap<>();
		sorted.forEach((partition, own) -> targets.put(partition,
				new Directive.Targets(topicIds.apply(partition.topic()),
						own.keySet().stream().mapToLong(Long::longValue).toArray(),
						own.values().stream().mapToInt(Integer::intValue).toArray())));
		return targets;
	}

	static String write(Map<TopicPartition, Directive.Targets> targets) {
		ByteArrayOutputStream bytes = new ByteArrayOutputStream();
		try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes)))) {
			out.writeInt(targets.size());
			for (Map.Entry<TopicPartition, Directive.Targets> each : targets.entrySet()) {
				out.writeUTF(each.getKey().topic());
				out.writeInt(each.getKey().partition());
				out.writeUTF(each.getValue().topicId());
				out.writeInt(each.getValue().offsets().length);
				long previous = 0;
				for (long offset : each.getValue().offsets()) {
					out.writeLong(offset - previous);
					previous = offset;
				}
				for (int stage : each.getValue().stages()) {
					out.writeInt(stage);
				}
			}
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
		return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.toByteArray());
	}

	/**
	 * Read a set of records.
	 * @throws IllegalArgumentException if the text is none
	 */
	static Map<TopicPartition, Directive.Targets> read(String text) {
		Map<TopicPartition, Directive.Targets> targets = new HashMap<>();
		try (DataInputStream in = new DataInputStream(new BufferedInputStream(
				new InflaterInputStream(new ByteArrayInputStream(Base64.getUrlDecoder().decode(text)))))) {
			int room = MOST_RECORDS;
			for (int partitions = in.readInt(); partitions > 0; partitions--) {
				TopicPartition partition = new TopicPartition(in.readUTF(), in.readInt());
				String topicId = in.readUTF();
				int count = in.readInt();
				Assert.isTrue(count > 0 && count <= room, "It has too many records");
				room -= count;
				long[] offsets = new long[count];
				int[] stages = new int[count];
				for (int i = 0; i < count; i++) {
					offsets[i] = in.readLong() + ((i > 0) ? offsets[i - 1] : 0);
				}
				for (int i = 0; i < count; i++) {
					stages[i] = in.readInt();
				}
				targets.put(partition, new Directive.Targets(topicId, offsets, stages));
			}
			// Only the stream's end has the checksum
			Assert.isTrue(in.read() < 0, "It goes on after its last record");
			return targets;
		}
		catch (IOException ex) {
			throw new IllegalArgumentException(ex);
		}
	}

}
