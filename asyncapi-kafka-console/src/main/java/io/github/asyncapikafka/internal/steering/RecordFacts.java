package io.github.asyncapikafka.internal.steering;

import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.Objects;

import io.github.asyncapikafka.internal.forward.OperationAttempt;
import io.github.asyncapikafka.internal.index.RecordSearch;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.internal.wire.RecordPlace;
import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.topology.Chain;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.support.KafkaHeaders;

/**
 * What is remembered of one record of a main topic or a retry topic.
 *
 * @param place where it is
 * @param origin where it was in the main topic, or its own place if it does not say
 * @param time its timestamp in the main topic
 * @param keyHash the hash of its key
 * @param bytes about its size
 * @param isCopy whether it is in a retry topic
 * @param isTrace whether it only shows the failure of a record that waits in the main
 * topic
 * @param writtenAt its own timestamp
 * @param attempt the attempt that it is
 * @param due when that is due, or 0
 * @param exception the class of its failure's root cause
 * @param listenerException the class of what the listener threw
 */
record RecordFacts(RecordPlace place, RecordPlace origin, long time, int keyHash, int bytes, boolean isCopy,
		boolean isTrace, long writtenAt, int attempt, long due, @Nullable String exception,
		@Nullable String listenerException) {

	/** About what one takes of the heap, with its place in the index. */
	static final int BYTES_EACH = 300;

	/**
	 * Note a record of a main topic, where failure headers describe some other failure.
	 */
	static RecordFacts ofMain(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		RecordPlace place = RecordPlace.of(record);
		return new RecordFacts(place, place, record.timestamp(), RecordSearch.keyHash(record.key()), size(record),
				false, false, record.timestamp(), 1, 0, null, null);
	}

	/**
	 * Note a record of a retry topic.
	 * @param mainTopic its operation's topic
	 * @param chain its operation's chain
	 * @param retry which of the chain's retry topics it is in, from 0
	 */
	static RecordFacts ofCopy(ConsumerRecord<ByteBuffer, ByteBuffer> record, String mainTopic, Chain chain, int retry) {
		Headers headers = record.headers();
		RecordPlace place = RecordPlace.of(record);
		Long partition = first(headers, KafkaHeaders.ORIGINAL_PARTITION);
		Long offset = first(headers, KafkaHeaders.ORIGINAL_OFFSET);

		return new RecordFacts(place,
				(partition != null && offset != null) ? new RecordPlace(mainTopic, partition.intValue(), offset)
						: place,
				Objects.requireNonNullElse(first(headers, KafkaHeaders.ORIGINAL_TIMESTAMP), record.timestamp()),
				RecordSearch.keyHash(record.key()), size(record), true,
				headers.lastHeader(FailureHeaders.TRACE) != null, record.timestamp(),
				OperationAttempt.number(record, chain, retry),
				OperationAttempt.dueTime(record, chain.retries().get(retry).delay().toMillis()),
				shared(HeaderValues.text(headers, KafkaHeaders.EXCEPTION_CAUSE_FQCN)),
				shared(FailureHeaders.readListenerException(headers)));
	}

	/**
	 * Spring Kafka's own retry topics append these on each attempt, so the first counts.
	 */
	private static @Nullable Long first(Headers headers, String name) {
		Iterator<Header> found = headers.headers(name).iterator();
		return found.hasNext() ? HeaderValues.number(found.next()) : null;
	}

	private static int size(ConsumerRecord<?, ?> record) {
		return Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
	}

	private static @Nullable String shared(@Nullable String name) {
		return (name != null) ? name.intern() : null;
	}

}
