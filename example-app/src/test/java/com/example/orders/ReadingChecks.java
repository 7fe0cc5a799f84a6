package com.example.orders;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;

import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Reading one letter, and mending it.
 */
abstract class ReadingChecks extends PageChecks {

	ReadingChecks(PageTests shared) {
		super(shared);
	}

	@Test
	void letterIsShownAsJsonAndNeverAsMarkup() {
		String markup = "<img src=x onerror=alert(1)>";
		this.broker.send("shop.orders", bytes("json"),
				bytes("{\"id\":\"a, \\\"b\\\": {\",\"sku\":\"lamp\",\"amount\":12345678901234567890.10,\"currency\":\""
						+ markup + "\",\"tags\":[]}"),
				new RecordHeader(markup, bytes(markup)), new RecordHeader("token-version", bytes("2")));
		this.broker.send("shop.orders", bytes(markup), bytes(markup));
		awaitPending(this.application, 2);
		this.browser.open(this.billing);
		this.browser.awaitText("No exchange rate for " + markup);
		this.browser.awaitIn(KEYS, markup);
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
				}""".formatted(markup), markup + "\n" + markup, "shop.orders, partition", "token-version\n******");
		assertThat(this.browser.texts("img")).isEmpty();
		assertThat(this.browser.texts(labelled("Stack trace")).get(0)).contains("ExchangeRates.toEuros", "2")
			.doesNotContain("***");
		this.browser.look("letter", labelled("Replay this letter"), labelled("Edit and replay"));
	}

	@Test
	void whatCannotBeSeenIsMarkedAndAnyValueHasAHexView() {
		this.broker.send("shop.orders", bytes("two  spaces"), bytes("12\u200B50 \u202Eabc"));
		awaitPending(this.application, 1);
		this.browser.open(this.billing);
		this.browser.awaitIn(KEYS, "two  spaces");
		assertThat(signs(KEYS)).containsExactly("·", "·");
		this.browser.click("td.position a");
		this.browser.awaitIn("#value", "abc");
		assertThat(signs("#value")).containsExactly("U+200B", "U+202E");
		assertThat(signs("#key")).containsExactly("·", "·");
		assertThat(this.browser.script("""
				const text = document.querySelector('#value pre').lastChild;
				const left = (i) => {
					const range = new Range();
					range.setStart(text, i);
					range.setEnd(text, i + 1);
					return range.getBoundingClientRect().left;
				};
				return left(0) < left(2);""").asBoolean()).as("The text after U+202E is not reversed").isTrue();
		this.browser.script("document.getElementById('value').scrollIntoView()");
		this.browser.look("marks");
		this.browser.click("#value .choice button:last-child");
		this.browser.awaitIn("#value pre", "000000  31 32 e2 80 8b 35 30 20 e2 80 ae 61 62 63");
	}

	@Test
	void binaryValueIsDecodedAndSearchedSoOrSaysWhyNot() {
		this.shop.orderFromTill("utf-16", "12.50", "expired", StandardCharsets.UTF_16LE);
		this.broker.send("shop.orders", bytes("binary"), new byte[] { (byte) 0xff, 0, 'A' });
		awaitPending(this.application, 2);
		this.browser.open(this.billing + "&contains=expired");
		this.browser.awaitIn("#list", "utf-16", "1 value could not be decoded");
		this.browser.click("td.position a");
		this.browser.awaitIn("#value", "Decoded", "\"card\": \"expired\"");
		this.browser.click("#value .choice button:last-child");
		this.browser.awaitIn("#value pre", "000000  7b 00 22 00");
		this.browser.look("hex");
		openLetter("binary");
		this.browser.awaitIn("#value", "000000  ff 00 41", "..A", "deserializer");
	}

	@Test
	void largeValueDoesNotBuryTheTrace() {
		this.broker.send("shop.orders", bytes("k".repeat(200)), bytes("[" + "1,".repeat(250_000) + "1]"));
		awaitPending(this.application, 1);
		openLetter("k".repeat(200));
		this.browser.awaitIn("#value", "This is its beginning.", "Show all 500 KB");
		this.browser.onEachScreen((screen) -> assertThat(this.browser.script(
				"return document.querySelector(arguments[0]).offsetTop - document.getElementById('value').offsetTop",
				labelled("Stack trace"))
			.asInt()).isLessThan(2 * screen.height()));
		this.browser.look("large");
	}

	@Test
	void letterThatFailedAgainHasItsWholePast() {
		letters("ISK", 1);
		openLetter("ISK-0");
		String first = this.browser.address();
		act("Replay this letter", "Worth a try");
		this.browser.awaitIn(DOCK + " .bad", "all failed", "0 succeeded, 1 failed");
		this.browser.look("all-failed", DOCK + " .words");
		awaitPending(this.application, 1);
		openLetter("ISK-0");
		this.browser.awaitIn("#letter", "Attempts\n6", "Replays\n1", "Record’s time", "Worth a try");
		List<Instant> times = this.browser
			.script("return [...document.querySelectorAll('dd time')].map((each) => each.dateTime)")
			.valueStream()
			.map((time) -> Instant.parse(time.asString()))
			.toList();
		assertThat(times).hasSize(3).isSorted();
		assertThat(times.get(1)).isBefore(Instant.ofEpochMilli(this.broker.records("billing.__.shop.orders.dlq")
			.stream()
			.filter((record) -> "ISK-0".equals(new String(record.key(), StandardCharsets.UTF_8)))
			.findFirst()
			.orElseThrow()
			.timestamp()));
		this.browser.look("past");
		this.browser.click("dd a");
		assertThat(this.browser.address()).isEqualTo(first);
	}

	@Test
	void letterIsMendedWithADiffAndItsHistoryHasBothValues() {
		this.shop.orderFromTill("comma", "\"12,50\"", "visa", StandardCharsets.UTF_8);
		awaitPending(this.application, 1);
		openLetter("comma");
		this.browser.click(labelled("Edit and replay"));
		this.browser.type("dialog [name=reason]", "A decimal comma");
		this.browser.click(CONFIRM);
		assertThat(this.browser.hasFocus("textarea:invalid")).as("An unchanged value is refused").isTrue();
		String json = this.browser.script("return document.querySelector('textarea').value").asString();
		this.browser.paste("textarea", json.replace("\"12,50\"", "12,50"));
		this.browser.awaitIn("dialog", "The original is JSON, and this is not.");
		this.browser.paste("textarea", json.replace("\"12,50\"", "12.50"));
		this.browser.awaitIn("dialog del", "\"amount\": \"12,50\",");
		assertThat(this.browser.texts("dialog ins mark")).containsExactly("12.50");
		this.browser.look("edit", CONFIRM);
		this.browser.click(CONFIRM);
		this.browser.awaitIn(DOCK + " .good", "1 letter was replayed with another value: 1 succeeded");
		this.shop.awaitInvoice("comma");
		this.browser.awaitIn(".history", "A decimal comma", "\"amount\": \"12,50\"", "\"amount\": 12.50");
		this.browser.awaitIn("#value", "\"12,50\"");
		String position = this.browser.address().replaceAll(".*letter=", "").replace("%3A", "/");
		assertThat(this.http.get(PAGE + "/billOrder/letters/" + position).at("/actions/0/value"))
			.as("Only what was edited differs")
			.isEqualTo(json.replaceAll("\\s", "").replace("\"12,50\"", "12.50"));
	}

	private List<String> signs(String within) {
		return this.browser
			.script("return [...document.querySelectorAll(arguments[0])].map((each) => each.dataset.sign)",
					within + " .mark")
			.valueStream()
			.map(JsonNode::asString)
			.toList();
	}

}
