package io.github.asyncapikafka.stored;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

import io.github.asyncapikafka.internal.position.CommitMetadata;
import io.github.asyncapikafka.internal.position.Position;
import io.github.asyncapikafka.internal.position.Position.Entry;
import io.github.asyncapikafka.internal.position.PositionWriter;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.util.Assert;

import static io.github.asyncapikafka.support.Scenario.eventually;
import static io.github.asyncapikafka.support.Scenario.text;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Reads what this version stores by the rules of version 0.2.0, which are written out
 * here. {@code scripts/check-upgrade} runs that version itself.
 */
class RollbackTests {

	/** Version 0.2.0 looks for ranges in all of the metadata, not only up to a space. */
	private static final Pattern RANGE = Pattern.compile("([0-9a-z]{1,8})\\+([0-9a-z]{1,8})");

	@Test
	void noUnfinishedRecordOfAnyPositionLooksFinished() {
		Random random = new Random(1);
		PositionWriter writer = new PositionWriter((key, chunk) -> CompletableFuture.completedFuture(0L));
		for (int round = 0; round < 300; round++) {
			List<Entry> entries = new ArrayList<>();
			Set<Long> finished = new HashSet<>();
			long first = random.nextLong(1L << 40);
			long end = first;
			for (int left = 1 + random.nextInt(1 << random.nextInt(11)); left > 0; left--) {
				Entry entry = random.nextBoolean() ? Entry.run(end, 1 + random.nextInt(50)) : Entry.blocked(end,
						1 + random.nextInt(3), random.nextInt(Integer.MAX_VALUE), 100, random.nextLong(1L << 41));
				entries.add(entry);
				end = entry.end() + ((left == 1) ? 1 : 0) + random.nextInt(4);
				LongStream.range(entry.end(), end).forEach(finished::add);
			}
			CommitMetadata metadata = new CommitMetadata(new Uuid(random.nextLong(), random.nextLong()).toString(),
					random.nextBoolean() ? 1024 : 4096);
			Set<Long> skipped = skipped(
					writer.store(new Position(first, Optional.empty(), end, entries), metadata, 0).join());
			assertThat(skipped).as("round %d", round).allMatch(finished::contains);
			if (entries.size() < 20) {
				assertThat(skipped).as("round %d", round).isEqualTo(finished);
			}
		}
	}

	@Test
	@NeedsBroker
	void blockedKeysRunAgainAndTheJournalHoldsNothingForeign() throws Exception {
		try (Scenario app = new Scenario().billing("1h").with("asyncapi.kafka.defaults.ordering=key")) {
			app.start((record) -> Assert.state(record.offset() % 2 == 1, "Declined"));
			app.sendAll("orders", 2000, String::valueOf);
			app.calls.await("billing", 2000);
			app.container("billing").stop();
			OffsetAndMetadata commit = app.broker.admin()
				.listConsumerGroupOffsets(app.name("billing"))
				.partitionsToOffsetAndMetadata()
				.get()
				.get(new TopicPartition(app.name("orders"), 0));
			assertThat(commit.offset()).isZero();
			assertThat(skipped(commit)).isNotEmpty().allMatch((offset) -> offset % 2 == 1);

			// The next owner deletes the chunks of this one
			app.container("billing").start();
			app.send("orders", "blocked", "finished");
			List<ConsumerRecord<byte[], byte[]>> journal = eventually().until(
					() -> app.broker.records(app.name("bill.journal")),
					(records) -> records.stream().anyMatch((record) -> record.value() == null));
			// It passes over the progress of an unknown action, and warns of other keys
			// and of values that are not JSON
			assertThat(journal).allMatch((record) -> text(record.key()).startsWith("2/progress/position/"))
				.filteredOn((record) -> record.value() != null)
				.isNotEmpty()
				.allMatch((record) -> JsonMapper.shared().readTree(record.value()).isObject());
		}
	}

	/** Return the offsets beyond a commit that version 0.2.0 would not run. */
	private static Set<Long> skipped(OffsetAndMetadata commit) {
		assertThat(commit.metadata()).doesNotContain("v2 keys=", " doubt=");
		if (!commit.metadata().startsWith("v2 done=")) {
			return Set.of();
		}
		Set<Long> skipped = new HashSet<>();
		long end = commit.offset();
		for (Matcher range = RANGE.matcher(commit.metadata()); range.find();) {
			long start = end + Long.parseLong(range.group(1), 36);
			end = start + Long.parseLong(range.group(2), 36);
			LongStream.range(start, end).forEach(skipped::add);
		}
		return skipped;
	}

}
