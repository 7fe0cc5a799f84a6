package io.github.asyncapikafka.internal.steering;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.deadletter.Masking;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.deadletter.WaitingPage;
import io.github.asyncapikafka.deadletter.WaitingRecord;
import io.github.asyncapikafka.internal.client.KafkaClients;
import io.github.asyncapikafka.internal.client.Reading;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.index.Filter;
import io.github.asyncapikafka.internal.index.OffsetRanges;
import io.github.asyncapikafka.internal.index.OperationQueue;
import io.github.asyncapikafka.internal.index.Queues;
import io.github.asyncapikafka.internal.index.RecordSearch;
import io.github.asyncapikafka.internal.position.Position;
import io.github.asyncapikafka.internal.settle.Directive;
import io.github.asyncapikafka.internal.wire.RecordPlace;
import io.github.asyncapikafka.retry.FailureHeaders;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

import org.springframework.util.Assert;

/**
 * A selection of waiting records, checked and made ready to test them with. Most fields
 * are tested on the index, and only the rest need a record's bytes.
 */
final class WaitingSearch {

	private static final int MOST_RECORDS = 1000;

	private static final int MOST_BYTES = 4 * 1024 * 1024;

	private static final Pattern CURSOR = Pattern.compile("(-?\\d{1,18})_(\\d{1,9})_(\\d{1,18})");

	private static final Comparator<Waiter> OLDEST_FIRST = Comparator
		.<Waiter>comparingLong((waiter) -> waiter.shown().time())
		.thenComparingInt((waiter) -> waiter.origin().partition())
		.thenComparingLong((waiter) -> waiter.origin().offset());

	private final List<Predicate<Waiter>> tests = new ArrayList<>();

	/** The fields that say how the records were chosen, with those of a snapshot. */
	private final Map<String, String> described = new HashMap<>();

	private final OperationQueue queue;

	private final KafkaClients clients;

	private final RecordSearch contents;

	/** The records of a snapshot, by their partition of the main topic. */
	private final Map<TopicPartition, Directive.Targets> counted = new HashMap<>();

	private long mostRecords = TargetsCodec.MOST_RECORDS;

	WaitingSearch(OperationQueue queue, Queues queues, Selection selection, Masking masking) {
		this.queue = queue;
		this.clients = queues.clients(queue);
		Map<String, String> ofContents = new HashMap<>();
		selection.fields().forEach((name, value) -> {
			switch (name) {
				case "key", "contains" -> ofContents.put(name, value);
				case "message" -> {
					ofContents.put(name, value);
					this.tests.add(Waiter::showsItsFailure);
				}
				case "exception" -> this.tests.add((waiter) -> waiter.hasException(value));
				case "from", "to" -> addTime(name, Filter.time(name, value));
				case "offsets" -> addOffsets(new OffsetRanges(value));
				case "state" -> addState(value);
				case "snapshot" -> addSnapshot(value);
				default -> throw DeadLetterException.invalid("'" + name + "' selects only dead letters.");
			}
		});
		this.described.putAll(selection.fields());
		this.described.remove("snapshot");
		this.contents = new RecordSearch(queue.id(), new Selection(ofContents), masking,
				queues.decoders.of(queue.binding()));
		this.tests.add(0, (waiter) -> this.contents.mayHaveKey(waiter.shown().keyHash()));
	}

	private void addTime(String name, long time) {
		this.tests.add(name.equals("from") ? (waiter) -> waiter.shown().time() >= time
				: (waiter) -> waiter.shown().time() <= time);
	}

	private void addOffsets(OffsetRanges ranges) {
		Map<Integer, LongPredicate> byPartition = new HashMap<>();
		this.tests.add((waiter) -> byPartition.computeIfAbsent(waiter.origin().partition(), ranges::in)
			.test(waiter.origin().offset()));
	}

	private void addState(String value) {
		List<String> retries = Objects.requireNonNull(this.queue.operation().chain())
			.retries()
			.stream()
			.map((retry) -> "retry:" + retry.topic())
			.toList();
		if (retries.contains(value)) {
			String topic = value.substring("retry:".length());
			this.tests.add((waiter) -> topic.equals(waiter.retryTopic()));
			return;
		}
		WaitingRecord.State state = Text.constant(WaitingRecord.State.values(), value)
			.orElseThrow(
					() -> DeadLetterException.invalid("'state' must be retry, dependency, key or one of %s, but is %s."
						.formatted(retries, Text.quote(value))));
		this.tests.add((waiter) -> waiter.state() == state);
	}

	/**
	 * Return the token that selects exactly some records. What a record waits for
	 * changes, so the token names each by its place in the main topic.
	 */
	String snapshotOf(WaitingIndex.Result chosen) {
		List<Waiter> waiters = chosen.waiters();
		Map<RecordPlace, Integer> origins = new HashMap<>();
		waiters.forEach((waiter) -> origins.put(waiter.origin(), 0));
		ObjectNode head = SteeringEntry.JSON.createObjectNode()
			.put("operation", this.queue.id())
			.put("count", waiters.size());
		this.described.forEach(head.putObject("selection")::put);
		return Base64.getUrlEncoder().withoutPadding().encodeToString(SteeringEntry.JSON.writeValueAsBytes(head)) + "."
				+ TargetsCodec.write(TargetsCodec.group(origins, chosen::topicId));
	}

	private void addSnapshot(String token) {
		String[] parts = token.split("\\.", -1);
		try {
			Assert.isTrue(parts.length == 2, "It has a head and records");
			JsonNode head = SteeringEntry.JSON.readTree(Base64.getUrlDecoder().decode(parts[0]));
			Assert.isTrue(head.required("operation").asString().equals(this.queue.id()), "It is this operation's");
			head.required("selection").forEachEntry((name, value) -> this.described.put(name, value.asString()));
			this.mostRecords = Math.max(0, Math.min(this.mostRecords, head.required("count").asLong()));
			this.counted.putAll(TargetsCodec.read(parts[1]));
			this.tests.add((waiter) -> {
				RecordPlace origin = waiter.origin();
				Directive.Targets own = this.counted.get(new TopicPartition(origin.topic(), origin.partition()));
				return own != null && own.indexOf(origin.offset()) >= 0;
			});
		}
		catch (JacksonException | IllegalArgumentException ex) {
			throw DeadLetterException
				.invalid("'snapshot' must be the token of a dry run on the waiting records of this operation.");
		}
	}

	Selection described() {
		return new Selection(this.described);
	}

	/** Return how many records an action may take. */
	long mostRecords() {
		return this.mostRecords;
	}

	/** Return the selected records, oldest first. */
	List<Waiter> matches(WaitingIndex.Result all) {
		return matches(all, () -> false).waiters();
	}

	private WaitingIndex.Result matches(WaitingIndex.Result all, BooleanSupplier giveUp) {
		this.counted.forEach((partition, own) -> {
			if (!own.areIn(all.topicId(partition.topic()))) {
				throw new DeadLetterException(DeadLetterException.Reason.CONFLICT,
						"'snapshot' is from before topic %s was created again, or from another cluster. Repeat the dry run."
							.formatted(Text.quote(partition.topic())));
			}
		});
		List<Waiter> matches = all.waiters()
			.stream()
			.filter(this.tests.stream().reduce(Predicate::and).orElseThrow())
			.collect(Collectors.toCollection(ArrayList::new));
		boolean exact = true;
		if (this.contents.needsBytes()) {
			Set<RecordPlace> accepted = new HashSet<>();
			exact = read(matches, giveUp, (record) -> {
				if (this.contents.accepts(record)) {
					accepted.add(RecordPlace.of(record));
				}
			});
			matches.removeIf((waiter) -> !accepted.contains(waiter.shown().place()));
		}
		matches.sort(OLDEST_FIRST);
		return new WaitingIndex.Result(matches, exact, all.topics());
	}

	/** Read some records, and return whether there was time for all. */
	private boolean read(List<Waiter> waiters, BooleanSupplier giveUp,
			java.util.function.Consumer<ConsumerRecord<ByteBuffer, ByteBuffer>> receiver) {
		Map<RecordPlace, Integer> places = new HashMap<>();
		waiters.forEach((waiter) -> places.put(waiter.shown().place(), 0));
		OffsetReader reader = new OffsetReader(this.clients, Reading.LETTERS, giveUp);
		return TargetsCodec.group(places, (topic) -> "").entrySet().stream().allMatch((each) -> {
			long[] offsets = each.getValue().offsets();
			long end = offsets[offsets.length - 1] + 1;
			return reader.read(each.getKey(), OffsetReader.among(offsets), end, receiver) == end;
		});
	}

	/**
	 * Return one page.
	 * @param index reads what waits, once the arguments are known to be valid
	 * @param giveUp says when what has been searched will do
	 */
	WaitingPage page(Supplier<WaitingIndex.Result> index, BooleanSupplier giveUp, int limit, @Nullable String after) {
		Predicate<Waiter> precedes = precedes(after);
		WaitingIndex.Result all = index.get();
		Map<WaitingRecord.State, Long> counts = new EnumMap<>(WaitingRecord.State.class);
		Stream.of(WaitingRecord.State.values())
			.forEach((state) -> counts.put(state,
					all.waiters().stream().filter((each) -> each.state() == state).count()));
		WaitingIndex.Result found = matches(all, giveUp);
		List<Waiter> matches = found.waiters();
		int from = (int) matches.stream().takeWhile(precedes).count();
		int to = from;
		for (long bytes = 0; to < matches.size() && to - from < Math.min(limit, MOST_RECORDS); to++) {
			bytes += matches.get(to).shown().bytes();
			if (bytes > MOST_BYTES && to > from) {
				break;
			}
		}
		List<Waiter> page = matches.subList(from, to);
		Map<RecordPlace, DeadLetter> shown = new HashMap<>();
		read(page, () -> false, (record) -> shown.put(RecordPlace.of(record), this.contents.show(record)));
		return new WaitingPage(counts, matches.size(), from, all.exact() && found.exact(), page.stream()
			.flatMap((waiter) -> Stream.ofNullable(shown.get(waiter.shown().place())).map((each) -> show(waiter, each)))
			.toList(), (to < matches.size()) ? cursor(matches.get(to - 1)) : null);
	}

	private static String cursor(Waiter last) {
		return last.shown().time() + "_" + last.origin().partition() + "_" + last.origin().offset();
	}

	private static Predicate<Waiter> precedes(@Nullable String after) {
		if (after == null) {
			return (waiter) -> false;
		}
		Matcher cursor = CURSOR.matcher(after);
		if (!cursor.matches()) {
			throw DeadLetterException.invalid("'after' must be the 'next' of an earlier page.");
		}
		long[] last = IntStream.of(1, 2, 3).mapToLong((group) -> Long.parseLong(cursor.group(group))).toArray();
		return (waiter) -> Arrays.compare(
				new long[] { waiter.shown().time(), waiter.origin().partition(), waiter.origin().offset() }, last) <= 0;
	}

	private static WaitingRecord show(Waiter waiter, DeadLetter contents) {
		Position.Wait hold = waiter.hold();
		boolean failed = waiter.showsItsFailure();
		FailureHeaders failure = failed ? contents.failure()
				: (hold != null) ? new FailureHeaders(null, null, null, null, null, hold.cause(), null, null) : null;
		return new WaitingRecord(waiter.origin().partition(), waiter.origin().offset(),
				Instant.ofEpochMilli(waiter.shown().time()), waiter.state(), waiter.retryTopic(), waiter.attempt(),
				instant(waiter.due()), instant(failed ? waiter.shown().writtenAt() : (hold != null) ? hold.since() : 0),
				waiter.behind(), contents.key(), contents.value(), contents.decoded(), contents.decodingProblem(),
				contents.headers(), failure, failed ? contents.listenerException() : null, contents.masked());
	}

	private static @Nullable Instant instant(long millis) {
		return (millis > 0) ? Instant.ofEpochMilli(millis) : null;
	}

}
