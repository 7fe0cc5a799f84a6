package io.github.asyncapikafka.internal.settle;

import java.util.List;
import java.util.stream.Stream;

import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.Scripted;
import org.apache.kafka.clients.consumer.ConsumerRecord;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;

/**
 * The ways in which a listener gets its records. Each runs a script on them, and notes
 * the values of a call that succeeds as "done".
 */
enum ListenerMode {

	RECORDS, BATCHES, KEY_ORDER, PARALLEL, TRANSACTIONS, BATCHES_IN_KEY_ORDER,

	/** Parallel calls in key order, which share transactions. */
	SHARED_TRANSACTIONS;

	ConfigurableApplicationContext start(Scenario app, Scripted.Script script, Class<?>... sources) {
		switch (this) {
			case KEY_ORDER, BATCHES_IN_KEY_ORDER -> app.with("asyncapi.kafka.defaults.ordering=key");
			case PARALLEL -> app.with("asyncapi.kafka.defaults.parallelism=4");
			case TRANSACTIONS -> app.with("spring.kafka.producer.transaction-id-prefix=" + app.name("tx-"));
			case SHARED_TRANSACTIONS -> app.with("spring.kafka.producer.transaction-id-prefix=" + app.name("tx-"),
					"asyncapi.kafka.defaults.transaction.commit-interval=100ms", "asyncapi.kafka.defaults.ordering=key",
					"asyncapi.kafka.defaults.parallelism=4");
			default -> {
			}
		}
		Class<?> listener = (this == BATCHES || this == BATCHES_IN_KEY_ORDER) ? OfBatches.class : OfRecords.class;
		return app.script(script)
			.start(Stream.concat(Stream.of(listener), Stream.of(sources)).toArray(Class<?>[]::new));
	}

	record OfRecords(Calls calls, Scripted.Script script) {

		@KafkaListener(id = "billing", topics = "${p}.orders", groupId = "${p}.billing")
		void bill(ConsumerRecord<String, String> record) throws Exception {
			this.script.run(record);
			this.calls.note("done", record.value());
		}

	}

	record OfBatches(Calls calls, Scripted.Script script) {

		@KafkaListener(id = "billing", topics = "${p}.orders", groupId = "${p}.billing", batch = "true")
		void bill(List<ConsumerRecord<String, String>> records) throws Exception {
			for (ConsumerRecord<String, String> record : records) {
				this.script.run(record);
			}
			records.forEach((record) -> this.calls.note("done", record.value()));
		}

	}

}
