package com.example.orders;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * From the overview to the letters that are wanted.
 */
abstract class FindingChecks extends PageChecks {

	FindingChecks(PageTests shared) {
		super(shared);
	}

	@Test
	void overviewTellsOnItsFirstScreenWhatIsWrongAndWhy() {
		for (String sku : List.of("piano", "piano", "organ")) {
			this.shop.order(sku, sku, "EUR", "visa");
		}
		Browser.eventually().until(() -> this.http.get(PAGE).at("/operations/reserveStock/pending").equals("3"));
		this.shop.order("expired", "lamp", "EUR", "expired");
		awaitPending(this.application, 1);
		this.browser.open(page(this.application));
		this.browser.awaitIn(BILLING, "The card has expired");
		this.browser.awaitIn(STOCK, "Letters arriving", "UnknownProductException", "still arriving",
				"2 different messages", "The warehouse does not carry piano");
		assertThat(this.browser.texts("h1, .operation h2")).containsExactly("2 of 2 operations need attention",
				"reserveStock", "billOrder");
		assertThat(this.browser.texts(".good")).isEmpty();
		this.browser.look("overview", STOCK + " .badge", STOCK + " .largest", labelled("Pause reserveStock"));
		assertThat(background()).isEqualTo("rgb(244, 245, 248)");
		this.browser.colours("dark");
		assertThat(background()).isEqualTo("rgb(18, 21, 27)");
		this.browser.screenshot("overview-dark");
		this.browser.colours("light");

		this.browser.onEachScreen((screen) -> {
			this.browser.click(STOCK + " .chain li:last-child a");
			this.browser.awaitIn("#causes", "3 pending letters, 1 cause", "2 different messages");
			this.browser.lookHere("causes-" + screen.width(), screen, "#causes h2", ".messages");
			this.browser.click("#trail a");
		});
		this.browser.click(STOCK + " .largest a");
		this.browser.awaitCount(".messages a", 2);
		assertThat(this.browser.texts(".messages .amount")).containsExactly("2", "1");
		this.browser.click(".messages li:last-child a");
		this.browser.awaitIn("#causes", "1 pending letter, 1 cause", "does not carry organ");
	}

	@Test
	void everyFilterIsShownAndAMissSaysWhereTheKeyIs() {
		orders("BGN", 2);
		this.shop.order("declined", "lamp", "EUR", "expired");
		awaitPending(this.application, 3);
		colleague("billOrder", Map.of("action", "discard", "key", "BGN-1", "reason", "Sent twice"));
		this.browser.open(this.billing + "&message=BGN");
		this.browser.click(".causes .cause a");
		search("message", "");
		search("exception", "");
		search("key", "declined");
		this.browser.awaitIn("#causes", "No pending letter matches", "Matching is exact",
				"This key is found under Pending, without the other filters.");
		this.browser.awaitIn(".filters", "Cause: ExchangeRates.java", "Key: declined");
		this.browser.look("miss");
		this.browser.click(labelled("Remove the filter Cause"));
		this.browser.awaitIn(".letters", "The card has expired");

		search("key", "BGN-1");
		this.browser.awaitIn("#causes", "This key is found under Discarded.");
		this.browser.click(".elsewhere a");
		this.browser.awaitIn(".letters", "Discarded by anonymous", "Sent twice");
		this.browser.look("discarded");
	}

	@Test
	void pagesKeepTheReadersPlaceAndTicks() {
		letters("JPY", 104);
		this.browser.open(this.billing);
		this.browser.awaitIn(".range", "1 to 50 of 104");
		List<String> keys = new ArrayList<>(this.browser.texts(KEYS));
		this.browser.click(".letters tbody input");
		this.browser.onEachScreen((screen) -> {
			this.browser.click("table + .pager [data-key=Next]");
			this.browser.awaitIn(".range", "51 to 100 of 104");
			this.browser.awaitIn(DOCK, "1 ticked, 1 not on this page");
			this.browser.lookHere("page-" + screen.width(), screen, ".range", KEYS, labelled("Replay the ticked"));
			this.browser.click("[data-key=Previous]");
			this.browser.awaitCount("tbody input:checked", 1);
		});
		this.browser.click("[data-key=Next]");
		this.browser.awaitIn(".range", "51 to 100");
		List<String> secondPage = this.browser.texts(KEYS);
		keys.addAll(secondPage);
		assertThat(keys).doesNotHaveDuplicates();
		this.browser.click(".letters tbody tr:last-child input");
		String address = this.browser.address();
		this.browser.back();
		this.browser.awaitIn(".range", "1 to 50");

		// A tick goes with its letter, and does not return with it
		this.browser.awaitIn(DOCK, "2 ticked");
		colleague("billOrder", Map.of("action", "discard", "key", keys.get(0)));
		this.browser.awaitIn(DOCK, "1 ticked, 1 not on this page");
		colleague("billOrder", Map.of("action", "restore", "key", keys.get(0)));
		search("contains", "JPY");
		this.browser.awaitIn(".range", "1 to 50 of 104");
		assertThat(this.browser.texts("tbody input:checked")).isEmpty();
		this.browser.click("[data-key=Next]");
		this.browser.awaitIn(".range", "51 to 100 of 104");
		this.browser.awaitCount("tbody input:checked", 1);

		this.browser.open(address);
		this.browser.awaitIn(".range", "51 to 100 of 104");
		assertThat(this.browser.texts(KEYS)).isEqualTo(secondPage);
	}

	@Test
	void timesHaveAddressesThatCanBePasted() {
		letters("THB", 2);
		Instant later = Instant.now().plusSeconds(1).truncatedTo(ChronoUnit.SECONDS);
		this.browser.open(this.billing);
		Browser.eventually().until(() -> Instant.now().isAfter(later));
		orders("KRW", 1);
		awaitPending(this.application, 3);
		searchTime("from", later);
		this.browser.open(this.browser.address());
		this.browser.awaitText("1 pending letter, 1 cause", "KRW-0",
				"From: " + later.toString().replace("T", " ").replace("Z", " UTC"));
		this.browser.click(labelled("Remove the filter From"));
		searchTime("to", later.minusSeconds(1));
		this.browser.awaitText("2 pending letters");
		searchTime("to", Instant.parse("2020-01-01T00:00:00Z"));
		this.browser.awaitText("No pending letter matches this search.");
	}

	@Test
	void textThatIsCopiedFromThePageFindsItsLetter() {
		this.shop.order("lines", "lamp", "TWO\nLINES", "visa");
		this.shop.order("other", "lamp", "TWO", "visa");
		awaitPending(this.application, 2);
		this.browser.onEachScreen((screen) -> {
			openLetter("lines");
			String json = this.browser.texts("#value pre").get(0);
			String message = this.browser.texts("dd").get(1);
			assertThat(List.of(json, message)).allMatch((text) -> text.contains("\n"));
			Map.of("contains", json.substring(2, json.indexOf("\"amount")), "message", message)
				.forEach((field, text) -> {
					this.browser.open(this.billing);
					if (screen != Browser.Screen.DESKTOP) {
						this.browser.click(".search .more");
					}
					search(field, text);
					this.browser.awaitIn("#causes", "1 pending letter, 1 cause");
					this.browser.awaitIn(KEYS, "lines");
				});
		});
	}

	private String background() {
		return this.browser.script("return getComputedStyle(document.body).backgroundColor").asString();
	}

	// How a date is typed depends on the browser's language
	private void searchTime(String field, Instant time) {
		this.browser.awaitCount(".search", 1);
		this.browser.script("document.querySelector(arguments[0]).value = arguments[1]", "[name=" + field + "]",
				time.toString().replace("Z", ""));
		this.browser.click(".search button");
	}

}
