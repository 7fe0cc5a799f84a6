package com.example.orders;

import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.net.ConnectException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/**
 * Stands in for a payment provider. The card {@code slow} times out once for each order,
 * the card {@code expired} is declined, and the provider can be taken down.
 */
@RestController
class Payments {

	private final Set<String> timedOut = ConcurrentHashMap.newKeySet();

	private final Map<String, BigDecimal> charges = new ConcurrentHashMap<>();

	private volatile boolean down;

	@PutMapping("/payments")
	void put(@RequestParam boolean down) {
		this.down = down;
	}

	/**
	 * Charge an order once, however often it is delivered.
	 */
	void charge(String orderId, String card, BigDecimal euros) {
		if (this.down) {
			throw new UncheckedIOException(new ConnectException("Connection refused"));
		}
		if ("slow".equals(card) && this.timedOut.add(orderId)) {
			throw new IllegalStateException("The payment provider timed out");
		}
		if ("expired".equals(card)) {
			throw new CardDeclinedException("The card has expired");
		}
		this.charges.putIfAbsent(orderId, euros);
	}

}
