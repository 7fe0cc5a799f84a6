package io.github.asyncapikafka.internal.journal;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.Progress;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.From;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

class NoteTests {

	@Property(seed = "1", tries = 200)
	void anIntentComesBack(@ForAll DeadLetterAction.Kind kind, @ForAll("text") String group,
			@ForAll("text") String principal, @ForAll("optionalText") String reason,
			@ForAll @Size(max = 4) Map<@From("text") String, @From("text") String> selection, @ForAll("ids") Uuid dlqId,
			@ForAll @LongRange(max = 4_000_000_000_000L) long millis) {
		Intent intent = new Intent("id", new Scope("dlq", "orders", group), dlqId, kind, principal, reason, selection,
				Instant.ofEpochMilli(millis));
		assertThat(Samples.stored(Note.of(intent)).intent()).isEqualTo(intent);
	}

	@Property(seed = "2", tries = 200)
	void aStatusComesBack(@ForAll Progress.State state, @ForAll long records, @ForAll long total,
			@ForAll long succeeded, @ForAll long failed, @ForAll("optionalText") String problem) {
		ActionStatus status = new ActionStatus(state, records, total, succeeded, failed, problem);
		Note note = Samples.stored(Note.of("id", status));
		assertThat(note.status()).isEqualTo(status);
		assertThat(note.type()).isEqualTo((state == Progress.State.RUNNING) ? Note.Type.PROGRESS : Note.Type.END);
	}

	@Property(seed = "3", tries = 200)
	void aBlockComesBack(@ForAll("ids") Uuid dlqId, @ForAll @IntRange(max = 100_000) int partition,
			@ForAll @LongRange(max = 1L << 40) long number, @ForAll @Size(max = 512) byte[] bitmap) {
		Block block = new Block(dlqId, partition, number * 4096, bitmap);
		assertThat(Samples.stored(Note.of("id", block)).block()).usingRecursiveComparison().isEqualTo(block);
	}

	@Property(seed = "4", tries = 200)
	void aFloorComesBack(@ForAll("text") String group, @ForAll("ids") Uuid dlqId,
			@ForAll @Size(max = 20) Map<Integer, Long> offsets) {
		Floor floor = new Floor(new Scope("dlq", "orders", group + "/with/slashes"), dlqId, offsets);
		assertThat(Samples.stored(Note.of(floor)).floor()).isEqualTo(floor);
	}

	@Test
	void theBytesAreThoseOfFormat2() {
		assertThat(Stream
			.of(Note.of(Samples.intent("a", DeadLetterAction.Kind.DISCARD)),
					Note.of("a", Samples.status(Progress.State.RUNNING, 2)),
					Samples.marks("a", Samples.letters(1, 4096, 4105)).get(0), Note.stop("a", "bob"),
					Note.of("a", Samples.status(Progress.State.STOPPED, 3)), Note.bare(Note.Type.CLOSED, "a"),
					Note.of(new Floor(Samples.SCOPE, Samples.DLQ_ID, Map.of(0, 7L))), Note.bare(Note.Type.CLOCK, "now"))
			.map(NoteTests::line)
			.collect(Collectors.joining())).isEqualTo(
					"""
							2/action/a {"dlq":"bill.dlq","dlqId":"m1Yk0cBvQ0W3hXo2Jq8x1g","topic":"orders","groupId":"billing","action":"discard","principal":"ada","reason":null,"startedAt":"2026-03-02T09:15:00Z","selection":{}}
							2/progress/a {"state":"running","records":2,"total":10,"succeeded":2,"failed":0,"problem":null}
							2/marks/a/1/4096 {"dlqId":"m1Yk0cBvQ0W3hXo2Jq8x1g","partition":1,"start":4096,"bitmap":"AQI="}
							2/stop/a {"principal":"bob"}
							2/end/a {"state":"stopped","records":3,"total":10,"succeeded":3,"failed":0,"problem":null}
							2/closed/a {}
							2/floor/bill.dlq/orders/billing {"dlq":"bill.dlq","dlqId":"m1Yk0cBvQ0W3hXo2Jq8x1g","topic":"orders","groupId":"billing","offsets":{"0":7}}
							2/clock/now {}
							""");
	}

	/** That version knows neither kind of record, and refuses the selection's field. */
	@Test
	void whatIsNewInFormat3IsStoredWhereVersion020PassesOverIt() {
		Intent edit = new Intent("a", Samples.SCOPE, Samples.DLQ_ID, DeadLetterAction.Kind.REPLAY, "ada", "Typo",
				Map.of("takenBy", "b"), Instant.EPOCH, new byte[] { -1 });
		assertThat(line(Note.of(edit))).contains("\"selection\":{},\"takenBy\":\"b\",\"value\":\"/w==\"");
		assertThat(Samples.stored(Note.of(edit)).intent()).usingRecursiveComparison().isEqualTo(edit);
		Bookmark bookmark = new Bookmark(Samples.SCOPE, false, Samples.DLQ_ID, Map.of(1, 5000L),
				Samples.letters(1, 3, 4100));
		assertThat(line(Note.of(bookmark))).startsWith("2/progress/bookmark/bill.dlq/orders/billing/shared ")
			.contains("\"1\":{\"end\":5000,\"open\":[3,4100]}");
		assertThat(line(Note.of(Samples.stored(Note.of(bookmark)).bookmark()))).isEqualTo(line(Note.of(bookmark)));
	}

	@Test
	void aDeletionIsATombstoneWithTheSameKey() {
		Note note = Note.stop("a", "bob");
		assertThat(note.deleted().write("journal").key()).isEqualTo(note.write("journal").key());
		assertThat(Samples.stored(note.deleted())).isEqualTo(new Note(Note.Type.STOP, "a", null));
	}

	@ParameterizedTest
	@CsvSource({ "3/stop/a, {}", "2/unknown/a, {}", "2/stop, {}", "2/stop/a, no JSON" })
	void anyOtherRecordIsRefused(String key, String value) {
		assertThatRuntimeException().isThrownBy(
				() -> Samples.read(key.getBytes(StandardCharsets.UTF_8), value.getBytes(StandardCharsets.UTF_8)));
	}

	private static String line(Note note) {
		ProducerRecord<byte[], byte[]> record = note.write("journal");
		return new String(record.key(), StandardCharsets.UTF_8) + " "
				+ new String(record.value(), StandardCharsets.UTF_8) + "\n";
	}

	@Provide
	Arbitrary<String> text() {
		return Arbitraries.strings()
			.ascii()
			.withChars("é€\u2028")
			.ofMaxLength(40)
			.map((text) -> text.replace("€", "😀"));
	}

	@Provide
	Arbitrary<String> optionalText() {
		return text().injectNull(0.2);
	}

	@Provide
	Arbitrary<Uuid> ids() {
		return Combinators.combine(Arbitraries.longs(), Arbitraries.longs()).as(Uuid::new);
	}

}
