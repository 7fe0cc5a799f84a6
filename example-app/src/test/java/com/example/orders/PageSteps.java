package com.example.orders;

import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;

import io.github.asyncapikafka.testing.TestBroker;

import org.springframework.context.ApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The steps that the page's tests are made of.
 */
abstract class PageSteps {

	static final String PAGE = "/actuator/deadletters";

	static final String CONFIRM = "dialog footer .actions button:is(.primary, .danger):enabled";

	static final String BILLING = "section[aria-label=billOrder]";

	static final String STOCK = "section[aria-label=reserveStock]";

	static final String DOCK = "#dock";

	Browser browser;

	TestBroker broker;

	Shop shop;

	static String page(ApplicationContext application) {
		return Http.to(application).base() + PAGE;
	}

	/** Place orders in a currency, whose keys are the currency and a number from 0. */
	void orders(String currency, int count) {
		IntStream.range(0, count).forEach((i) -> this.shop.order(currency + "-" + i, "lamp", currency, "visa"));
	}

	static void awaitPending(ApplicationContext application, int count) {
		Browser.eventually()
			.untilAsserted(() -> assertThat(Http.to(application).get(PAGE).at("/operations/billOrder/pending"))
				.isEqualTo(String.valueOf(count)));
	}

	static String labelled(String label) {
		return "[aria-label^='" + label + "']";
	}

	/** Press a button, and confirm with a reason if the action takes one. */
	void act(String label, String reason) {
		this.browser.click(labelled(label));
		if (!reason.isEmpty()) {
			this.browser.type("dialog [name=reason]", reason);
		}
		this.browser.click(CONFIRM);
		this.browser.awaitCount("dialog", 0);
	}

	static byte[] bytes(String text) {
		return text.getBytes(StandardCharsets.UTF_8);
	}

}
