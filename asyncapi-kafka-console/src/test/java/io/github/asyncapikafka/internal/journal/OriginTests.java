package io.github.asyncapikafka.internal.journal;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

import static io.github.asyncapikafka.deadletter.DeadLetter.State.DISCARDED;
import static io.github.asyncapikafka.deadletter.DeadLetter.State.PENDING;
import static io.github.asyncapikafka.deadletter.DeadLetter.State.REPLAYED;
import static io.github.asyncapikafka.deadletter.DeadLetter.State.UNCERTAIN;
import static org.assertj.core.api.Assertions.assertThat;

class OriginTests {

	private static final Uuid JOURNAL_ID = new Uuid(1, 1);

	private static final Uuid OTHER_ID = new Uuid(2, 2);

	private static final long ACTION = Samples.intent("any", DeadLetterAction.Kind.REPLAY).startedAt().toEpochMilli();

	private static final long FAILOVER = ACTION + 60_000;

	private final List<Note> log = new ArrayList<>();

	private Uuid journalId = JOURNAL_ID;

	private Uuid dlqId = Samples.DLQ_ID;

	private long actedAt;

	@Test
	void aJournalThatNeverHadMarksHasLostNone() {
		assertThat(states(-1, 0, ACTION)).containsOnly(PENDING);
	}

	@Test
	void aJournalWithItsOriginHasLostNone() {
		act(DeadLetterAction.Kind.REPLAY, 0);
		assertThat(states(1, 1)).containsExactly(REPLAYED, PENDING);
	}

	@Test
	void lossReachesToTheLastActionAndOutlastsTheEvidence() {
		this.actedAt = ACTION;
		assertThat(states(ACTION, ACTION + 1)).containsExactly(UNCERTAIN, PENDING);
		storeOrigin();
		this.actedAt = 0;
		assertThat(states(ACTION, ACTION + 1)).containsExactly(UNCERTAIN, PENDING);
	}

	@Test
	void aCopyMayLackTheLastActionsSoItsLossReachesToTheFailover() {
		act(DeadLetterAction.Kind.REPLAY, 0);
		this.journalId = OTHER_ID;
		this.dlqId = OTHER_ID;
		assertThat(states(1, FAILOVER, FAILOVER + 1)).containsExactly(UNCERTAIN, UNCERTAIN, PENDING);
	}

	@Test
	void aCopyOfFormat2IsKnownByItsDlq() {
		act(DeadLetterAction.Kind.DISCARD, 0);
		this.log.removeIf((note) -> note.type() == Note.Type.ORIGIN);
		this.actedAt = 0;
		this.dlqId = OTHER_ID;
		assertThat(states(ACTION, FAILOVER)).containsExactly(UNCERTAIN, PENDING);
	}

	@Test
	void aNewDlqHasOnlyLaterLettersAndACopiedOneEarlierOnesToo() {
		act(DeadLetterAction.Kind.REPLAY, 0);
		this.dlqId = OTHER_ID;
		assertThat(states(ACTION + 1, ACTION - 1)).containsExactly(PENDING, UNCERTAIN);
	}

	@Test
	void brokersThatBeginToGiveIdsChangeNothing() {
		this.journalId = Uuid.ZERO_UUID;
		act(DeadLetterAction.Kind.REPLAY, 0);
		this.journalId = JOURNAL_ID;
		assertThat(states(1, 1)).containsExactly(REPLAYED, PENDING);
	}

	@Test
	void aRestoreCountsOnlyUntilTheNextLoss() {
		this.actedAt = ACTION;
		act(DeadLetterAction.Kind.RESTORE, 0);
		act(DeadLetterAction.Kind.DISCARD, 1);
		assertThat(states(1, 1, 1)).containsExactly(PENDING, DISCARDED, UNCERTAIN);
		this.journalId = OTHER_ID;
		assertThat(states(1, 1, 1)).containsExactly(UNCERTAIN, DISCARDED, UNCERTAIN);
	}

	private void act(DeadLetterAction.Kind kind, long offset) {
		String id = kind.name();
		this.log.add(Note.of(Samples.intent(id, kind)));
		storeOrigin();
		this.actedAt = ACTION;
		this.log.addAll(Samples.marks(id, Samples.letters(0, offset)));
		this.log.add(Note.of(id, Samples.status(Progress.State.DONE, 1)));
	}

	private void storeOrigin() {
		this.log.add(Note.of(Origin.of(Samples.SCOPE, contents(), this.dlqId, this.actedAt, FAILOVER)));
	}

	private Contents contents() {
		ContentsBuilder builder = new ContentsBuilder(this.journalId);
		IntStream.range(0, this.log.size())
			.forEach((i) -> builder.apply(Samples.stored(this.log.get(i)), i, ACTION + i));
		return builder.publish();
	}

	/** Return the states of the first letters, which reached the DLQ at these times. */
	private List<DeadLetter.State> states(long... times) {
		LetterStates.InPartition states = Samples.states(contents(),
				new TopicOffsets(this.dlqId, Map.of(), Map.of(0, 10L), 0), this.actedAt, FAILOVER);
		return IntStream.range(0, times.length).mapToObj((i) -> states.of(i, times[i])).toList();
	}

}
