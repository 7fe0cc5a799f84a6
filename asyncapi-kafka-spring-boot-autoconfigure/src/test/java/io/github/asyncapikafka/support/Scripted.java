package io.github.asyncapikafka.support;

import java.nio.ByteBuffer;

import org.apache.kafka.clients.consumer.ConsumerRecord;

import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.support.KafkaHeaders;

/**
 * A listener that notes each record and then does what the test says.
 */
public record Scripted(Calls calls, Script script) {

	@KafkaListener(id = "billing", topics = "${p}.orders", groupId = "${p}.billing",
			autoStartup = "${auto-startup:true}")
	public void bill(ConsumerRecord<String, String> record) throws Exception {
		this.calls.note("billing", record.value());
		this.script.run(record);
	}

	public static int attempt(ConsumerRecord<?, ?> record) {
		return ByteBuffer.wrap(record.headers().lastHeader(KafkaHeaders.DELIVERY_ATTEMPT).value()).getInt();
	}

	/**
	 * What the listener does.
	 */
	public interface Script {

		void run(ConsumerRecord<String, String> record) throws Exception;

	}

}
