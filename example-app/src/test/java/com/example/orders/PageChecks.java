package com.example.orders;

import java.math.BigDecimal;
import java.util.Map;

import org.junit.jupiter.api.BeforeEach;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A part of {@link PageTests}. Each of its tests begins with no pending letter.
 */
abstract class PageChecks extends PageSteps {

	static final String KEYS = "#list td.key";

	final ConfigurableApplicationContext application;

	final Http http;

	/** The address of the pending letters of {@code billOrder}. */
	final String billing;

	PageChecks(PageTests shared) {
		this.browser = shared.browser;
		this.broker = shared.broker;
		this.shop = shared.shop;
		this.application = shared.application;
		this.http = Http.to(this.application);
		this.billing = page(this.application) + "?operation=billOrder";
	}

	@BeforeEach
	void discardPendingLetters() {
		this.http.get(PAGE).body().get("operations").forEachEntry((operation, backlog) -> {
			if (backlog.get("pending").asInt() > 0) {
				colleague(operation, Map.of("action", "discard"));
			}
		});
	}

	/** Act over HTTP, behind the page's back. */
	Http.Answer colleague(String operation, Map<String, String> action) {
		Http.Answer answer = this.http.post(PAGE + "/" + operation, JsonMapper.shared().writeValueAsString(action));
		assertThat(answer.status()).as("%s", answer.body()).isEqualTo(200);
		return answer;
	}

	/** Have orders in a currency that has no rate end as the only pending letters. */
	void letters(String currency, int count) {
		orders(currency, count);
		awaitPending(this.application, count);
	}

	void rate(String currency) {
		this.application.getBean(ExchangeRates.class).put(currency, BigDecimal.ONE);
	}

	void openLetter(String key) {
		this.browser.open(this.billing + "&key=" + key);
		this.browser.click("td.position a");
		this.browser.awaitIn("#letter", "Stack trace");
	}

	void openTab(String name) {
		this.browser.click(".tabs [data-key=" + name + "]");
	}

	void search(String field, String text) {
		this.browser.paste(".search [name=" + field + "]", text);
		this.browser.press(Browser.ENTER);
	}

}
