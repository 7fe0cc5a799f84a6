package io.github.asyncapikafka.conformance;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

import org.springframework.kafka.annotation.KafkaListener;

/**
 * The listener "billing" of the topic "orders". Its group is its id.
 */
@KafkaListener(id = "${side}.billing", topics = "${side}.orders")
@Retention(RetentionPolicy.RUNTIME)
@Target({ ElementType.METHOD, ElementType.TYPE })
@interface OrdersListener {

}
