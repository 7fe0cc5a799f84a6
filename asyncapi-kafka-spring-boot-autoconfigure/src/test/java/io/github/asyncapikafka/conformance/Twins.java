package io.github.asyncapikafka.conformance;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;

import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.event.KafkaEvent;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.util.function.ThrowingConsumer;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Describes a scenario, and runs it twice with the same settings and input: in an
 * application without the starter, and in one whose listener is bound to an operation
 * with a retry topic and a DLQ.
 * <p>
 * Each side writes a transcript. Its calls, its commits and whatever the scenario notes
 * are its story, which must be the expected one, line by line. Its events, meters and
 * spans come from several threads, so they are left out of the story unless a scenario
 * shows them, and must be the same on both sides in any order.
 * <p>
 * Unless a scenario says otherwise, the records a, b and c are there before the start, a
 * poll returns two, and the listener is stopped once all are committed.
 */
final class Twins {

	private static final List<String> BACKGROUND = List.of("event", "meter", "span", "tags", "committed");

	final List<String> properties = new ArrayList<>();

	final List<Class<?>> beans = new ArrayList<>();

	private final List<String> shown = new ArrayList<>();

	private final List<String> ignored = new ArrayList<>();

	BiConsumer<Side, ConcurrentKafkaListenerContainerFactory<String, String>> factory = (side, factory) -> {
	};

	BiConsumer<Side, ConcurrentMessageListenerContainer<String, String>> container = (side, container) -> {
	};

	BiConsumer<Side, Call> onCall = (side, call) -> {
	};

	BiConsumer<Side, KafkaEvent> onEvent = (side, event) -> {
	};

	BiFunction<Side, AbstractRequest, Errors> onRequest = (side, request) -> Errors.NONE;

	ThrowingConsumer<Side> before = (side) -> {
	};

	String[] input = { "a", "b", "c" };

	ThrowingConsumer<Side> script = (side) -> side.awaitCommitted(this.input.length);

	int partitions = 1;

	private Class<?> recordListener = Listeners.Records.class;

	private Class<?> batchListener = Listeners.Batches.class;

	private boolean inAnyOrder;

	private boolean boundOnly;

	/** Add properties of the application, as {@code name=value}. */
	Twins with(String... properties) {
		this.properties.addAll(List.of(properties));
		return this;
	}

	Twins beans(Class<?>... beans) {
		this.beans.addAll(List.of(beans));
		return this;
	}

	Twins factory(BiConsumer<Side, ConcurrentKafkaListenerContainerFactory<String, String>> settings) {
		this.factory = this.factory.andThen(settings);
		return this;
	}

	/** Change the factory's container properties. */
	Twins properties(BiConsumer<Side, ContainerProperties> settings) {
		return factory((side, factory) -> settings.accept(side, factory.getContainerProperties()));
	}

	/** Change the container, in the factory's customizer. */
	Twins container(BiConsumer<Side, ConcurrentMessageListenerContainer<String, String>> settings) {
		this.container = this.container.andThen(settings);
		return this;
	}

	Twins ackMode(AckMode mode) {
		if (mode == AckMode.MANUAL || mode == AckMode.MANUAL_IMMEDIATE) {
			listeners(Listeners.AcknowledgingRecords.class, Listeners.AcknowledgingBatches.class);
		}
		return properties((side, properties) -> properties.setAckMode(mode));
	}

	/** Publish idle events, but none before the first record. */
	Twins idleAfter(long millis) {
		return properties((side, properties) -> {
			properties.setIdleEventInterval(millis);
			properties.setIdleBeforeDataMultiplier(10_000);
		});
	}

	Twins listener(Class<?> listener) {
		return listeners(listener, listener);
	}

	Twins listeners(Class<?> ofRecords, Class<?> ofBatches) {
		this.recordListener = ofRecords;
		this.batchListener = ofBatches;
		return this;
	}

	Twins partitions(int partitions) {
		this.partitions = partitions;
		return this;
	}

	/** Replace the input, in the notation of {@link Side#send}. */
	Twins input(String... values) {
		this.input = values;
		return this;
	}

	/** Do something once "orders" exists, before the application starts. */
	Twins before(ThrowingConsumer<Side> action) {
		this.before = action;
		return this;
	}

	Twins onCall(BiConsumer<Side, Call> action) {
		this.onCall = action;
		return this;
	}

	Twins onEvent(BiConsumer<Side, KafkaEvent> action) {
		this.onEvent = action;
		return this;
	}

	/** Hold up or refuse the commits and joins of the listener's group. */
	Twins onRequest(BiFunction<Side, AbstractRequest, Errors> rule) {
		this.onRequest = rule;
		return this;
	}

	/** Say what the test does between the application's start and its stop. */
	Twins script(ThrowingConsumer<Side> script) {
		this.script = script;
		return this;
	}

	/**
	 * Expect the last record to be given up, by the plain side's error handler and into
	 * the bound side's DLQ. On the way the sides commit at different moments, and the
	 * error handler pauses a batch listener.
	 */
	Twins failing() {
		return ignoring("commit", "event ConsumerPaused", "event ConsumerResumed").script(Side::noteGivenUp);
	}

	/** Make the events, meters or spans that begin so a part of the story. */
	Twins showing(String... starts) {
		this.shown.addAll(List.of(starts));
		return this;
	}

	/**
	 * Leave out the lines that begin so, since they depend on timing on either side. The
	 * offsets that are committed in the end are still compared.
	 */
	Twins ignoring(String... starts) {
		this.ignored.addAll(List.of(starts));
		return this;
	}

	/** Accept the story in any order, since several threads write it. */
	Twins inAnyOrder() {
		this.inAnyOrder = true;
		return this;
	}

	/** Run only the bound side, for what a plain listener does not have. */
	Twins boundOnly() {
		this.boundOnly = true;
		return this;
	}

	/** Run record listeners, and expect a story whose lines are parted by "; ". */
	Twins records(String story) {
		return run(this.recordListener, false, story);
	}

	/** Run batch listeners, and expect a story whose lines are parted by "; ". */
	Twins batches(String story) {
		return run(this.batchListener, true, story);
	}

	private Twins run(Class<?> listener, boolean batch, String story) {
		CompletableFuture<Side> running = this.boundOnly ? null : CompletableFuture.supplyAsync(
				() -> new Application(this, listener, batch, false).run(), new SimpleAsyncTaskExecutor("plain-"));
		Side bound;
		try {
			bound = new Application(this, listener, batch, true).run();
		}
		finally {
			// A failure of the plain side comes first, since it means that the scenario
			// is wrong
			if (running != null) {
				assertStory("plain", running.join(), story);
			}
		}
		assertStory("bound", bound, story);
		if (running != null) {
			assertThat(background(bound)).as("The bound side's events, meters, spans and offsets")
				.containsExactlyInAnyOrderElementsOf(background(running.join()));
		}
		return this;
	}

	private void assertStory(String name, Side side, String story) {
		List<String> expected = List.of(story.split("; "));
		List<String> actual = lines(side)
			.filter((line) -> startsWithAny(line, this.shown) || !startsWithAny(line, BACKGROUND))
			.collect(Collectors.toCollection(ArrayList::new));
		if (side.overlapsCommits) {
			moveOvertakenCommits(actual, expected);
		}
		assertThat(join(actual.stream())).as("The %s side's story, of %s", name, side.lines(""))
			.isEqualTo(join(expected.stream()));
	}

	/**
	 * Put each commit but the last where it is expected, if the next poll has overtaken
	 * it. One that is early, missing or behind the next commit is still a difference.
	 */
	private static void moveOvertakenCommits(List<String> actual, List<String> expected) {
		Predicate<String> isCommit = Pattern.compile("commit [p\\d: ]+").asMatchPredicate();
		for (int place = 0; place < Math.min(actual.size(), expected.size()); place++) {
			String line = expected.get(place);
			int found = actual.indexOf(line);
			if (isCommit.test(line) && found > place && actual.subList(place, found).stream().noneMatch(isCommit)
					&& expected.stream().skip(place + 1).anyMatch(isCommit)) {
				actual.add(place, actual.remove(found));
			}
		}
	}

	private String join(Stream<String> story) {
		return (this.inAnyOrder ? story.sorted() : story).collect(Collectors.joining("; "));
	}

	/**
	 * Some events repeat for as long as a state lasts, so only one of each kind counts.
	 */
	private List<String> background(Side side) {
		Set<String> repeating = new HashSet<>();
		return lines(side).filter((line) -> startsWithAny(line, BACKGROUND))
			.filter((line) -> !line.matches("event (Idle|PartitionIdle|NonResponsiveConsumer) .*")
					|| repeating.add(line))
			.toList();
	}

	private Stream<String> lines(Side side) {
		return side.lines("").stream().filter((line) -> !startsWithAny(line, this.ignored));
	}

	private static boolean startsWithAny(String line, List<String> starts) {
		return starts.stream().anyMatch((start) -> (line + " ").startsWith(start + " "));
	}

}
