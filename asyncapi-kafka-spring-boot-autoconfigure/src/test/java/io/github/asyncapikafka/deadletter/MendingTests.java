package io.github.asyncapikafka.deadletter;

import java.math.BigDecimal;
import java.util.stream.Stream;

import com.google.protobuf.StringValue;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.support.Calls;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.common.serialization.Deserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.util.Assert;
import org.springframework.util.function.ThrowingSupplier;

import static io.github.asyncapikafka.deadletter.Desk.act;
import static io.github.asyncapikafka.deadletter.Desk.finish;
import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

/** Letters in Protobuf are read, searched and replayed with another value. */
@NeedsBroker
class MendingTests {

	private static final Masking CARDS = (name, text) -> text.replaceAll("\"\\d{16}\"", "\"****\"");

	private static final Scenario app = new Scenario();

	private static DeadLetters deadLetters;

	@BeforeAll
	static void start() {
		deadLetters = app.billing("10ms")
			.with("asyncapi.kafka.dead-letters.editing=true",
					"spring.kafka.consumer.value-deserializer=" + Prices.class.getName())
			.start(PriceListener.class)
			.getBean(DeadLetters.class);
	}

	@AfterAll
	static void close() {
		app.close();
	}

	@BeforeEach
	void clear() {
		act(deadLetters, DeadLetterAction.Kind.DISCARD, Selection.ALL);
	}

	@Test
	void decodedValueIsShownSearchedAndMasked() {
		bury(price("Zoë"));
		bury(price("4111111111111111"));
		bury(new byte[] { -1 });
		assertThat(deadLetters.list("bill", 10, null).records())
			.extracting(DeadLetter::decoded, (letter) -> letter.decodingProblem() != null)
			.containsExactly(tuple("{\"value\":\"Zoë\"}", false), tuple("{\"value\":\"4111111111111111\"}", false),
					tuple(null, true));
		DeadLetterPage found = deadLetters.list("bill", Selection.ALL.contains("\"value\": \"Zoë\""), 10, null);
		assertThat(found).extracting("matching", "undecoded").containsExactly(1L, 1L);

		DeadLetters masked = deadLetters.masked(CARDS);
		DeadLetter card = masked.list("bill", 10, null).records().get(1);
		assertThat(card).extracting("decoded", "valueMasked").containsExactly("{\"value\":\"****\"}", true);
		assertThat(card.value()).asString().doesNotContain("4111");
		assertThat(masked.list("bill", Selection.ALL.contains("4111"), 10, null).records()).isEmpty();
	}

	@Test
	void editReachesTheListenerAndBothValuesStayInTheHistory() {
		long offset = bury(price("12,50"));
		Progress again = act(deadLetters, edit(offset, price("12;50")));
		assertThat(again.failed()).isOne();
		DeadLetter second = eventually()
			.until(() -> deadLetters.list("bill", 1, null).records(), (all) -> !all.isEmpty())
			.get(0);
		assertThat(second.value()).isEqualTo(price("12;50"));

		assertThat(act(deadLetters, edit(second.offset(), price("12.50"))).succeeded()).isOne();
		assertThat(app.calls.of("billing")).containsOnlyOnce("12.50").doesNotContain("12,50");
		LetterHistory history = deadLetters.find("bill", 0, second.offset());
		assertThat(history.letter().value()).isEqualTo(price("12;50"));
		assertThat(history.letter().lastAction()).extracting("principal", "reason", "edited")
			.containsExactly("ada", "A comma", true);
		assertThat(history.edits()).extracting("original", "value")
			.containsExactly(tuple(price("12,50"), price("12;50")), tuple(price("12;50"), price("12.50")));
	}

	@Test
	void editThatCouldDoHarmIsRefused() {
		long offset = bury(price("4111111111111111"));
		ActionRequest edit = edit(offset, price("1"));
		assertThatThrownBy(() -> deadLetters.start("bill", edit.by("ada", null)))
			.hasMessageContaining("needs a 'reason'");
		assertThatThrownBy(() -> edit.by("ada", " \u200b")).hasMessageContaining("is blank");
		assertThatThrownBy(() -> deadLetters.start("bill", edit.value(new byte[600_000])))
			.hasMessageContaining("at most 524288 bytes");
		assertThatThrownBy(() -> deadLetters.start("bill", edit(offset + 1, price("1"))))
			.hasMessageContaining("has no dead letter at");
		assertThatThrownBy(() -> deadLetters.masked(CARDS).start("bill", edit.value(Scenario.bytes("******"))))
			.hasMessageContaining("still has the mask");
		assertThatThrownBy(
				() -> ActionRequest.of(DeadLetterAction.Kind.REPLAY, Selection.ALL.offsets("0:1-2")).value(price("1")))
			.hasMessageContaining("one position");
		assertThat(deadLetters.dryRun("bill", edit).progress().records()).isOne();
	}

	@Test
	void snapshotTakesNoMoreThanItCountedWhenADeserializerRecovers() {
		bury(price("late"));
		bury(price("latest"));
		ActionRequest discard = ActionRequest.of(DeadLetterAction.Kind.DISCARD,
				Selection.ALL.contains("{\"value\":\"late"));
		Prices.refused = "late";
		Preview preview = deadLetters.dryRun("bill", discard);
		Prices.refused = null;
		assertThat(preview.progress().records()).isOne();
		Progress progress = finish(deadLetters.start("bill",
				ActionRequest.of(DeadLetterAction.Kind.DISCARD, Selection.ALL.snapshot(preview.snapshot()))));
		assertThat(progress.problem()).contains("more than the 1 letters");
		assertThat(deadLetters.list("bill", 1, null).backlog().pending()).isEqualTo(2);
	}

	@Test
	void causeHasItsMostFrequentMessagesAndAPageItsPlace() {
		Stream.of("rare", "usual", "usual", "other", "usual", "other")
			.forEach((message) -> app.broker.send(app.name("bill.dlq"), null, price("1"),
					HeaderValues.of(KafkaHeaders.EXCEPTION_MESSAGE, message)));
		CauseReport.Cause cause = deadLetters.causes("bill", Selection.ALL).causes().get(0);
		assertThat(cause).extracting("sampleMessage", "distinctMessages", "arriving").containsExactly("rare", 3L, true);
		assertThat(cause.messages()).extracting("text", "count")
			.containsExactly(tuple("usual", 3L), tuple("other", 2L), tuple("rare", 1L));
		assertThat(deadLetters.list("bill", 2, deadLetters.list("bill", 3, null).next()))
			.extracting("preceding", "matching")
			.containsExactly(3L, 6L);
	}

	private static ActionRequest edit(long offset, byte[] value) {
		return ActionRequest.of(DeadLetterAction.Kind.REPLAY, Selection.ALL.offsets("0:" + offset))
			.by("ada", "A comma")
			.value(value);
	}

	private static long bury(byte[] value) {
		return app.broker.send(app.name("bill.dlq"), null, value).offset();
	}

	private static byte[] price(String text) {
		return StringValue.of(text).toByteArray();
	}

	public static final class Prices implements Deserializer<StringValue> {

		static volatile String refused;

		@Override
		public StringValue deserialize(String topic, byte[] data) {
			StringValue price = ThrowingSupplier.of(() -> StringValue.parseFrom(data)).get();
			Assert.state(!price.getValue().equals(refused), "The registry is away");
			return price;
		}

	}

	record PriceListener(Calls calls) {

		@KafkaListener(topics = "${p}.orders", groupId = "${p}.billing")
		void bill(StringValue price) {
			this.calls.note("billing", new BigDecimal(price.getValue()).toString());
		}

	}

}
