package io.github.asyncapikafka.deadletter;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

import static io.github.asyncapikafka.deadletter.DeadLetterAction.Kind.DISCARD;
import static io.github.asyncapikafka.deadletter.DeadLetterAction.Kind.REPLAY;
import static io.github.asyncapikafka.deadletter.DeadLetterAction.Kind.RESTORE;
import static io.github.asyncapikafka.deadletter.Desk.act;
import static io.github.asyncapikafka.deadletter.Desk.values;
import static io.github.asyncapikafka.support.Scenario.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

/**
 * Choosing among the letters of an incident with three interleaved causes.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@NeedsBroker
class SelectionTests {

	private static final int LETTERS = 1800;

	@AutoClose
	private final Scenario scenario = new Scenario();

	private volatile boolean mended;

	private DeadLetters deadLetters;

	private int incidents;

	private String prefix;

	@BeforeAll
	void start() {
		this.deadLetters = this.scenario.errorTopics("{ partitions: 2 }").billing().start((record) -> {
			if (this.mended) {
				return;
			}
			if (record.value().endsWith("rate")) {
				throw new IllegalStateException("No rate for " + record.key());
			}
			if (record.value().endsWith("stock")) {
				throw new IllegalStateException("Sold out");
			}
			throw new UnsupportedOperationException("Unreadable", new NumberFormatException("NaN"));
		}).getBean(DeadLetters.class);
	}

	@BeforeEach
	void incident() {
		act(this.deadLetters, DISCARD, Selection.ALL);
		this.prefix = "i" + this.incidents++ + "-";
		arrive(LETTERS, (i) -> this.prefix + i + List.of("-rate", "-stock", "-amount").get(i % 3));
	}

	@Test
	void eachCauseHasTheSelectionThatTakesIt() {
		List<CauseReport.Cause> causes = this.deadLetters.causes("bill", Selection.ALL).causes();
		assertThat(causes)
			.extracting(CauseReport.Cause::exception, CauseReport.Cause::listenerException, CauseReport.Cause::count)
			.containsExactlyInAnyOrder(
					tuple("java.lang.IllegalStateException", "java.lang.IllegalStateException", 600L),
					tuple("java.lang.IllegalStateException", "java.lang.IllegalStateException", 600L),
					tuple("java.lang.NumberFormatException", "java.lang.UnsupportedOperationException", 600L));
		assertThat(causes).allSatisfy((cause) -> {
			assertThat(cause.place()).contains("SelectionTests.java:");
			assertThat(cause.arrivals().stream().mapToLong(Long::longValue).sum()).isEqualTo(600);
			assertThat(count(cause.selection().from(cause.first()).to(cause.last()))).isEqualTo(600);
			assertThat(count(cause.selection().to(cause.first().minusMillis(1)))).isZero();
			assertThat(count(cause.selection().from(cause.last().plusMillis(1)))).isZero();
		});
		Selection rates = causes.stream()
			.filter((cause) -> cause.sampleMessage().startsWith("No rate"))
			.findAny()
			.orElseThrow()
			.selection();
		assertThat(replay(rates)).hasSize(600).doesNotHaveDuplicates().allMatch((value) -> value.endsWith("rate"));
		assertThat(replay(rates)).isEmpty();
		assertThat(this.deadLetters.causes("bill", Selection.ALL).causes()).hasSize(2);
	}

	@Test
	void allFieldsMustMatch() {
		assertThat(count(Selection.ALL.exception("java.lang.NumberFormatException"))).isEqualTo(600);
		assertThat(count(Selection.ALL.exception("UnsupportedOperationException"))).isEqualTo(600);
		assertThat(count(Selection.ALL.exception("Exception"))).isZero();
		assertThat(count(Selection.ALL.message("Sold"))).isEqualTo(600);
		assertThat(count(Selection.ALL.message("Sold").contains("-rate"))).isZero();
		assertThat(count(Selection.ALL.key(this.prefix + "1"))).isZero();
		List<String> paged = new ArrayList<>();
		String after = null;
		do {
			DeadLetterPage page = this.deadLetters.list("bill", Selection.ALL.contains("0-rate"), 25, after);
			paged.addAll(values(page));
			after = page.next();
		}
		while (after != null);
		assertThat(paged).hasSize(60).doesNotHaveDuplicates();
	}

	@Test
	void lettersFarApartAreReplayedAloneAndAgainOnlyWhenAsked() {
		String last = this.prefix + "1799-amount";
		DeadLetter letter = this.deadLetters.list("bill", Selection.ALL.key(last), 10, null).records().get(0);
		assertThat(replay(Selection.ALL.key(last))).containsExactly(last);
		Selection position = Selection.ALL.offsets(letter.partition() + ":" + letter.offset());
		assertThat(replay(position)).isEmpty();
		assertThat(replay(position.state(DeadLetter.State.REPLAYED))).containsExactly(last);
		assertThat(this.deadLetters.find("bill", letter.partition(), letter.offset()).letter().past().replays())
			.isEqualTo(2);
		assertThat(replay(Selection.ALL.offsets("%d:%d,%1$d:%d-%d".formatted(letter.partition(), letter.offset() - 800,
				letter.offset() - 2, letter.offset() + 9))))
			.hasSize(3);
		assertThat(count(Selection.ALL)).isEqualTo(LETTERS - 4);
	}

	@Test
	void snapshotTakesWhatWasCountedAndNothingThatCameLater() {
		Selection stock = Selection.ALL.message("Sold out");
		act(this.deadLetters, ActionRequest.of(DISCARD, stock).by("ada", "By mistake").limit(5));
		List<String> counted = values(this.deadLetters.list("bill", stock, 8, null));
		Selection snapshot = Selection.ALL
			.snapshot(this.deadLetters.dryRun("bill", ActionRequest.of(DISCARD, stock).limit(8)).snapshot());
		assertThat(act(this.deadLetters, RESTORE, stock.contains(this.prefix)).records()).isEqualTo(5);
		arrive(100, (i) -> "late-stock");
		assertThat(act(this.deadLetters, DISCARD, snapshot).records()).isEqualTo(8);
		assertThat(values(this.deadLetters.list("bill",
				Selection.ALL.contains(this.prefix).state(DeadLetter.State.DISCARDED), 100, null)))
			.isEqualTo(counted);
		act(this.deadLetters, RESTORE, stock.contains(this.prefix));
		assertThat(act(this.deadLetters, DISCARD, snapshot).records()).isZero();
		assertThat(this.deadLetters.history("bill").get(4))
			.extracting(DeadLetterAction::principal, DeadLetterAction::reason, DeadLetterAction::selection,
					(action) -> action.progress().records())
			.containsExactly("ada", "By mistake", stock, 5L);
	}

	@Test
	void causesDoNotTellWhetherAMaskedKeyExists() {
		DeadLetters masked = this.deadLetters.masked((name, text) -> name.equals("key") ? "***" : text);
		this.scenario.broker.producer()
			.send(new ProducerRecord<>(this.scenario.name("bill.dlq"), 0, System.currentTimeMillis() - 3_600_000,
					Scenario.bytes("secret"), Scenario.bytes("old")));
		this.scenario.broker.producer().flush();
		Selection secret = Selection.ALL.key("secret");
		Instant arrival = this.deadLetters.causes("bill", secret).causes().get(0).first();
		CauseReport report = masked.causes("bill", secret);
		assertThat(report.causes()).isEmpty();
		assertThat(report.arrivalsFrom()).isAfter(arrival);
	}

	@Test
	void placeShowsNothingOfAValueThatTheMessageQuotes() {
		String value = "note\n\tat 4111111111111111\nrate";
		arrive(1, (i) -> value);
		assertThat(this.deadLetters.causes("bill", Selection.ALL.key(value)).causes()).singleElement()
			.satisfies((cause) -> assertThat(String.valueOf(cause.place())).doesNotContain("4111"));
	}

	private void arrive(int count, IntFunction<String> value) {
		long expected = count(Selection.ALL) + count;
		this.mended = false;
		this.scenario.sendAll("orders", count, value);
		eventually().until(() -> count(Selection.ALL) == expected);
	}

	private long count(Selection selection) {
		return this.deadLetters.dryRun("bill", ActionRequest.of(REPLAY, selection)).progress().records();
	}

	private List<String> replay(Selection selection) {
		this.mended = true;
		int before = this.scenario.calls.of("billing").size();
		act(this.deadLetters, REPLAY, selection);
		return this.scenario.calls.of("billing").stream().skip(before).toList();
	}

}
