package io.github.asyncapikafka.internal.position;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

import io.github.asyncapikafka.internal.position.Position.Entry;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;

class PositionWriterTests {

	private static final String TOPIC_ID = Uuid.randomUuid().toString();

	private final SimulatedJournal journal = new SimulatedJournal();

	private final PositionWriter writer = new PositionWriter(this.journal);

	@ParameterizedTest
	@ValueSource(ints = { CommitMetadata.LEAST_LIMIT, 1000, 4000 })
	void everyPositionOfAChangingPartitionIsReadAsItWasWritten(int limit) {
		Random random = new Random(limit);
		Position position = Position.at(random.nextLong(1L << 50));
		for (int step = 0; step < 500; step++) {
			position = change(position, random);
			this.writer.update(position, new CommitMetadata(TOPIC_ID, limit), step * 1000L);
			this.journal.answerAll();
			this.writer.collect();
			OffsetAndMetadata commit = this.writer.commit();
			this.writer.deleteObsolete(commit.metadata());
			this.journal.answerAll();
			assertThat(commit.metadata()).hasSizeLessThanOrEqualTo(limit);
			assertThat(this.journal.read(commit, TOPIC_ID).position()).isEqualTo(position);
			assertThat(this.journal.values.keySet()).allMatch((key) -> commit.metadata().contains(key.split("/")[3]));
		}
	}

	@Test
	void hundredThousandKeysAreWrittenOnceAndThenOnlyTheirChanges() {
		Position position = blocked(100_000);
		assertThat(this.journal.read(store(position), TOPIC_ID).position()).isEqualTo(position);
		long whole = this.journal.bytes;
		store(new Position(0, Optional.empty(), position.end() + 5000, position.entries().subList(0, 99_990)));
		assertThat(whole).isLessThan(100_000 * 10);
		assertThat(this.journal.bytes - whole).isLessThan(50);
	}

	@Test
	void nothingIsWrittenWhileNothingWaits() {
		assertThat(store(Position.at(60))).isEqualTo(new OffsetAndMetadata(60));
		assertThat(this.journal.values).isEmpty();
	}

	@ParameterizedTest
	@ValueSource(ints = { 3, 3000 })
	void metadataOfAnotherOffsetOrTopicSaysOnlyWhereToBegin(int keys) {
		OffsetAndMetadata commit = store(blocked(keys));
		assertThat(this.journal.read(new OffsetAndMetadata(1, commit.metadata()), TOPIC_ID).position())
			.isEqualTo(Position.at(1));
		assertThat(this.journal.read(commit, "another").position()).isEqualTo(Position.at(0));
	}

	@ParameterizedTest
	@ValueSource(ints = { 3, 40, 600 })
	void damagedMetadataNeverCallsAWaitingRecordFinished(int keys) {
		Position position = blocked(keys);
		String metadata = store(position).metadata();
		Random random = new Random(keys);
		for (int index = 0; index < metadata.length(); index++) {
			skipsNothing(position, metadata.substring(0, index));
			skipsNothing(position,
					metadata.substring(0, index) + (char) (' ' + random.nextInt(95)) + metadata.substring(index + 1));
		}
	}

	@Test
	void chunkThatIsCutOrMissingMakesThePositionUnreadable() {
		OffsetAndMetadata commit = store(blocked(100_000));
		Random random = new Random(1);
		assertThat(Map.copyOf(this.journal.values)).hasSizeGreaterThan(1).allSatisfy((key, value) -> {
			for (byte[] damaged : Arrays.asList(null, new byte[0], Arrays.copyOf(value, random.nextInt(value.length)),
					new byte[value.length])) {
				this.journal.values.put(key, damaged);
				assertThatExceptionOfType(UnreadablePositionException.class)
					.isThrownBy(() -> this.journal.read(commit, TOPIC_ID));
			}
			this.journal.values.put(key, value);
		});
	}

	private void skipsNothing(Position position, String metadata) {
		AtomicReference<Position> read = new AtomicReference<>(Position.NONE);
		assertThat(catchThrowable(
				() -> read.set(this.journal.read(new OffsetAndMetadata(0, metadata), TOPIC_ID).position())))
			.matches((failure) -> failure == null || failure instanceof UnreadablePositionException);
		Set<Long> unfinished = read.get()
			.entries()
			.stream()
			.flatMap((entry) -> LongStream.range(entry.offset(), Math.min(entry.end(), position.end())).boxed())
			.collect(Collectors.toSet());
		assertThat(position.entries()).as("%s", metadata)
			.allMatch((waiting) -> waiting.offset() >= read.get().end() || unfinished.contains(waiting.offset()));
	}

	private OffsetAndMetadata store(Position position) {
		CompletableFuture<OffsetAndMetadata> commit = this.writer.store(position, new CommitMetadata(TOPIC_ID, 4000),
				0);
		this.journal.answerAll();
		return commit.join();
	}

	private static Position blocked(int keys) {
		return new Position(0, Optional.empty(), keys * 3L,
				IntStream.range(0, keys)
					.mapToObj((key) -> Entry.blocked(key * 3L, 2, 1 + key * 7919, 200, 1_800_000_000_000L + key))
					.toList());
	}

	/**
	 * Finish some records, let some fail again, and read further ones.
	 */
	private static Position change(Position position, Random random) {
		int finishing = random.nextInt(12);
		List<Entry> entries = new ArrayList<>();
		position.entries()
			.stream()
			.filter((entry) -> random.nextInt(10) >= finishing / (1 + random.nextInt(3)))
			.forEach((entry) -> entries.add((random.nextInt(5) == 0) ? entry(entry.offset(), 1, random) : entry));
		long end = position.end();
		for (int count = random.nextInt(1 << random.nextInt(10)); count > 0; count--) {
			entries.add(entry(end, 1 + random.nextInt(300), random));
			end = entries.get(entries.size() - 1).end() + random.nextInt(1 << random.nextInt(20));
		}
		return new Position(entries.isEmpty() ? end : entries.get(0).offset(), Optional.empty(), end, entries);
	}

	private static Entry entry(long offset, int count, Random random) {
		return random.nextBoolean() ? Entry.run(offset, count)
				: Entry
					.blocked(offset, 1 + random.nextInt(200), random.nextInt(Integer.MAX_VALUE),
							random.nextInt(1 << 24), random.nextLong(1L << 42))
					.with(random.nextBoolean(), random.nextInt(2) * random.nextLong(1L << 42),
							random.nextBoolean() ? null
									: new Position.Wait(random.nextLong(1L << 42), random.nextInt(500),
											random.nextLong(1L << 42), random.nextLong(1L << 42),
											"Störung" + random.nextInt(3)));
	}

}
