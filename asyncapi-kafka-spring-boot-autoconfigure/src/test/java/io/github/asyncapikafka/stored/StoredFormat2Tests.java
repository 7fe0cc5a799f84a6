package io.github.asyncapikafka.stored;

import java.util.List;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetterAction.Kind;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.kafka.annotation.KafkaListener;

import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

/**
 * An application that is upgraded from 0.2.0 goes on where that version stopped. The
 * tests share one upgrade, and each has an operation of its own. Every retry delay is an
 * hour, so a retry runs only if its stored time is read.
 */
@NeedsBroker
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StoredFormat2Tests {

	@AutoClose
	private final UpgradedApplication app = new UpgradedApplication();

	private Shop shop;

	@BeforeAll
	void upgrade() throws Exception {
		this.shop = this.app.start("0.2.0", Shop.class);
	}

	@Test
	void blockedKeysGoOnInOrderWithTheirAttempts() {
		this.app.awaitDrained("ledger", "entries");
		this.app.awaitDrained("ledger.retry", "entries.retry-0", "entries.retry-1");
		// The copies in the retry topics only show failures, but one without a key runs
		assertThat(this.shop.calls("entries"))
			.containsExactlyInAnyOrder("doomed-waiting-for-third #3", "behind-doomed #1", "waiting-for-second #2",
					"behind-1 #1", "behind-2 #1", "unread-1 #1", "waiting-alone #2", "waiting-without-key #2",
					"unread-2 #1")
			.containsSubsequence("doomed-waiting-for-third #3", "behind-doomed #1")
			.containsSubsequence("waiting-for-second #2", "behind-1 #1", "behind-2 #1", "unread-1 #1");
		assertThat(this.app.pending("post"))
			.extracting(UpgradedApplication::value, (letter) -> letter.failure().offset(),
					(letter) -> letter.failure().attempts())
			.containsExactly(tuple("dead", 1L, 3), tuple("doomed-waiting-for-third", 2L, 3));
	}

	@Test
	void finishedRangesDoNotRunAgain() {
		this.app.awaitDrained("mailing", "mails");
		assertThat(this.shop.calls("mails")).containsExactly("unfinished-1 #1", "unfinished-2 #1", "unfinished-3 #1",
				"unread #1");
	}

	@Test
	void waitingRetriesRunOnceAndFinishedOnesDoNot() {
		this.app.awaitDrained("billing", "orders");
		this.app.awaitDrained("billing.retry", "orders.retry-0", "orders.retry-1");
		assertThat(this.shop.calls("orders")).containsExactlyInAnyOrder("unread #1", "waiting-for-second #2",
				"doomed-waiting-for-third #3");
		assertThat(this.app.pending("bill"))
			.extracting(UpgradedApplication::value, (letter) -> letter.failure().offset(),
					(letter) -> letter.failure().attempts())
			.containsExactly(tuple("doomed-waiting-for-third", 2L, 3));
	}

	@Test
	void retriesInDoubtGoToTheDlqAndTheOneThatWasNotDueRuns() {
		this.app.awaitDrained("refunding.retry", "refunds.retry-0");
		assertThat(this.shop.calls("refunds")).containsExactly("waiting #2");
		assertThat(letters("refund", Selection.ALL.exception("UnknownOutcomeException"))).containsExactly("finished-1",
				"finished-2");
	}

	@Test
	void compactedJournalKeepsItsHistoryAndEachLettersState() {
		assertThat(this.app.deadLetters().history("ship"))
			.extracting(DeadLetterAction::kind, DeadLetterAction::principal, DeadLetterAction::reason,
					(action) -> action.progress().records(), (action) -> action.progress().failed())
			.containsExactly(tuple(Kind.DISCARD, "bob", "Sent by hand", 1L, 0L),
					tuple(Kind.RESTORE, "alice", "That one was real", 1L, 0L),
					tuple(Kind.DISCARD, "bob", "Test parcels", 2L, 0L),
					tuple(Kind.REPLAY, "alice", "The carrier is back", 3L, 1L));
		assertThat(letters("ship", Selection.ALL.state(DeadLetter.State.REPLAYED))).containsExactly("replayed-1",
				"failed-again", "replayed-2");
		assertThat(letters("ship", Selection.ALL.state(DeadLetter.State.DISCARDED))).containsExactly("discarded",
				"sent-by-hand");
		assertThat(this.app.pending("ship"))
			.extracting(UpgradedApplication::value, DeadLetter::offset, (letter) -> letter.failure().offset(),
					(letter) -> letter.past().replays(), (letter) -> letter.past().previous())
			.containsExactly(tuple("pending", 0L, 0L, 0, null), tuple("restored", 3L, 3L, 0, null),
					tuple("failed-again", 7L, 4L, 1, "0:4"));
		this.app.replayAll("ship");
		assertThat(this.shop.calls("parcels")).containsExactly("pending #1", "restored #1", "failed-again #1");
		assertThat(this.app.pending("ship")).isEmpty();
	}

	@Test
	void lettersOnTheReceiptOfAnInterruptedReplayDoNotRunAgain() {
		eventually().untilAsserted(() -> assertThat(letters("pay", Selection.ALL)).containsExactly("unselected",
				"interrupted", "unreached"));
		assertThat(this.app.deadLetters().history("pay"))
			.extracting(DeadLetterAction::principal, (action) -> action.progress().state(),
					(action) -> action.progress().records())
			.containsExactly(tuple("carol", Progress.State.FAILED, 3L));
		this.app.replayAll("pay");
		assertThat(this.shop.calls("payouts")).containsExactly("unselected #1", "interrupted #1", "unreached #1");
	}

	private List<String> letters(String operation, Selection selection) {
		return this.app.deadLetters().export(operation, selection).map(UpgradedApplication::value).toList();
	}

	@EnableAutoConfiguration
	static class Shop extends StoredListeners {

		@KafkaListener(topics = "entries", groupId = "ledger")
		@KafkaListener(topics = "mails", groupId = "mailing")
		@KafkaListener(topics = "orders", groupId = "billing")
		@KafkaListener(topics = "refunds", groupId = "refunding")
		@KafkaListener(topics = "parcels", groupId = "shipping")
		@KafkaListener(topics = "payouts", groupId = "paying")
		void receive(ConsumerRecord<String, String> record) {
			handle(record);
		}

	}

}
