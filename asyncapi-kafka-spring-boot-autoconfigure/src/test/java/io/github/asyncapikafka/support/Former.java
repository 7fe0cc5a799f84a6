package io.github.asyncapikafka.support;

import org.springframework.kafka.annotation.KafkaListener;

/**
 * The billing listener in a group of another name.
 */
public record Former(Calls calls) {

	@KafkaListener(topics = "${p}.orders", groupId = "${p}.former")
	public void bill(String order) {
		this.calls.handle("former", order);
	}

}
