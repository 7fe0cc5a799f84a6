package com.example.orders;

import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.net.ConnectException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.HttpClientErrorException;

/**
 * Stands in for a payment provider. The card {@code slow} times out once for each order,
 * the card {@code expired} is declined, and the provider can be taken down, or be made to
 * allow only a few calls a second.
 */
@RestController
class Payments {

	private final Set<String> timedOut = ConcurrentHashMap.newKeySet();

	private final Map<String, BigDecimal> charges = new ConcurrentHashMap<>();

	private volatile boolean down;

	private int callsPerSecond;

	private long second;

	private int callsInSecond;

	private int refusals;

	@PutMapping("/payments")
	void put(@RequestParam boolean down) {
		this.down = down;
	}

	/**
	 * Set the calls a second, or 0 for no limit, and return how many were refused so far.
	 */
	@PutMapping("/payments/limit")
	synchronized Map<String, Integer> limit(@RequestParam int callsPerSecond) {
		this.callsPerSecond = callsPerSecond;
		return Map.of("refusals", this.refusals);
	}

	private synchronized void throttle() {
		long second = System.currentTimeMillis() / 1000;
		this.callsInSecond = (second == this.second) ? this.callsInSecond + 1 : 1;
		this.second = second;
		if (this.callsPerSecond > 0 && this.callsInSecond > this.callsPerSecond) {
			this.refusals++;
			HttpHeaders headers = new HttpHeaders();
			headers.set(HttpHeaders.RETRY_AFTER, "1");
			// This is what RestClient throws for such an answer
			throw HttpClientErrorException.create(HttpStatus.TOO_MANY_REQUESTS, "Too Many Requests", headers,
					new byte[0], null);
		}
	}

	/**
	 * Charge an order once, however often it is delivered.
	 */
	void charge(String orderId, String card, BigDecimal euros) {
		if (this.down) {
			throw new UncheckedIOException(new ConnectException("Connection refused"));
		}
		throttle();
		if ("slow".equals(card) && this.timedOut.add(orderId)) {
			throw new IllegalStateException("The payment provider timed out");
		}
		if ("expired".equals(card)) {
			throw new CardDeclinedException("The card has expired");
		}
		this.charges.putIfAbsent(orderId, euros);
	}

}
