package com.example.orders;

import java.nio.charset.StandardCharsets;
import java.util.Random;

/**
 * A bad minute in the shop, for the demo. It opens in Sweden before billing has a rate
 * for kronor, the tills go back to XML for a while, and the usual few cards and products
 * fail.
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
		if (this.second++ >= SECONDS) {
			return;
		}
		orders(5, "kettle", "EUR", "visa");
		orders(this.second / 4 + this.random.nextInt(4), "lamp", "SEK", "visa");
		orders((this.second % 4 == 1) ? 1 + this.random.nextInt(2) : 0, "teapot", "EUR", "expired");
		orders((this.second % 5 == 1) ? 1 : 0, "toaster", "EUR", "visa");
		for (int till = (this.second <= 16) ? 2 + this.random.nextInt(5) : 0; till > 0; till--) {
			this.shop.broker()
				.send("shop.orders", ("till-" + till).getBytes(StandardCharsets.UTF_8),
						"<order sku=\"lamp\"/>".getBytes(StandardCharsets.UTF_8));
		}
	}

	private void orders(int count, String sku, String currency, String card) {
		for (int i = 0; i < count; i++) {
			this.shop.order("order-" + this.order++, sku, currency, card);
		}
	}

}
