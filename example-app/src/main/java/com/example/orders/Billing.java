package com.example.orders;

import java.math.BigDecimal;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.stereotype.Component;

@Component
class Billing {

	private static final Log logger = LogFactory.getLog(Billing.class);

	private final ExchangeRates rates;

	private final Payments payments;

	private final KafkaTemplate<String, Invoice> invoices;

	Billing(ExchangeRates rates, Payments payments, KafkaTemplate<String, Invoice> invoices) {
		this.rates = rates;
		this.payments = payments;
		this.invoices = invoices;
	}

	@KafkaListener(topics = "shop.orders", groupId = "billing")
	void bill(Order order) {
		BigDecimal euros = this.rates.toEuros(order.amount(), order.currency());
		this.payments.charge(order.id(), order.card(), euros);
		// Waiting makes a failed send a failure of the order, which is then retried
		this.invoices.send("billing.invoices", order.id(), new Invoice(order.id(), euros)).join();
		logger.info("Billed " + order.id() + ": " + euros + " EUR");
	}

}
