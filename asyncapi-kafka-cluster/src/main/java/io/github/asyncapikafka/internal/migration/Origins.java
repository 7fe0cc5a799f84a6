package io.github.asyncapikafka.internal.migration;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.support.KafkaHeaders;

/**
 * Reads from the newest records of some topics whose failures the starter has sent there.
 * It joins no group and commits nothing.
 */
final class Origins {

	/** A transaction's marker may follow the last record. */
	private static final int LAST_OFFSETS = 2;

	private static final Duration POLL = Duration.ofMillis(200);

	private Origins() {
	}

	/**
	 * Return the origin of each topic whose newest records are the starter's.
	 * @param topics what each topic holds
	 * @param connection the settings of the cluster's admin client
	 */
	static Map<String, Origin> read(Map<String, TopicOffsets> topics, Map<String, Object> connection) {
		Map<TopicPartition, TopicOffsets> unread = new HashMap<>();
		topics.forEach((topic, offsets) -> offsets.ends()
			.keySet()
			.stream()
			.filter((partition) -> offsets.lag(partition, 0) > 0)
			.findFirst()
			.ifPresent((partition) -> unread.put(new TopicPartition(topic, partition), offsets)));
		Map<String, Origin> origins = new HashMap<>();
		if (unread.isEmpty()) {
			return origins;
		}
		try (Consumer<?, ?> consumer = open(connection)) {
			consumer.assign(unread.keySet());
			unread.forEach((each, offsets) -> consumer.seek(each,
					Math.max(offsets.start(each.partition()), offsets.end(each.partition()) - LAST_OFFSETS)));
			for (Deadline deadline = Deadline.in(AdminQueries.TIMEOUT); !unread.isEmpty() && !deadline.hasPassed();) {
				Set<String> denied = poll(consumer, origins);
				unread.entrySet()
					.removeIf((each) -> denied.contains(each.getKey().topic()) || consumer.position(each.getKey(),
							POLL) >= each.getValue().end(each.getKey().partition()));
				consumer.assign(new HashSet<>(unread.keySet()));
			}
		}
		return origins;
	}

	private static Consumer<?, ?> open(Map<String, Object> connection) {
		Map<String, Object> settings = new HashMap<>(connection);
		settings.keySet()
			.removeIf((name) -> ConsumerConfig.configNames().contains(name)
					&& !AdminClientConfig.configNames().contains(name));
		settings.remove(ConsumerConfig.CLIENT_ID_CONFIG);
		settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
		return new KafkaConsumer<>(settings, new ByteBufferDeserializer(), new ByteBufferDeserializer());
	}

	/** Note the origins of the next records, and return the topics that are denied. */
	private static Set<String> poll(Consumer<?, ?> consumer, Map<String, Origin> origins) {
		try {
			for (ConsumerRecord<?, ?> record : consumer.poll(POLL)) {
				// Spring Kafka's retry topics have the same headers, and its wrapper
				if (!text(record, KafkaHeaders.EXCEPTION_STACKTRACE)
					.startsWith(ListenerExecutionFailedException.class.getName())) {
					origins.put(record.topic(), new Origin(text(record, KafkaHeaders.ORIGINAL_CONSUMER_GROUP),
							text(record, KafkaHeaders.ORIGINAL_TOPIC)));
				}
			}
			return Set.of();
		}
		catch (TopicAuthorizationException ex) {
			return ex.unauthorizedTopics();
		}
	}

	private static String text(ConsumerRecord<?, ?> record, String name) {
		Header header = record.headers().lastHeader(name);
		return (header != null && header.value() != null) ? new String(header.value(), StandardCharsets.UTF_8) : "";
	}

	/**
	 * Where a record has failed.
	 *
	 * @param group its group
	 * @param topic its main topic
	 */
	record Origin(String group, String topic) {
	}

}
