package com.example.orders;

import java.util.Set;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.stereotype.Component;

@Component
class Stock {

	private static final Log logger = LogFactory.getLog(Stock.class);

	private static final Set<String> PRODUCTS = Set.of("kettle", "lamp", "teapot");

	@KafkaListener(topics = "shop.orders", groupId = "stock")
	void reserve(Order order) {
		if (!PRODUCTS.contains(order.sku())) {
			throw new UnknownProductException(order.sku());
		}
		logger.info("Reserved a " + order.sku() + " for " + order.id());
	}

}
