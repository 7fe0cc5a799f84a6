package com.example.orders;

import java.nio.charset.StandardCharsets;
import java.util.Random;

/**
 * A bad minute in the shop, for the demo. It opens in Sweden and Norway before billing
 * has their rates, vases sell out, old tills write a decimal comma or UTF-16, and the
 * usual few cards and products fail. Good orders go on afterwards, so that a pause or a
 * throttle has something to hold back.
 */
final class Incident {

	private static final int SECONDS = 55;

	private final Random random = new Random(1);

	private final Shop shop;

	private int order;

	private int second;

	Incident(Shop shop, int firstOrder) {
		this.shop = shop;
		this.order = firstOrder;
	}

	void nextSecond() {
		orders(5, "kettle", "EUR", "visa");
		if (this.second++ >= SECONDS) {
			return;
		}
		orders(this.second % 2, "lamp", "NOK", "visa");
		orders(this.second / 4 + this.random.nextInt(4), "lamp", "SEK", "visa");
		orders((this.second % 4 == 1) ? 1 + this.random.nextInt(2) : 0, "teapot", "EUR", "expired");
		orders((this.second % 5 == 1) ? 1 : 0, "toaster", "EUR", "visa");
		if (this.second % 6 == 1) {
			String id = "order-" + this.order++;
			this.shop.order(id, "vase", "EUR", "visa");
			// The customer changes the order, and the change waits behind it
			this.shop.order(id, "teapot", "EUR", "visa");
		}
		if (this.second <= 3) {
			this.shop.orderFromTill("till-" + this.second, "\"12,50\"", "visa", StandardCharsets.UTF_8);
		}
		if (this.second == 4) {
			this.shop.orderFromTill("till-4", "12.50", "expired", StandardCharsets.UTF_16LE);
		}
	}

	private void orders(int count, String sku, String currency, String card) {
		for (int i = 0; i < count; i++) {
			this.shop.order("order-" + this.order++, sku, currency, card);
		}
	}

}
