package com.example.orders;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;

import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Times the page on a million dead letters, and writes the times to
 * {@code target/page-at-scale.txt}. Its name keeps it out of {@code mvn verify}.
 */
class PageAtScale extends PageFixture {

	private static final String DLQ = "billing.__.shop.orders.dlq";

	private static final int LETTERS = 1_000_000;

	private final List<String> times = new ArrayList<>();

	@Test
	void millionLetters() throws IOException {
		fill(samples());
		try (ConfigurableApplicationContext application = start(List.of())) {
			String billing = page(application) + "?operation=billOrder";
			long started = System.nanoTime();
			this.browser.open(billing);
			this.browser.awaitText("Main topic");
			note("From startup: the chain", started);
			this.browser.awaitText("Still reading the DLQ");
			note("From startup: the scan's progress", started);
			this.browser.awaitCount(".letters tbody tr", 50);
			note("From startup: the first letters", started);
			this.browser.screenshot("scan");
			this.browser.awaitText("1,000,000 pending letters, 3 causes");
			note("From startup: all counted", started);

			time("Overview", () -> this.browser.open(page(application)), "1,000,000 pending");
			time("Causes and 50 letters", () -> this.browser.open(billing), "3 causes", "order-49");
			this.browser.screenshot("million");
			time("Next page", () -> this.browser.click("[data-key=Next]"), "3 causes", "order-99");
			time("Search by key", () -> this.browser.open(billing + "&key=order-987654"), "1 cause", "0:987654");
			time("One letter", () -> this.browser.click(".letters tbody a"), "Stack trace");
			this.browser.open(billing);
			this.browser.awaitText("3 causes");
			time("Dry run of all", () -> this.browser.click("[aria-label='Discard all pending']"),
					"Discard 1,000,000 letters");
			this.browser.type("dialog [name=reason]", "A test");
			time("Discard of all", () -> this.browser.click(CONFIRM), "There are no pending letters.");
			time("Search in all values", () -> this.browser.open(billing + "&state=discarded&contains=order-987654"),
					"1 discarded letter");
			assertThat(this.browser.texts(".problem")).isEmpty();
		}
		finally {
			Files.write(Path.of("target", "page-at-scale.txt"), this.times);
		}
	}

	/** Have the example write one real dead letter for each of three causes. */
	private List<ConsumerRecord<byte[], byte[]>> samples() {
		try (ConfigurableApplicationContext application = start(List.of())) {
			this.shop.order("order-0", "lamp", "SEK", "visa");
			this.shop.order("order-1", "lamp", "EUR", "expired");
			this.broker.send("shop.orders", bytes("order-2"), bytes("<order/>"));
			awaitPending(application, 3);
		}
		return this.broker.records(DLQ);
	}

	private void fill(List<ConsumerRecord<byte[], byte[]>> samples) {
		Map<String, Object> properties = new HashMap<>(this.broker.clientProperties());
		properties.putAll(Map.of("compression.type", "lz4", "batch.size", 256 * 1024, "linger.ms", 50));
		try (var producer = new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer())) {
			for (int i = samples.size(); i < LETTERS; i++) {
				String id = "order-" + i;
				producer.send(new ProducerRecord<>(DLQ, 0, bytes(id),
						bytes("{\"id\":\"" + id + "\",\"sku\":\"lamp\",\"amount\":40.00,\"currency\":\"SEK\"}"),
						samples.get(i % samples.size()).headers()));
			}
		}
	}

	private void time(String step, Runnable action, String... shown) {
		long started = System.nanoTime();
		action.run();
		this.browser.awaitText(shown);
		note(step, started);
	}

	private void note(String step, long started) {
		this.times.add("%-36s %6d ms".formatted(step, Duration.ofNanos(System.nanoTime() - started).toMillis()));
	}

}
