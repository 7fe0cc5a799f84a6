package io.github.asyncapikafka.conformance;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

import org.springframework.kafka.support.Acknowledgment;

import static io.github.asyncapikafka.support.Scenario.text;

/**
 * What one call of a record listener or a batch listener was given.
 *
 * @param records its records
 * @param ack its acknowledgment, if the listener takes one
 * @param consumer its consumer, if the listener takes one
 */
record Call(List<ConsumerRecord<String, String>> records, Acknowledgment ack, Consumer<?, ?> consumer) {

	Call(List<ConsumerRecord<String, String>> records) {
		this(records, null, null);
	}

	boolean has(String value) {
		return this.records.stream().anyMatch((record) -> value.equals(record.value()));
	}

	String header(String name) {
		return header(this.records.get(0), name);
	}

	String values() {
		return values(this.records);
	}

	static String header(ConsumerRecord<?, ?> record, String name) {
		return (record.headers().lastHeader(name) != null) ? text(record.headers().lastHeader(name).value()) : null;
	}

	static String values(Iterable<? extends ConsumerRecord<?, ?>> records) {
		return StreamSupport.stream(records.spliterator(), false)
			.map((record) -> String.valueOf(record.value()))
			.collect(Collectors.joining(" "));
	}

}
