package io.github.asyncapikafka.internal.journal;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class ContentsBuilderTests {

	private static final TopicOffsets DLQ = new TopicOffsets(Samples.DLQ_ID, Map.of(), Map.of(0, 10_000L), 0);

	private final List<Note> log = new ArrayList<>();

	@Property(seed = "1", tries = 200)
	void compactionChangesNothing(@ForAll long seed) {
		Random random = new Random(seed);
		List<Note> log = interleaved(random,
				Stream.of("a", "b", "c").map((id) -> life(id, random)).collect(Collectors.toList()));
		// The broker has cleaned the log up to some offset, and may have dropped
		// tombstones
		int cleaned = random.nextInt(log.size() + 1);
		boolean keepsTombstones = random.nextBoolean();
		IntPredicate survives = (offset) -> offset >= cleaned
				|| ((keepsTombstones || log.get(offset).value() != null) && log.subList(offset + 1, cleaned)
					.stream()
					.noneMatch((later) -> later.type() == log.get(offset).type()
							&& later.subject().equals(log.get(offset).subject())));
		assertThat(build(log, survives)).usingRecursiveComparison()
			.ignoringFieldsMatchingRegexes(".*readAt")
			.isEqualTo(build(log, (offset) -> true));
	}

	@Test
	void aDiscardCountsOnceItIsDoneAndAReplayLetterByLetter() {
		begin("discard", DeadLetterAction.Kind.DISCARD, 1);
		begin("replay", DeadLetterAction.Kind.REPLAY, 2);
		assertThat(states(1, 2)).containsExactly(DeadLetter.State.PENDING, DeadLetter.State.REPLAYED);
		this.log.add(Note.of("discard", Samples.status(Progress.State.DONE, 1)));
		assertThat(states(1, 2)).containsExactly(DeadLetter.State.DISCARDED, DeadLetter.State.REPLAYED);
	}

	@Test
	void anActionRunsUntilItIsClosedWhateverThisMachinesClockSays() {
		ContentsBuilder builder = new ContentsBuilder(Uuid.ZERO_UUID);
		long brokersTime = System.currentTimeMillis() - 60_000;
		builder.apply(Note.of(Samples.intent("a", DeadLetterAction.Kind.REPLAY)), 0, brokersTime);
		builder.apply(Note.of("a", Samples.status(Progress.State.RUNNING, 1)), 1, brokersTime);
		assertThat(builder.publish().find("a").status().state()).isEqualTo(Progress.State.RUNNING);
		builder.apply(Note.bare(Note.Type.CLOSED, "a"), 2, brokersTime + 21_000);
		assertThat(builder.publish().find("a").status().state()).isEqualTo(Progress.State.FAILED);
	}

	@Test
	void aRestoreUndoesOnlyADiscard() {
		for (DeadLetterAction.Kind kind : List.of(DeadLetterAction.Kind.REPLAY, DeadLetterAction.Kind.DISCARD,
				DeadLetterAction.Kind.RESTORE)) {
			begin(kind.name(), kind, switch (kind) {
				case REPLAY -> new long[] { 1 };
				case DISCARD -> new long[] { 2, 3 };
				default -> new long[] { 1, 2 };
			});
			this.log.add(Note.of(kind.name(), Samples.status(Progress.State.DONE, 2)));
		}
		assertThat(states(1, 2, 3)).containsExactly(DeadLetter.State.REPLAYED, DeadLetter.State.PENDING,
				DeadLetter.State.DISCARDED);
	}

	@Test
	void aDiscardThatAnotherInstanceClosedFirstTakesNothing() {
		begin("a", DeadLetterAction.Kind.DISCARD, 1);
		this.log.add(Note.bare(Note.Type.CLOSED, "a"));
		this.log.add(Note.of("a", Samples.status(Progress.State.DONE, 1)));
		assertThat(contents().find("a").status().state()).isEqualTo(Progress.State.FAILED);
		assertThat(states(1)).containsExactly(DeadLetter.State.PENDING);
	}

	@Test
	void anEndSurvivesALateReportAndALateClosing() {
		begin("a", DeadLetterAction.Kind.DISCARD, 1);
		this.log.add(Note.of("a", Samples.status(Progress.State.DONE, 1)));
		this.log.add(Note.of("a", Samples.status(Progress.State.RUNNING, 0)));
		this.log.add(Note.bare(Note.Type.CLOSED, "a"));
		assertThat(contents().find("a").status()).isEqualTo(Samples.status(Progress.State.DONE, 1));
	}

	@Test
	void marksOfAnEarlierTopicWithTheSameNameAreIgnored() {
		begin("a", DeadLetterAction.Kind.REPLAY, 1);
		TopicOffsets recreated = new TopicOffsets(new Uuid(1, 2), Map.of(), DLQ.ends(), 0);
		assertThat(Samples.states(contents(), recreated, 0, 0).of(1, Long.MAX_VALUE))
			.isEqualTo(DeadLetter.State.PENDING);
	}

	@Test
	void publishedContentsNeverChange() {
		ContentsBuilder builder = new ContentsBuilder(Uuid.ZERO_UUID);
		builder.apply(Note.of(Samples.intent("a", DeadLetterAction.Kind.REPLAY)), 0, 0);
		builder.apply(Samples.marks("a", Samples.letters(0, 1)).get(0), 1, 0);
		Contents before = builder.publish();
		builder.apply(Samples.marks("a", Samples.letters(0, 1, 2)).get(0), 2, 0);
		assertThat(Samples.positions(builder.publish().find("a").letters())).containsExactly("0:1", "0:2");
		assertThat(Samples.positions(before.find("a").letters())).containsExactly("0:1");
	}

	private void begin(String id, DeadLetterAction.Kind kind, long... offsets) {
		this.log.add(Note.of(Samples.intent(id, kind)));
		this.log.add(Note.of(id, ActionStatus.BEGUN));
		this.log.addAll(Samples.marks(id, Samples.letters(0, offsets)));
	}

	private Contents contents() {
		return build(this.log, (offset) -> true);
	}

	private List<DeadLetter.State> states(long... offsets) {
		return LongStream.of(offsets)
			.mapToObj((offset) -> Samples.states(contents(), DLQ, 0, 0).of(offset, 1))
			.toList();
	}

	private static Contents build(List<Note> log, IntPredicate present) {
		ContentsBuilder builder = new ContentsBuilder(Uuid.ZERO_UUID);
		IntStream.range(0, log.size())
			.filter(present)
			.forEach((offset) -> builder.apply(Samples.stored(log.get(offset)), offset, 1000L * offset));
		return builder.publish();
	}

	/** Return the notes of one action, up to a random point in its life. */
	private static Deque<Note> life(String id, Random random) {
		DeadLetterAction.Kind[] kinds = DeadLetterAction.Kind.values();
		List<Note> notes = new ArrayList<>(List.of(Note.of(Samples.intent(id, kinds[random.nextInt(kinds.length)]))));
		OffsetSet marked = new OffsetSet();
		for (int i = random.nextInt(5); i > 0; i--) {
			marked.add(0, random.nextInt(10_000));
			notes.addAll(Samples.marks(id, marked));
			notes.add(Note.of(id, Samples.status(Progress.State.RUNNING, marked.size())));
		}
		List<Note> endings = new ArrayList<>(List.of(Note.stop(id, "bob"), Note.bare(Note.Type.CLOSED, id),
				Note.of(id, Samples.status(Progress.State.DONE, marked.size()))));
		Collections.shuffle(endings, random);
		notes.addAll(endings);
		notes.add(Note.of(new Floor(Samples.SCOPE, Samples.DLQ_ID, Map.of(0, (long) random.nextInt(10_000)))));
		notes.add(Note.of(new Origin(new Scope("bill.dlq", "orders", "group" + random.nextInt(2)), Uuid.ZERO_UUID,
				random.nextInt(10), -1)));
		// Pruning deletes the marks first, and then the rest
		Samples.marks(id, marked).forEach((note) -> notes.add(note.deleted()));
		Stream.of(Note.Type.ACTION, Note.Type.PROGRESS, Note.Type.STOP, Note.Type.END, Note.Type.CLOSED)
			.forEach((type) -> notes.add(new Note(type, id, null)));
		return new ArrayDeque<>(notes.subList(0, 1 + random.nextInt(notes.size())));
	}

	private static List<Note> interleaved(Random random, List<Deque<Note>> lives) {
		List<Note> log = new ArrayList<>();
		while (!lives.isEmpty()) {
			log.add(lives.get(random.nextInt(lives.size())).removeFirst());
			lives.removeIf(Deque::isEmpty);
		}
		return log;
	}

}
