package io.github.asyncapikafka.internal.journal;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import io.github.asyncapikafka.deadletter.DeadLetterAction;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsResult;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.UnstableOffsetCommitException;
import org.apache.kafka.common.internals.KafkaFutureImpl;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.mockito.ArgumentMatchers.argThat;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.BDDMockito.given;
import static org.mockito.Mockito.mock;

class ReceiptsTests {

	private static final Intent INTENT = Samples.intent("m1Yk0cBvQ0W3hXo2Jq8x1g", DeadLetterAction.Kind.REPLAY);

	@Test
	void offsetsAreDistancesInBase36() {
		OffsetSet letters = Samples.letters(0, 17, 18, 21);
		letters.add(1, 100);
		assertThat(Receipts.write("id", letters).metadata()).isEqualTo("r2 id 0:h,1,3 1:2s");
	}

	@Property(seed = "1", tries = 100)
	void lettersComeBack(@ForAll @Size(max = Receipts.MOST_LETTERS) List<@LongRange(max = 1L << 45) Long> offsets) {
		OffsetSet letters = new OffsetSet();
		offsets.forEach((offset) -> letters.add((int) (offset % 7), offset));
		assertThat(read(Receipts.write(INTENT.id(), letters))).isEqualTo(Samples.positions(letters));
	}

	@Test
	void theMostLettersFitIntoACommitEvenEachOnAPartitionOfItsOwn() {
		OffsetSet letters = new OffsetSet();
		IntStream.range(0, Receipts.MOST_LETTERS).forEach((i) -> letters.add(9000 + i, 50_000_000_000L));
		assertThat(Receipts.write(INTENT.id(), letters).metadata()).hasSizeLessThanOrEqualTo(4096);
	}

	@Test
	void otherCommitsOfTheGroupAreNoReceipts() {
		assertThat(read(Receipts.write(INTENT.id() + "2", Samples.letters(0, 1)))).isEmpty();
		assertThat(read(new OffsetAndMetadata(5, "v1 " + INTENT.id() + " *=0"))).isEmpty();
		assertThat(read(null)).isEmpty();
	}

	@Test
	void aDeniedGroupHasNoneButAnUndecidedTransactionFails() {
		assertThat(Receipts.read(failing(new GroupAuthorizationException("denied")), INTENT).isEmpty()).isTrue();
		assertThatExceptionOfType(UnstableOffsetCommitException.class)
			.isThrownBy(() -> Receipts.read(failing(new UnstableOffsetCommitException("open")), INTENT));
	}

	private static List<String> read(OffsetAndMetadata commit) {
		return Samples.positions(
				Receipts.read(
						answering(KafkaFuture
							.completedFuture(Collections.singletonMap(new TopicPartition("journal", 0), commit))),
						INTENT));
	}

	private static Admin failing(KafkaException failure) {
		KafkaFutureImpl<Map<TopicPartition, OffsetAndMetadata>> answer = new KafkaFutureImpl<>();
		answer.completeExceptionally(failure);
		return answering(answer);
	}

	/**
	 * Return a client that answers only for the replay's group, and only for stable
	 * offsets.
	 */
	private static Admin answering(KafkaFuture<Map<TopicPartition, OffsetAndMetadata>> answer) {
		ListConsumerGroupOffsetsResult result = mock();
		given(result.partitionsToOffsetAndMetadata()).willReturn(answer);
		Admin admin = mock();
		given(admin.listConsumerGroupOffsets(eq("billing.dlq"),
				argThat(ListConsumerGroupOffsetsOptions::requireStable)))
			.willReturn(result);
		return admin;
	}

}
