package com.example.orders;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/**
 * The currencies that can be billed. An order in any other fails until its rate is put.
 */
@RestController
class ExchangeRates {

	private final Map<String, BigDecimal> rates = new ConcurrentHashMap<>(Map.of("EUR", BigDecimal.ONE));

	@PutMapping("/rates/{currency}")
	void put(@PathVariable String currency, @RequestParam BigDecimal euros) {
		this.rates.put(currency, euros);
	}

	BigDecimal toEuros(BigDecimal amount, String currency) {
		BigDecimal rate = this.rates.get(currency);
		if (rate == null) {
			throw new IllegalStateException("No exchange rate for " + currency);
		}
		return amount.multiply(rate).setScale(2, RoundingMode.HALF_EVEN);
	}

}
