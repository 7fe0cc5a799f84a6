package com.example.orders;

import java.math.BigDecimal;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import org.springframework.stereotype.Component;

/**
 * Stands in for a payment provider. The card {@code slow} times out once for each order.
 */
@Component
class Payments {

	private final Set<String> timedOut = ConcurrentHashMap.newKeySet();

	private final Map<String, BigDecimal> charges = new ConcurrentHashMap<>();

	/**
	 * Charge an order once, however often it is delivered.
	 */
	void charge(String orderId, String card, BigDecimal euros) {
		if ("slow".equals(card) && this.timedOut.add(orderId)) {
			throw new IllegalStateException("The payment provider timed out");
		}
		this.charges.putIfAbsent(orderId, euros);
	}

}
