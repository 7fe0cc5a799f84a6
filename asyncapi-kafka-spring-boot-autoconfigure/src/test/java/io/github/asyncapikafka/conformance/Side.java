package io.github.asyncapikafka.conformance;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.TxnOffsetCommitRequest;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.event.KafkaEvent;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.util.ClassUtils;

import static io.github.asyncapikafka.support.Scenario.bytes;
import static io.github.asyncapikafka.support.Scenario.eventually;

/**
 * One of a scenario's two applications, with topics of its own, and the transcript of
 * what it has done. Names in the transcript lack the side's unique prefix, so that those
 * of two sides can be compared.
 */
final class Side {

	/**
	 * The time of the first record that a side is sent. Each further one is a second
	 * later.
	 */
	final long firstTimestamp = System.currentTimeMillis() - 600_000;

	final TestBroker broker = WatchedBroker.broker;

	final String prefix = TestBroker.uniqueName("side");

	final Telemetry telemetry = new Telemetry(this);

	final LogLines log = new LogLines();

	final List<KafkaEvent> events = new CopyOnWriteArrayList<>();

	private final List<String> lines = new CopyOnWriteArrayList<>();

	private final Map<String, Object> kept = new ConcurrentHashMap<>();

	private final Map<Integer, Long> offsets = new ConcurrentHashMap<>();

	private final AtomicInteger sent = new AtomicInteger();

	private final Twins scenario;

	private final boolean bound;

	/**
	 * Whether the next poll may run before the broker has a commit, as a bound listener's
	 * does under a backlog.
	 */
	volatile boolean overlapsCommits;

	volatile ConfigurableApplicationContext context;

	Side(Twins scenario, boolean bound) {
		this.bound = bound;
		this.scenario = scenario;
	}

	String name(String shortName) {
		return this.prefix + "." + shortName;
	}

	/** Return the listener's id, which is also its group. */
	String id() {
		return name("billing");
	}

	TopicPartition partition(int number) {
		return new TopicPartition(name("orders"), number);
	}

	KafkaListenerEndpointRegistry registry() {
		return this.context.getBean(KafkaListenerEndpointRegistry.class);
	}

	ConcurrentMessageListenerContainer<?, ?> container() {
		return (ConcurrentMessageListenerContainer<?, ?>) registry().getListenerContainer(id());
	}

	@SuppressWarnings("unchecked")
	KafkaTemplate<String, String> template() {
		return this.context.getBean(KafkaTemplate.class);
	}

	/**
	 * Send values to "orders". One that is written as {@code p1:a} goes to partition 1,
	 * and "null" is a tombstone.
	 */
	void send(String... values) {
		Stream.of(values).forEach((value) -> this.broker.producer().send(record("orders", value)));
		this.broker.producer().flush();
	}

	/**
	 * Return a record with the key {@code key-<value>}, in the trace
	 * {@code trace-<value>}.
	 */
	ProducerRecord<byte[], byte[]> record(String topic, String input) {
		boolean second = input.startsWith("p1:");
		String value = second ? input.substring(3) : input;
		return new ProducerRecord<>(name(topic), second ? 1 : 0,
				this.firstTimestamp + 1000L * this.sent.getAndIncrement(), bytes("key-" + value),
				value.equals("null") ? null : bytes(value),
				List.of(new RecordHeader(Telemetry.TRACE, bytes("trace-" + value))));
	}

	/** Note a call, and do what the scenario says. The value "bad" always fails. */
	void handle(Call call) {
		note("call " + call.values() + Telemetry.currentTrace());
		this.scenario.onCall.accept(this, call);
		if (call.has("bad")) {
			throw new IllegalStateException("Declined");
		}
	}

	/**
	 * Note the offsets that a request of the listener's group moves, and let the scenario
	 * judge it. A commit that moves none makes no line: clients repeat commits, and the
	 * starter also commits for its metadata alone.
	 */
	Errors onRequest(AbstractRequest request, Map<Integer, Long> offsets) {
		String moved = offsets.entrySet()
			.stream()
			.filter((offset) -> !offset.getValue()
				.equals(Objects.requireNonNullElse(this.offsets.put(offset.getKey(), offset.getValue()), 0L)))
			.map((offset) -> ((offset.getKey() == 0) ? " " : " p" + offset.getKey() + ":") + offset.getValue())
			.collect(Collectors.joining());
		if (!moved.isEmpty()) {
			note("commit" + moved + ((request instanceof TxnOffsetCommitRequest) ? " in a transaction" : ""));
		}
		return this.scenario.onRequest.apply(this, request);
	}

	void onEvent(Object published) {
		if (published instanceof KafkaEvent event) {
			this.events.add(event);
			String container = event.getContainer(MessageListenerContainer.class).getListenerId();
			note("event " + event.getClass().getSimpleName().replaceAll("^ListenerContainer|Event$", "") + " "
					+ event.getSource(MessageListenerContainer.class).getListenerId()
					+ (container.equals(id()) ? "" : " of " + container));
			this.scenario.onEvent.accept(this, event);
		}
	}

	void note(String line) {
		// Kafka numbers the clients of a JVM
		this.lines.add(line.replace(this.prefix + ".", "").replaceAll("(consumer-billing)-\\d+", "$1"));
	}

	List<String> lines(String start) {
		return this.lines.stream().filter((line) -> line.startsWith(start)).toList();
	}

	void await(String start) {
		await(start, 1);
	}

	void await(String start, int times) {
		await(times + " of '" + start + "'", () -> lines(start).size() >= times);
	}

	void await(String description, Callable<Boolean> condition) {
		eventually().pollInSameThread()
			.dontCatchUncaughtExceptions()
			.pollInterval(Duration.ofMillis(10))
			.atMost(Duration.ofSeconds(30))
			.alias(description)
			.until(condition);
	}

	/** Wait until the group's offsets add up to a total. */
	void awaitCommitted(long total) {
		await("commit");
		await(total + " committed", () -> committed() == total);
	}

	List<ConsumerRecord<byte[], byte[]>> awaitDeadLetters(int count) {
		return eventually().until(() -> this.broker.records(name("dlq")), (letters) -> letters.size() >= count);
	}

	/** Wait until a record has been given up, and note the root cause. */
	void noteGivenUp() {
		String cause = this.bound ? Call.header(awaitDeadLetters(1).get(0), KafkaHeaders.EXCEPTION_CAUSE_FQCN)
				: awaitKept("given up", Throwable.class).getClass().getName();
		await("the record's commit", () -> committed() == this.sent.get());
		note("gave up for " + ClassUtils.getShortName(cause));
	}

	long committed() {
		return this.broker.committed(id()).values().stream().mapToLong(Long::longValue).sum();
	}

	/** Return whether this is the first time that something is asked about. */
	boolean isFirst(String occasion) {
		return this.kept.putIfAbsent(occasion, true) == null;
	}

	/** Keep something for another thread of the scenario. */
	<T> T keep(String name, T value) {
		this.kept.put(name, value);
		return value;
	}

	<T> T awaitKept(String name, Class<T> type) {
		await("'" + name + "' to be kept", () -> this.kept.containsKey(name));
		return type.cast(this.kept.get(name));
	}

	/** Take time, as a listener does that has work to do. */
	static void work(long millis) {
		new CompletableFuture<>().completeOnTimeout(null, millis, TimeUnit.MILLISECONDS).join();
	}

}
