package io.github.asyncapikafka.stored;

import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.kafka.annotation.KafkaListener;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

/**
 * An application that is upgraded from 0.1.0 goes on where that version stopped.
 */
@NeedsBroker
class StoredDataTests {

	@AutoClose
	private final UpgradedApplication app = new UpgradedApplication();

	private Shop shop;

	@BeforeEach
	void upgrade() throws Exception {
		this.shop = this.app.start("0.1.0", Shop.class);
		this.app.awaitDrained("billing", "orders");
		this.app.awaitDrained("billing.retry", "billing.orders.retry-0", "billing.orders.retry-1",
				"billing.refunds.retry-0");
	}

	@Test
	void waitingRetriesRunOnceAndFinishedOnesDoNot() {
		this.app.stop();
		assertThat(this.shop.calls).containsExactlyInAnyOrder(call("bill", "unread-order"),
				call("bill", "waiting-for-second"), call("bill", "waiting-for-third"), call("refund", "waiting-refund"),
				// Its second attempt, and then the one that is left
				call("bill", "waiting-and-doomed"), call("bill", "waiting-and-doomed"));
	}

	@Test
	void pendingLettersKeepTheirFailures() {
		assertThat(this.app.pending("bill"))
			.extracting(UpgradedApplication::value, (letter) -> letter.failure().topic(),
					(letter) -> letter.failure().offset(), (letter) -> letter.failure().attempts())
			.containsExactly(tuple("pending-order-1", "orders", 4L, 3), tuple("pending-order-2", "orders", 5L, 3),
					tuple("waiting-and-doomed", "orders", 8L, 3));
		assertThat(this.app.pending("bill")).extracting(DeadLetter::failure).allSatisfy((failure) -> {
			assertThat(failure.groupId()).isEqualTo("billing");
			assertThat(failure.exception()).isEqualTo(IllegalStateException.class.getName());
			assertThat(failure.message()).contains("Declined");
		});
	}

	@Test
	void exactlyThePendingLettersAreListedAndReplayed() {
		this.shop.mended = true;
		// One at a time, since moving a cursor in the shared DLQ must not move the others
		assertReplays("refund", "pending-refund");
		assertReplays("credit", "pending-return");
		assertReplays("restock", "discarded-return", "pending-return");
		assertReplays("bill", "pending-order-1", "pending-order-2", "waiting-and-doomed");
		assertThat(this.app.deadLetters().backlogs()).hasSize(4).allMatch((backlog) -> backlog.pending() == 0);
	}

	private void assertReplays(String operation, String... values) {
		assertThat(this.app.pending(operation)).extracting(UpgradedApplication::value).containsExactly(values);
		this.shop.calls.clear();
		this.app.replayAll(operation);
		assertThat(this.shop.calls)
			.containsExactlyInAnyOrderElementsOf(Stream.of(values).map((value) -> call(operation, value)).toList());
	}

	/** Each stored record has its value as its key, and the same header. */
	private static Call call(String operation, String value) {
		return new Call(operation, value, value, "00ff");
	}

	record Call(String operation, String key, String value, String tag) {
	}

	@EnableAutoConfiguration
	static class Shop {

		final List<Call> calls = new CopyOnWriteArrayList<>();

		volatile boolean mended;

		@KafkaListener(topics = "orders", groupId = "billing")
		void bill(ConsumerRecord<String, String> record) {
			handle("bill", record);
		}

		@KafkaListener(topics = "refunds", groupId = "billing")
		void refund(ConsumerRecord<String, String> record) {
			handle("refund", record);
		}

		@KafkaListener(topics = "returns", groupId = "billing")
		void credit(ConsumerRecord<String, String> record) {
			handle("credit", record);
		}

		@KafkaListener(topics = "returns", groupId = "stock")
		void restock(ConsumerRecord<String, String> record) {
			handle("restock", record);
		}

		private void handle(String operation, ConsumerRecord<String, String> record) {
			this.calls.add(new Call(operation, record.key(), record.value(),
					HexFormat.of().formatHex(record.headers().lastHeader("tag").value())));
			if (record.value().endsWith("doomed") && !this.mended) {
				throw new IllegalStateException("Declined");
			}
		}

	}

}
