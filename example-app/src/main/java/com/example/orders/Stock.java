package com.example.orders;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import io.github.asyncapikafka.retry.RetryAfterException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/**
 * Reserves products. An order for one that is sold out is tried again after the next
 * delivery.
 */
@RestController
class Stock {

	private static final Log logger = LogFactory.getLog(Stock.class);

	private static final Set<String> PRODUCTS = Set.of("kettle", "lamp", "teapot", "vase");

	private static final Duration NEXT_DELIVERY = Duration.ofHours(1);

	private final Set<String> soldOut = ConcurrentHashMap.newKeySet();

	@PutMapping("/stock/{sku}")
	void put(@PathVariable String sku, @RequestParam boolean soldOut) {
		if (soldOut) {
			this.soldOut.add(sku);
		}
		else {
			this.soldOut.remove(sku);
		}
	}

	@KafkaListener(topics = "shop.orders", groupId = "stock")
	void reserve(Order order) {
		if (!PRODUCTS.contains(order.sku())) {
			throw new UnknownProductException(order.sku());
		}
		if (this.soldOut.contains(order.sku())) {
			throw new RetryAfterException(NEXT_DELIVERY, new IllegalStateException("Sold out: " + order.sku()));
		}
		logger.info("Reserved a " + order.sku() + " for " + order.id());
	}

}
