package io.github.asyncapikafka.retry;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/**
 * Turns wire records into the ones that the application expects.
 */
final class DecodingConsumer extends DelegatingConsumer<Object, Object> {

	private final Map<String, Hop> hops;

	private final RecordDecoder decoder;

	DecodingConsumer(Consumer<ByteBuffer, ByteBuffer> delegate, Map<String, Hop> hops, RecordDecoder decoder) {
		super(delegate);
		this.hops = hops;
		this.decoder = decoder;
	}

	@Override
	public ConsumerRecords<Object, Object> poll(Duration timeout) {
		ConsumerRecords<ByteBuffer, ByteBuffer> polled = this.delegate.poll(timeout);
		if (polled.isEmpty()) {
			return new ConsumerRecords<>(Map.of(), polled.nextOffsets());
		}
		Map<TopicPartition, List<ConsumerRecord<Object, Object>>> decoded = new LinkedHashMap<>();
		for (TopicPartition partition : polled.partitions()) {
			String mainTopic = Objects.requireNonNull(this.hops.get(partition.topic())).operation().topic();
			List<ConsumerRecord<ByteBuffer, ByteBuffer>> wire = polled.records(partition);
			List<ConsumerRecord<Object, Object>> records = new ArrayList<>(wire.size());
			for (ConsumerRecord<ByteBuffer, ByteBuffer> record : wire) {
				records.add(this.decoder.decode(record, mainTopic));
			}
			decoded.put(partition, records);
		}
		return this.decoder.intercept(new ConsumerRecords<>(decoded, polled.nextOffsets()));
	}

	@Override
	public void close(CloseOptions options) {
		try (this.decoder) {
			this.delegate.close(options);
		}
	}

}
