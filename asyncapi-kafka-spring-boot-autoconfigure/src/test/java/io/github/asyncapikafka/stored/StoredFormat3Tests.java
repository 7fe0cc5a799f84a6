package io.github.asyncapikafka.stored;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.deadletter.Steering;
import io.github.asyncapikafka.deadletter.SteeringAction;
import io.github.asyncapikafka.deadletter.SteeringRequest;
import io.github.asyncapikafka.deadletter.WaitingRecord;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.kafka.annotation.KafkaListener;

import static io.github.asyncapikafka.deadletter.WaitingRecord.State.DEPENDENCY;
import static io.github.asyncapikafka.deadletter.WaitingRecord.State.KEY;
import static io.github.asyncapikafka.deadletter.WaitingRecord.State.RETRY;
import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

/**
 * An application that is upgraded from 0.3.0 goes on where that version stopped. The
 * tests share one upgrade, and each has an operation of its own. The stored pauses hold
 * everything until a test has looked at it, whatever today's date is.
 */
@NeedsBroker
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StoredFormat3Tests {

	@AutoClose
	private final UpgradedApplication app = new UpgradedApplication();

	private Shop shop;

	@BeforeAll
	void upgrade() throws Exception {
		this.shop = this.app.start("0.3.0", Shop.class);
	}

	@Test
	void blockedKeysGoOnInOrderWithTheirAttemptsAndTimes() {
		assertThat(steering().history("post"))
			.extracting(SteeringAction::kind, SteeringAction::principal, SteeringAction::reason,
					SteeringAction::records)
			.containsExactly(tuple(SteeringAction.Kind.PAUSE, "alice", "Year-end closing", 0L),
					tuple(SteeringAction.Kind.GIVE_UP, "bob", "Cancelled", 1L),
					tuple(SteeringAction.Kind.RETRY_NOW, "alice", "Try again", 1L));
		List<WaitingRecord> waiting = waiting("post");
		assertThat(waiting)
			.extracting(WaitingRecord::offset, WaitingRecord::state, WaitingRecord::attempt,
					StoredFormat3Tests::minutesToWait)
			.containsExactly(tuple(1L, RETRY, 3, 60L), tuple(2L, RETRY, 2, 120L), tuple(3L, KEY, 1, null),
					tuple(5L, DEPENDENCY, 1, 30L), tuple(6L, KEY, 1, null), tuple(7L, KEY, 1, null));
		assertThat(waiting.get(3).failure().exception()).isEqualTo("UnsupportedOperationException");
		assertThat(finish("post", "entries", 8))
			.containsExactlyInAnyOrder("doomed-waiting-for-third #3", "behind-doomed #1", "waiting-two-hours #2",
					"behind-1 #1", "unread-1 #1", "down #1", "behind-down #1", "unread-2 #1")
			.containsSubsequence("doomed-waiting-for-third #3", "behind-doomed #1")
			.containsSubsequence("waiting-two-hours #2", "behind-1 #1", "unread-1 #1")
			.containsSubsequence("down #1", "behind-down #1");
		this.app.awaitDrained("ledger", "entries");
		assertThat(this.app.pending("post"))
			.extracting(UpgradedApplication::value, (letter) -> letter.failure().attempts())
			.containsExactly(tuple("waiting-given-up", 1), tuple("doomed-waiting-for-third", 3));
	}

	@Test
	void positionInTheJournalIsRead() {
		assertThat(waiting("book")).hasSize(51);
		assertThat(finish("book", "bookings", 51)).containsExactlyElementsOf(IntStream.range(0, 60)
			.filter((offset) -> offset == 0 || offset % 6 != 0)
			.mapToObj((offset) -> (offset == 0) ? "waiting-first #2" : "behind-" + offset + " #1")
			.toList());
		this.app.awaitDrained("booking", "bookings");
	}

	@Test
	void waitingRecordsRunUnderTheThrottleAndFinishedOnesDoNot() {
		assertThat(waiting("bill")).extracting(WaitingRecord::offset, WaitingRecord::state, WaitingRecord::attempt)
			.containsExactly(tuple(0L, DEPENDENCY, 1), tuple(2L, RETRY, 3), tuple(4L, RETRY, 2));
		assertThat(finish("bill", "orders", 4)).containsExactlyInAnyOrder("down #1", "waiting-for-second #2",
				"doomed-waiting-for-third #3", "doomed-waiting-for-third #4");
		this.app.awaitDrained("billing", "orders");
		this.app.awaitDrained("billing.retry", "orders.retry-0");
		assertThat(this.shop.calls("orders")).hasSize(4);
		assertThat(steering().state("bill").throttle()).extracting(SteeringAction::rate, SteeringAction::principal)
			.containsExactly(500.0, "carol");
	}

	@Test
	void firstAttemptInASharedRetryGroupIsStillTheFirst() {
		assertThat(waiting("mail")).extracting(WaitingRecord::offset, WaitingRecord::state, WaitingRecord::attempt)
			.containsExactly(tuple(1L, DEPENDENCY, 1));
	}

	@Test
	void journalKeepsItsHistoryWithAnEditAndEachLettersState() {
		assertThat(this.app.deadLetters().history("ship"))
			.extracting(DeadLetterAction::kind, DeadLetterAction::reason, DeadLetterAction::isEdit)
			.containsExactly(tuple(DeadLetterAction.Kind.DISCARD, "Test parcel", false),
					tuple(DeadLetterAction.Kind.REPLAY, "Wrong postcode", true),
					tuple(DeadLetterAction.Kind.REPLAY, "The carrier is back", false));
		assertThat(this.app.deadLetters().export("ship", Selection.ALL.state(DeadLetter.State.REPLAYED)))
			.extracting(UpgradedApplication::value)
			.containsExactly("dead-edited", "dead-again", "dead-replayed");
		assertThat(this.app.pending("ship"))
			.extracting(UpgradedApplication::value, DeadLetter::offset, (letter) -> letter.past().replays())
			.containsExactly(tuple("dead-pending", 0L, 0), tuple("dead-again", 5L, 1));
		this.app.replayAll("ship");
		assertThat(this.shop.calls("parcels")).containsExactly("dead-pending #1", "dead-again #1");
	}

	private Steering steering() {
		return this.app.deadLetters().steering();
	}

	private List<WaitingRecord> waiting(String operation) {
		assertThat(steering().state(operation).isPaused()).isTrue();
		return steering().waiting(operation, Selection.ALL, 100, null).records();
	}

	/** End a pause and every wait, and return the calls once there are so many. */
	private List<String> finish(String operation, String topic, int calls) {
		assertThat(this.shop.calls(topic)).isEmpty();
		steering().perform(operation, SteeringRequest.resume());
		return eventually().until(() -> {
			steering().perform(operation, SteeringRequest.retryNow(Selection.ALL));
			return this.shop.calls(topic);
		}, (made) -> made.size() >= calls);
	}

	private static Long minutesToWait(WaitingRecord record) {
		return (record.due() != null) ? Duration.between(record.time(), record.due()).toMinutes() : null;
	}

	@EnableAutoConfiguration
	static class Shop extends StoredListeners {

		@KafkaListener(topics = "entries", groupId = "ledger")
		@KafkaListener(topics = "bookings", groupId = "booking")
		@KafkaListener(topics = "orders", groupId = "billing")
		@KafkaListener(topics = "mails", groupId = "mailing")
		@KafkaListener(topics = "parcels", groupId = "shipping")
		void receive(ConsumerRecord<String, String> record) {
			handle(record);
		}

	}

}
