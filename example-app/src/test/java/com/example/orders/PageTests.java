package com.example.orders;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Finding dead letters in Chromium, and acting on them.
 */
@NeedsBroker
class PageTests extends PageFixture {

	private static final String KEYS = ".letters td:nth-child(4)";

	private ConfigurableApplicationContext application;

	private String billing;

	@BeforeAll
	void startService() {
		this.application = start(List.of());
		this.billing = page(this.application) + "?operation=billOrder";
	}

	@AfterAll
	void stopService() {
		if (this.application != null) {
			this.application.close();
		}
	}

	@BeforeEach
	void clearDeadLetters() {
		assertThat(Http.to(this.application).post(PAGE + "/billOrder", "{\"action\":\"discard\"}").status())
			.isEqualTo(200);
	}

	@Test
	void causeIsReplayedWithoutTheLetterThatArrivesDuringItsConfirmation() {
		this.browser.open(this.billing);
		this.browser.awaitText("Flowing", "0 behind", "0 waiting", "There are no pending letters.");
		orders("SEK", 12);
		this.broker.send("shop.orders", bytes("till"), bytes("not json"));
		this.browser.awaitText("13 pending letters, 2 causes", "No exchange rate for SEK", "ExchangeRates.java");
		assertThat(this.browser.script("""
				return [...document.querySelectorAll('.arrivals')[0].querySelectorAll('title')]
					.reduce((sum, title) => sum + parseInt(title.textContent), 0)""").asInt()).isEqualTo(12);

		this.browser.click("[aria-label^='Replay IllegalStateException']");
		this.browser.awaitIn("dialog", "Replay 12 letters");
		this.shop.order("SEK-late", "lamp", "SEK", "visa");
		awaitPending(this.application, 14);
		rate("SEK");
		this.browser.click(CONFIRM);
		this.browser.awaitText("12 succeeded, 0 failed", "2 pending letters, 2 causes");
		assertThat(this.shop.invoicedOrders()).contains("SEK-0", "SEK-11").doesNotContain("SEK-late");

		this.browser.click(".tabs a:nth-child(2)");
		this.browser.click(".letters tbody a");
		this.browser.awaitIn("#letter", "replayed", "anonymous");
	}

	@Test
	void tickedLettersAreDiscardedForAReasonAndRestored() {
		orders("NOK", 4);
		awaitPending(this.application, 4);
		this.browser.open(this.billing + "&message=NOK");
		this.browser.awaitCount(KEYS, 4);
		List<String> keys = this.browser.texts(KEYS);
		this.browser.click(".letters tr:nth-child(2) input");
		this.browser.click(".letters tr:nth-child(4) input");
		this.browser.click("[aria-label='Discard the ticked letters']");
		this.browser.click(CONFIRM);
		assertThat(this.browser.hasFocus("[name=reason]:invalid")).isTrue();
		this.browser.type("dialog [name=reason]", "<i>Test</i> orders");
		this.browser.click(CONFIRM);
		this.browser.awaitCount(KEYS, 2);
		assertThat(this.browser.texts(KEYS)).containsExactly(keys.get(0), keys.get(2));

		this.browser.click(".tabs a:nth-child(3)");
		this.browser.awaitText("2 discarded letters", keys.get(1), keys.get(3));
		this.browser.click(".letters thead input");
		act("Restore the ticked letters", "Real after all");
		this.browser.awaitText("No discarded letter matches", "4 pending");
		this.browser.click(".tabs a:last-child");
		this.browser.awaitIn(".history tr:nth-child(1)", "Restore", "2 of 2 letters", "Real after all");
		this.browser.awaitIn(".history tr:nth-child(2)", "Discard", "<i>Test</i> orders");
	}

	@Test
	void exportHasExactlyTheLettersThatItsConfirmationCounted() throws IOException {
		orders("DKK", 3);
		orders("PLN", 1);
		awaitPending(this.application, 4);
		this.browser.open(this.billing);
		this.browser.type("[name=contains]", "DKK" + Browser.ENTER);
		this.browser.click("[aria-label='Export all that match']");
		this.browser.awaitIn("dialog", "Export 3 letters");
		this.shop.order("DKK-late", "lamp", "DKK", "visa");
		awaitPending(this.application, 5);
		this.browser.click(CONFIRM);
		assertThat(this.browser.downloaded("billOrder.jsonl"))
			.map((line) -> JsonMapper.shared().readTree(line).get("key").asString())
			.containsExactlyInAnyOrder("DKK-0", "DKK-1", "DKK-2");
	}

	@Test
	void pagesAndTimesHaveAddressesThatCanBePasted() {
		orders("JPY", 60);
		awaitPending(this.application, 60);
		Instant later = Instant.now().plusSeconds(1).truncatedTo(ChronoUnit.SECONDS);
		this.browser.open(page(this.application));
		this.browser.click("[aria-label='Dead letters of billOrder']");
		this.browser.click(".causes a");
		this.browser.awaitCount(KEYS, 50);
		List<String> keys = new ArrayList<>(this.browser.texts(KEYS));
		this.browser.click("[aria-label=Pages] a");
		this.browser.awaitCount(KEYS, 10);
		List<String> secondPage = this.browser.texts(KEYS);
		keys.addAll(secondPage);
		assertThat(keys).doesNotHaveDuplicates();
		String address = this.browser.address();
		this.browser.back();
		this.browser.awaitCount(KEYS, 50);
		this.browser.open(address);
		this.browser.awaitCount(KEYS, 10);
		assertThat(this.browser.texts(KEYS)).isEqualTo(secondPage);

		Browser.eventually().until(() -> Instant.now().isAfter(later));
		orders("KRW", 1);
		searchTime("from", later);
		this.browser.awaitText("1 pending letter, 1 cause", "KRW-0");
		this.browser.open(this.browser.address());
		this.browser.awaitText("1 pending letter, 1 cause", "from: " + later);
		this.browser.click(".search a");
		this.browser.awaitText("61 pending letters");
		searchTime("to", later.minusSeconds(1));
		this.browser.awaitText("60 pending letters");
		searchTime("to", Instant.parse("2020-01-01T00:00:00Z"));
		this.browser.awaitText("No pending letter matches this search.");
	}

	@Test
	void letterIsShownAsJsonHexOrTextAndNeverAsMarkup() {
		String markup = "<img src=x onerror=alert(1)>";
		this.broker.send("shop.orders", bytes("json"),
				bytes("{\"id\":\"a, \\\"b\\\": {\",\"sku\":\"lamp\",\"amount\":12345678901234567890.10,\"currency\":\""
						+ markup + "\",\"tags\":[]}"),
				new RecordHeader(markup, bytes(markup)));
		this.broker.send("shop.orders", bytes("binary"), new byte[] { (byte) 0xff, 0, 'A' });
		this.broker.send("shop.orders", bytes(markup), bytes(markup));
		awaitPending(this.application, 3);
		this.browser.open(this.billing);
		this.browser.awaitText("No exchange rate for " + markup);
		assertThat(this.browser.texts(KEYS)).contains(markup);
		assertThat(this.browser.texts("img")).isEmpty();

		openLetter("json");
		this.browser.open(this.browser.address());
		this.browser.awaitIn("#letter", """
				{
				  "id": "a, \\"b\\": {",
				  "sku": "lamp",
				  "amount": 12345678901234567890.10,
				  "currency": "%s",
				  "tags": []
				}""".formatted(markup), markup + "\n" + markup, "shop.orders, partition",
				"at com.example.orders.ExchangeRates.toEuros");
		assertThat(this.browser.texts("img")).isEmpty();
		openLetter("binary");
		this.browser.awaitIn("pre", "000000  ff 00 41", "..A");
	}

	@Test
	void letterThatFailedAgainShowsItsReplayAndLinksToItsEarlierSelf() {
		orders("ISK", 1);
		awaitPending(this.application, 1);
		openLetter("ISK-0");
		String first = this.browser.address();
		act("Replay this letter", "Worth a try");
		this.browser.awaitText("0 succeeded, 1 failed");
		awaitPending(this.application, 1);
		openLetter("ISK-0");
		this.browser.awaitIn("#letter", "Replays\n1", "Worth a try");
		this.browser.click("dd a");
		assertThat(this.browser.address()).isEqualTo(first);
	}

	@Test
	void anotherInstanceShowsAReplaysProgressAndStopsIt() {
		orders("HUF", 60);
		awaitPending(this.application, 60);
		rate("HUF");
		try (ConfigurableApplicationContext other = start(List.of(), "spring.kafka.listener.auto-startup=false")) {
			this.browser.open(this.billing);
			this.browser.click("[aria-label='Replay all pending']");
			this.browser.type("dialog [name=rate]", "1");
			this.browser.click(CONFIRM);
			this.browser.awaitIn(".last-action", "running");

			this.browser.open(page(other) + "?operation=billOrder");
			this.browser.awaitIn(".last-action", "running", "of 60 letters");
			int seen = progress();
			this.browser.script("window.stopButton = document.querySelector('.last-action button')");
			Browser.eventually().until(() -> progress() > seen);
			assertThat(this.browser.script("return stopButton.isConnected").asBoolean())
				.as("A button that is replaced loses its click")
				.isTrue();
			this.browser.click("[aria-label='Discard all pending']");
			this.browser.type("dialog [name=reason]", "Too slow");
			this.browser.click(CONFIRM);
			this.browser.awaitIn("[role=alert]", "running");
			this.browser.press(Browser.ESCAPE);
			this.browser.click("[aria-label='Stop billOrder']");
			this.browser.awaitIn(".last-action", "stopped");
		}
		Http.Answer backlog = Http.to(this.application).get(PAGE + "/billOrder");
		assertThat(backlog.at("/lastAction/state")).isEqualTo("stopped");
		assertThat(backlog.body().get("pending").asInt()).isBetween(1, 59);
	}

	@Test
	void keyboardAloneFindsAndDiscardsALetter() {
		orders("CZK", 3);
		awaitPending(this.application, 3);
		this.browser.open(page(this.application));
		this.browser.tabTo("[aria-label=billOrder] h2 a");
		this.browser.press(Browser.ENTER);
		this.browser.tabTo("[name=key]");
		this.browser.press("CZK-1" + Browser.ENTER);
		this.browser.awaitText("1 pending letter, 1 cause");
		this.browser.tabTo(".letters tbody input");
		this.browser.press(" ");
		String discard = "[aria-label='Discard the ticked letters']";
		this.browser.tabTo(discard);
		this.browser.press(Browser.ENTER);
		this.browser.awaitIn("dialog", "Discard 1 letter");
		this.browser.press(Browser.ESCAPE);
		this.browser.awaitCount("dialog", 0);
		assertThat(this.browser.hasFocus(discard)).isTrue();
		this.browser.press(Browser.ENTER);
		this.browser.awaitIn("dialog", "Discard 1 letter");
		this.browser.press("A duplicate" + Browser.ENTER);
		this.browser.awaitText("No pending letter matches");

		this.browser.tabTo(".search a");
		this.browser.press(Browser.ENTER);
		this.browser.awaitCount(KEYS, 2);
		this.browser.tabTo(".letters thead input");
		this.browser.press(" ");
		this.browser.tabTo(discard);
		orders("CZK", 1);
		this.browser.awaitCount(KEYS, 3);
		this.browser.awaitText("2 ticked");
		assertThat(this.browser.hasFocus(discard)).as("A refresh keeps the focus").isTrue();
	}

	@Test
	void everyViewFitsADesktopAndAPhoneInLightAndDark() throws IOException {
		orders("RON", 5);
		this.broker.send("shop.orders", bytes("k".repeat(200)), new byte[300]);
		awaitPending(this.application, 6);
		assertThat(tour("light", "light", 1280)).isEqualTo("rgb(244, 245, 248)");
		assertThat(tour("dark", "dark", 1280)).isEqualTo("rgb(18, 21, 27)");
		tour("phone", "light", 360);
	}

	/** Leave a screenshot of each view, and return the page's colour. */
	private String tour(String name, String colours, int width) throws IOException {
		this.browser.screen(width, (width < 600) ? 1300 : 900);
		this.browser.colours(colours);
		this.browser.open(page(this.application));
		look(name + "-overview", width, "6 pending");
		this.browser.click("h2 a");
		look(name + "-operation", width, "2 causes", "RON-4");
		this.browser.click("[aria-label^='Replay IllegalStateException']");
		look(name + "-confirmation", width, "Replay 5 letters");
		this.browser.press(Browser.ESCAPE);
		this.browser.click(".tabs a:last-child");
		look(name + "-history", width, "anonymous", "Discard\n");
		openLetter("RON-4");
		look(name + "-letter", width, "Stack trace");
		openLetter("k".repeat(200));
		look(name + "-hex", width, "000120");
		return this.browser.script("return getComputedStyle(document.body).backgroundColor").asString();
	}

	private void look(String name, int width, String... texts) throws IOException {
		this.browser.awaitText(texts);
		this.browser.screenshot(name);
		assertThat(this.browser.script("return document.documentElement.scrollWidth").asInt()).as(name)
			.isEqualTo(width);
	}

	private void openLetter(String key) {
		this.browser.open(this.billing + "&key=" + key);
		this.browser.click(".letters tbody a");
	}

	// How a date is typed depends on the browser's language
	private void searchTime(String field, Instant time) {
		this.browser.script("document.querySelector(arguments[0]).value = arguments[1]", "[name=" + field + "]",
				time.toString().replace("Z", ""));
		this.browser.click(".search button");
	}

	private int progress() {
		return this.browser.script("return document.querySelector('.last-action progress').value").asInt();
	}

	private void rate(String currency) {
		this.application.getBean(ExchangeRates.class).put(currency, BigDecimal.ONE);
	}

}
