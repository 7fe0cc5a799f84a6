package com.example.orders;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

import io.github.asyncapikafka.deadletter.ActionRequest;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.deadletter.Selection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Acting on letters, and being told what has come of it.
 */
abstract class ActingChecks extends PageChecks {

	private static final String STOP = "[aria-label='Stop the replay on billOrder']";

	private static final String REASON = "dialog [name=reason]";

	ActingChecks(PageTests shared) {
		super(shared);
	}

	@AfterEach
	void stopWhatAFailedTestHasLeftRunning() {
		this.http.call("DELETE", PAGE + "/billOrder", "");
	}

	@Test
	void causeIsReplayedWithoutTheLetterThatArrivesDuringItsConfirmation() {
		this.browser.open(this.billing);
		this.browser.awaitText("There are no pending letters.");
		this.broker.send("shop.orders", bytes("till"), bytes("not json"));
		orders("SEK", 12);
		this.browser.awaitText("13 pending letters, 2 causes", "No exchange rate for SEK", "ExchangeRates.java");
		assertThat(this.browser.script("""
				return [...document.querySelector('td.arrivals').querySelectorAll('title')]
					.reduce((sum, title) => sum + parseInt(title.textContent), 0)""").asInt()).isEqualTo(12);

		this.browser.click(labelled("Replay IllegalStateException"));
		this.browser.awaitIn("dialog", "Replay 12 letters");
		this.browser.look("confirmation", "#summary", CONFIRM);
		this.shop.order("SEK-late", "lamp", "SEK", "visa");
		awaitPending(this.application, 14);
		rate("SEK");
		this.browser.click(CONFIRM);
		this.browser.awaitIn(DOCK + " .good", "12 letters were replayed: 12 succeeded, 0 failed.");
		this.browser.awaitIn("[role=log]", "12 succeeded, 0 failed");
		this.browser.awaitText("2 pending letters, 2 causes");
		this.browser.look("result", DOCK + " .words");
		assertThat(this.shop.invoicedOrders()).contains("SEK-0", "SEK-11").doesNotContain("SEK-late");
	}

	@Test
	void tickedLettersAreDiscardedForAReasonAndTheHistoryUndoesThat() {
		letters("NOK", 32);
		this.browser.open(this.billing);
		this.browser.click(".letters thead input");
		this.browser.click(".letters tbody tr:last-child input");
		this.browser.click(labelled("Discard the ticked letters"));
		this.browser.type(REASON, " ");
		this.browser.onEachScreen((screen) -> {
			this.browser.click(CONFIRM);
			assertThat(this.browser.hasFocus(REASON + ":invalid")).isTrue();
		});
		List<String> positions = this.browser.texts("td.position").subList(0, 31);
		this.browser.paste(REASON, "<i>Test</i> orders from the load test of last night");
		this.browser.click(CONFIRM);
		this.browser.awaitCount(KEYS, 1);
		this.browser.awaitIn(DOCK, "31 letters were discarded.");
		assertThat(this.browser.texts(DOCK).get(0)).doesNotContain("ticked");
		colleague("billOrder", Map.of("action", "discard", "reason", "A later discard"));

		openTab("history");
		String row = ".history tbody tr:nth-child(2) ";
		this.browser.awaitIn(row, "<i>Test</i> orders", positions.get(0) + " and 30 more");
		this.browser.click(row + "summary");
		this.browser.awaitIn(row, String.join(", ", positions));
		this.browser.onEachScreen((screen) -> {
			this.browser.script("document.querySelector(arguments[0]).scrollIntoView()", row);
			this.browser.lookHere("history-" + screen.width(), screen, row + ".reason", row + ".positions");
		});
		this.browser.click(row + "button");
		this.browser.awaitIn("dialog", "Restore 31 letters");
		this.browser.click(CONFIRM);
		this.browser.awaitIn(DOCK, "31 letters were restored.");
		awaitPending(this.application, 31);
	}

	@Test
	void historyGoesOnBeyondItsHundredthAction() {
		letters("TRY", 1);
		colleague("billOrder", Map.of("action", "discard", "reason", "The first of many"));
		for (int i = 0; i < 100; i++) {
			colleague("billOrder", Map.of("action", (i % 2 == 0) ? "restore" : "discard", "key", "TRY-0"));
		}
		this.browser.open(this.billing + "&view=history");
		this.browser.click("[data-key=Next]");
		this.browser.awaitIn(".range", "51 to 100 of ");
		this.browser.click("[data-key=Next]");
		this.browser.awaitIn("#list", "101 to ", "The first of many", "This is the last page.");
		this.browser.look("history-end");
	}

	@Test
	void exportHasExactlyTheLettersThatItsConfirmationCounted() throws IOException {
		orders("DKK", 3);
		orders("PLN", 1);
		awaitPending(this.application, 4);
		this.browser.open(this.billing);
		search("contains", "DKK");
		this.browser.click(labelled("Export all that match"));
		this.browser.awaitIn("dialog", "Export 3 letters");
		this.shop.order("DKK-late", "lamp", "DKK", "visa");
		awaitPending(this.application, 5);
		this.browser.click(CONFIRM);
		assertThat(this.browser.downloaded("billOrder.jsonl"))
			.map((line) -> JsonMapper.shared().readTree(line).get("key").asString())
			.containsExactlyInAnyOrder("DKK-0", "DKK-1", "DKK-2");
	}

	@Test
	void lettersThatAColleagueTakesDuringTheConfirmationAreToldInWords() {
		letters("MXN", 4);
		confirmAfterAColleague("&key=MXN-0", "Export", "MXN-0");
		this.browser.awaitIn("dialog", "Nothing was exported, since another action has taken these letters");
		this.browser.look("nothing-exported", "dialog .problem");
		confirmAfterAColleague("&key=MXN-1", "Replay", "MXN-1");
		this.browser.awaitIn(DOCK + " .warn", "Nothing was replayed. The 1 letter had been taken by another action");
		rate("MXN");
		confirmAfterAColleague("", "Replay", "MXN-2");
		this.browser.awaitIn(DOCK + " .warn", "1 letter was replayed", "Another 1 had been taken");
		this.browser.look("taken", DOCK + " .words");
		assertThat(this.browser.texts(DOCK + " .good")).isEmpty();
	}

	private void confirmAfterAColleague(String search, String action, String key) {
		this.browser.open(this.billing + search);
		this.browser.click(labelled(action + " all"));
		this.browser.awaitCount(CONFIRM, 1);
		colleague("billOrder", Map.of("action", "discard", "key", key));
		this.browser.click(CONFIRM);
	}

	@Test
	void replayThatKeepsFailingSaysWhyItHasStopped() {
		letters("ARS", 40);
		this.browser.open(this.billing);
		this.browser.click(labelled("Replay all pending"));
		this.browser.type("dialog [name=stopAfterFailures]", "25");
		this.browser.click(CONFIRM);
		this.browser.awaitIn(DOCK, "stopped", "0 succeeded", "25 failures in a row");
		assertThat(this.browser.texts("body").get(0)).doesNotContain("stopAfterFailures");
		this.browser.look("stopped", DOCK + " .words");
		awaitPending(this.application, 40);
	}

	@Test
	void progressAndStopAreInViewAndAStaleStopLeavesALaterActionAlone() throws IOException {
		letters("HUF", 45);
		rate("HUF");
		try (Site proxy = new Site(this.http.base())) {
			this.browser.open(proxy.address() + Site.PREFIX + PAGE + "?operation=billOrder");
			this.browser.click(labelled("Replay all pending"));
			this.browser.type("dialog [name=rate]", "2");
			this.browser.click(CONFIRM);
			this.browser.awaitCount("dialog", 0);
			this.browser.awaitIn(DOCK, "running", "of 45 letters");
			this.browser.awaitIn("[role=log]", "Replay on billOrder by anonymous: running.");
			int seen = progress();
			this.browser.script("window.stopButton = document.querySelector(arguments[0]); scrollTo(0, 900)", STOP);
			this.browser.look("progress", STOP, DOCK + " progress");
			Browser.eventually().until(() -> progress() > seen);
			assertThat(this.browser.script("return stopButton.isConnected").asBoolean())
				.as("A button that is replaced loses its click")
				.isTrue();
			this.browser.click(STOP);
			this.browser.awaitIn(DOCK, "stopped on request");

			DeadLetterAction earlier = slowReplay();
			this.browser.awaitCount(STOP, 1);
			proxy.hold(PAGE);
			stop(earlier);
			DeadLetterAction later = slowReplay();
			this.browser.click(STOP);
			this.browser.awaitIn(DOCK + " [data-key=refusal]", "nothing was stopped");
			this.browser.look("stale-stop", DOCK + " [data-key=refusal] .words");
			assertThat(later.progress().state()).isEqualTo(Progress.State.RUNNING);
			stop(later);
		}
	}

	@Test
	void sentActionCannotBeCancelledAndALateRefusalKeepsItsReason() throws IOException {
		letters("PHP", 3);
		rate("PHP");
		try (Site proxy = new Site(this.http.base())) {
			this.browser.open(proxy.address() + Site.PREFIX + PAGE + "?operation=billOrder");
			this.browser.click(labelled("Discard all pending"));
			this.browser.awaitCount(CONFIRM, 1);
			proxy.hold("/billOrder");
			this.browser.type(REASON, "A long story");
			confirmAndFindNoCancel(Browser.Screen.SMALL_PHONE);
			this.browser.awaitCount("dialog", 0);
			this.browser.awaitIn(DOCK, "Discard on billOrder: sent.");
			DeadLetterAction other = slowReplay();
			proxy.release();
			this.browser.awaitIn(DOCK + " .bad", "Refused: Discard all pending.", "running");
			assertThat(this.browser.texts(DOCK).get(0)).doesNotContainPattern("\\dT\\d");
			this.browser.look("refused", DOCK + " .bad button");
			stop(other);
			this.browser.click(DOCK + " .bad button");
			this.browser.awaitCount(CONFIRM, 1);
			assertThat(this.browser.script("return document.querySelector(arguments[0]).value", REASON).asString())
				.isEqualTo("A long story");

			proxy.loseAnswers();
			proxy.hold("/history?limit=20");
			confirmAndFindNoCancel(Browser.Screen.DESKTOP);
			this.browser.awaitIn(DOCK, "no answer", "It may have begun all the same.");
			this.browser.look("no-answer", DOCK + " .warn .words");
			assertThat(this.browser.texts(DOCK + " .bad")).isEmpty();
			proxy.release();
			this.browser.awaitIn(DOCK, "Discard on billOrder by anonymous: done.");
		}
	}

	private void confirmAndFindNoCancel(Browser.Screen screen) {
		this.browser.screen(screen);
		assertThat(this.browser.script("""
				document.querySelector(arguments[0]).click();
				return document.querySelector('dialog footer').innerText;""", CONFIRM).asString()).contains("Sent")
			.doesNotContain("Cancel");
	}

	@Test
	void keyboardAloneFindsAndDiscardsALetter() {
		letters("CZK", 3);
		this.browser.open(page(this.application));
		this.browser.tabTo(BILLING + " h2 a");
		this.browser.press(Browser.ENTER);
		this.browser.tabTo("[name=key]");
		this.browser.press("CZK-1" + Browser.ENTER);
		this.browser.awaitText("1 pending letter, 1 cause");
		this.browser.tabTo(".letters tbody input");
		this.browser.press(" ");
		String discard = labelled("Discard the ticked letters");
		this.browser.tabTo(discard);
		this.browser.press(Browser.ENTER);
		this.browser.awaitIn("dialog", "Discard 1 letter");
		this.browser.press(Browser.ESCAPE);
		this.browser.awaitCount("dialog", 0);
		this.shop.order("CZK-1", "lamp", "CZK", "visa");
		this.browser.awaitCount(KEYS, 2);
		assertThat(this.browser.hasFocus(discard)).as("The dialog and a refresh keep the focus").isTrue();
		this.browser.press(Browser.ENTER);
		this.browser.awaitIn("dialog", "Discard 1 letter");
		this.browser.press("A duplicate" + Browser.ENTER);
		this.browser.awaitCount(KEYS, 1);
	}

	private DeadLetterAction slowReplay() {
		return this.application.getBean(DeadLetters.class)
			.start("billOrder", ActionRequest.of(DeadLetterAction.Kind.REPLAY, Selection.ALL).rate(0.1));
	}

	private static void stop(DeadLetterAction action) {
		action.stop();
		assertThat(action.await(Duration.ofMinutes(1)).state()).isEqualTo(Progress.State.STOPPED);
	}

	private int progress() {
		return this.browser.script("return document.querySelector('#dock progress').value").asInt();
	}

}
