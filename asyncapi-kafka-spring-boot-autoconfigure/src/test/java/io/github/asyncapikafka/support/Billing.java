package io.github.asyncapikafka.support;

import org.springframework.kafka.annotation.KafkaListener;

/**
 * The plain listener of {@link Scenario#billing}.
 */
public record Billing(Calls calls) {

	@KafkaListener(id = "billing", topics = "${p}.orders", groupId = "${p}.billing",
			autoStartup = "${auto-startup:true}")
	public void bill(String order) {
		this.calls.handle("billing", order);
	}

}
