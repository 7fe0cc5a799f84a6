package com.example.orders;

import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;

import io.github.asyncapikafka.testing.TestBroker;
import tools.jackson.databind.json.JsonMapper;

import static org.awaitility.Awaitility.await;

/**
 * The other side of the service: it places orders and reads invoices.
 */
record Shop(TestBroker broker) {

	void order(String id, String sku, String currency, String card) {
		this.broker.send("shop.orders", id.getBytes(StandardCharsets.UTF_8),
				JsonMapper.shared().writeValueAsBytes(new Order(id, sku, new BigDecimal("40.00"), currency, card)));
	}

	/** Place an order as an old till writes it. The amount is JSON text. */
	void orderFromTill(String id, String amount, String card, Charset charset) {
		String json = "{\"id\":\"%s\",\"sku\":\"lamp\",\"amount\":%s,\"currency\":\"EUR\",\"card\":\"%s\"}";
		this.broker.send("shop.orders", id.getBytes(StandardCharsets.UTF_8),
				json.formatted(id, amount, card).getBytes(charset));
	}

	List<String> invoicedOrders() {
		return this.broker.records("billing.invoices")
			.stream()
			.map((record) -> JsonMapper.shared().readValue(record.value(), Invoice.class).orderId())
			.toList();
	}

	void awaitInvoice(String orderId) {
		await().atMost(Duration.ofSeconds(60)).until(() -> invoicedOrders().contains(orderId));
	}

}
