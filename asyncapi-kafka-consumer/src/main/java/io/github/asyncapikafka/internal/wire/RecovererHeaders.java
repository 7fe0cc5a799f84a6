package io.github.asyncapikafka.internal.wire;

import java.util.LinkedHashMap;
import java.util.Map;

import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.header.internals.RecordHeaders;

import org.springframework.kafka.support.KafkaHeaders;

/**
 * Reads the dead letters of Spring Kafka's {@code DeadLetterPublishingRecoverer}, whose
 * {@code kafka_dlt-*} headers have the encodings of the retry topics and other names.
 */
public final class RecovererHeaders {

	private static final Map<String, String> NAMES = Map.ofEntries(
			Map.entry(KafkaHeaders.DLT_ORIGINAL_TOPIC, KafkaHeaders.ORIGINAL_TOPIC),
			Map.entry(KafkaHeaders.DLT_ORIGINAL_PARTITION, KafkaHeaders.ORIGINAL_PARTITION),
			Map.entry(KafkaHeaders.DLT_ORIGINAL_OFFSET, KafkaHeaders.ORIGINAL_OFFSET),
			Map.entry(KafkaHeaders.DLT_ORIGINAL_TIMESTAMP, KafkaHeaders.ORIGINAL_TIMESTAMP),
			Map.entry(KafkaHeaders.DLT_ORIGINAL_TIMESTAMP_TYPE, KafkaHeaders.ORIGINAL_TIMESTAMP_TYPE),
			Map.entry(KafkaHeaders.DLT_EXCEPTION_FQCN, KafkaHeaders.EXCEPTION_FQCN),
			Map.entry(KafkaHeaders.DLT_EXCEPTION_CAUSE_FQCN, KafkaHeaders.EXCEPTION_CAUSE_FQCN),
			Map.entry(KafkaHeaders.DLT_EXCEPTION_MESSAGE, KafkaHeaders.EXCEPTION_MESSAGE),
			Map.entry(KafkaHeaders.DLT_EXCEPTION_STACKTRACE, KafkaHeaders.EXCEPTION_STACKTRACE),
			Map.entry(KafkaHeaders.DLT_KEY_EXCEPTION_FQCN, KafkaHeaders.EXCEPTION_FQCN),
			Map.entry(KafkaHeaders.DLT_KEY_EXCEPTION_MESSAGE, KafkaHeaders.EXCEPTION_MESSAGE),
			Map.entry(KafkaHeaders.DLT_KEY_EXCEPTION_STACKTRACE, KafkaHeaders.EXCEPTION_STACKTRACE));

	private RecovererHeaders() {
	}

	/**
	 * Return the headers of a record in an error topic, with the names that the starter
	 * writes. A record may have failed before, in this service or another, so the headers
	 * that were added last count.
	 * @param headers the stored headers
	 * @return the same instance, unless the recoverer has written the record
	 */
	public static Headers translate(Headers headers) {
		if (!areTheRecoverers(headers)) {
			return headers;
		}
		Headers translated = new RecordHeaders();
		Map<String, Header> failure = new LinkedHashMap<>();
		for (Header header : headers) {
			String name = NAMES.get(header.key());
			if (name != null) {
				failure.put(name, new RecordHeader(name, header.value()));
			}
			else if (!NAMES.containsValue(header.key())) {
				translated.add(header);
			}
		}
		Header thrown = failure.get(KafkaHeaders.EXCEPTION_FQCN);
		if (thrown != null) {
			// Older versions name a cause only where the exception has one
			failure.putIfAbsent(KafkaHeaders.EXCEPTION_CAUSE_FQCN,
					new RecordHeader(KafkaHeaders.EXCEPTION_CAUSE_FQCN, thrown.value()));
		}
		failure.values().forEach(translated::add);
		return translated;
	}

	private static boolean areTheRecoverers(Headers headers) {
		if (headers.lastHeader(KafkaHeaders.DLT_ORIGINAL_TOPIC) == null
				&& headers.lastHeader(KafkaHeaders.DLT_EXCEPTION_FQCN) == null) {
			return false;
		}
		boolean last = false;
		for (Header header : headers) {
			last = NAMES.containsKey(header.key()) || (last && !NAMES.containsValue(header.key()));
		}
		return last;
	}

}
