package com.example.orders;

import java.util.List;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Pausing and throttling an operation, and acting on the records that wait.
 */
abstract class SteeringChecks extends PageChecks {

	SteeringChecks(PageTests shared) {
		super(shared);
	}

	@Test
	void pauseSaysWhoAndWhyAndWhichMemberHasNotConfirmed() {
		HangingCard card = this.application.getBean(HangingCard.class);
		this.shop.order("hangs", "lamp", "EUR", "visa");
		try {
			this.browser.open(page(this.application));
			Browser.eventually().until(card::isHanging);
			act("Pause billOrder", "Prices are wrong");
			this.browser.awaitIn(DOCK + " .warn", "The operation was paused.",
					"1 member of the group has not confirmed", "at 127.0.0.1");
		}
		finally {
			card.answer();
		}
		this.shop.awaitInvoice("hangs");
		this.shop.order("held", "lamp", "EUR", "visa");
		this.browser.awaitIn(BILLING, "Paused by anonymous at ", "Prices are wrong");
		this.browser.look("paused", BILLING + " .note", DOCK + " .words");
		assertThat(this.shop.invoicedOrders()).doesNotContain("held");
		act("Resume billOrder", "");
		this.browser.awaitIn(DOCK + " .good", "The operation was resumed.");
		this.shop.awaitInvoice("held");
	}

	@Test
	void throttleIsShownUntilItIsEndedAndTheHistoryHasBoth() {
		this.browser.open(this.billing + "&view=history");
		this.browser.click(labelled("Throttle billOrder"));
		this.browser.type("dialog [name=reason]", "The provider is slow");
		this.browser.type("dialog [name=rate]", "fast");
		this.browser.click(CONFIRM);
		this.browser.awaitIn("dialog .problem, #dock .bad", "fast");
		this.browser.press(Browser.ESCAPE);
		this.browser.click(labelled("Throttle billOrder"));
		this.browser.paste("dialog [name=rate]", "600/m");
		this.browser.click(CONFIRM);
		this.browser.awaitIn(BILLING, "Throttled to 10 records a second by anonymous", "The provider is slow");
		this.browser.look("throttled");
		act("End throttle billOrder", "");
		this.browser.awaitIn(".history", "The throttle was ended.", "throttled to 10 records a second");
		this.browser.awaitCount(labelled("End throttle"), 0);
	}

	@Test
	void retryBoxOpensWhatWaitsInItWhichIsGivenUpOrRetriedNow() {
		Stock stock = this.application.getBean(Stock.class);
		stock.put("vase", true);
		List.of("vase-1", "vase-2", "vase-3").forEach((id) -> this.shop.order(id, "vase", "EUR", "visa"));
		this.shop.order("vase-1", "teapot", "EUR", "visa");
		awaitWaiting(4);
		this.browser.open(page(this.application) + "?operation=reserveStock");
		this.browser.onEachScreen((screen) -> {
			this.browser.click(".chain li:nth-child(2) a");
			this.browser.awaitIn("#list", "3 waiting records", "A retry, as attempt 2", "due in 59", "Sold out: vase");
			this.browser.awaitIn(".filters", "Retry topic: stock.__.shop.orders.retry-10s");
			this.browser.lookHere("waiting-" + screen.width(), screen, ".states");
		});
		this.browser.click(".states a");
		search("key", "vase-1");
		this.browser.awaitIn("#list", "2 waiting records", "Its key, behind ", "teapot");
		this.browser.click("td.when a");
		this.browser.awaitIn("#record", "\"sku\": \"vase\"", "Stock.reserve");
		this.browser.look("record", labelled("Give up this record"));
		this.browser.back();
		this.browser.click(".waiting tbody input");
		act("Give up the ticked records", "No vase will come");
		this.browser.awaitIn(DOCK + " .good", "1 record was sent to the DLQ.");
		awaitWaiting(2);
		this.browser.awaitIn("#list", "No waiting record matches", "This key is found under Pending.");

		stock.put("vase", false);
		this.browser.click(labelled("Remove the filter Key"));
		this.browser.click(labelled("Retry all that wait now"));
		this.browser.awaitIn("dialog", "Retry 2 records now");
		this.browser.click(CONFIRM);
		this.browser.awaitIn(DOCK + " .good", "2 records were made to run now.");
		this.browser.awaitIn("#list", "No record waits.");
		assertThat(this.http.get(PAGE).at("/operations/reserveStock/pending")).isEqualTo("1");
	}

	private void awaitWaiting(int records) {
		Browser.eventually()
			.untilAsserted(() -> assertThat(this.http.get(PAGE + "/reserveStock/waiting").at("/waiting"))
				.isEqualTo(String.valueOf(records)));
	}

}
