package io.github.asyncapikafka.faults;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.awaitility.core.ConditionFactory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * An application with orders to work on, and the steps that a {@link Fault} is made of.
 */
final class FaultRun implements AutoCloseable {

	static final String LONG_DELAYS = "--asyncapi.kafka.operations.bill.retry-delays=1h,1h";

	private static final Duration WAVE = Duration.ofSeconds(1);

	final TestBroker broker;

	final Orders orders;

	final Platform platform;

	final ApplicationProcess application;

	/** A second instance, which runs only while a fault needs it. */
	final ApplicationProcess standby;

	private final Journal journal;

	/**
	 * Bound without listening, so it refuses connections and nobody else takes its port.
	 */
	private final Socket dependency = new Socket();

	/** The orders that the main topic removed during the fault that produced them. */
	private final Set<Integer> removed = new HashSet<>();

	private int produced;

	FaultRun(TestBroker broker, Orders orders, Mode mode, String... settings) throws IOException {
		this.broker = broker;
		this.orders = orders;
		this.journal = new Journal(Files.createDirectories(orders.directory()));
		this.dependency.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
		Files.writeString(orders.directory().resolve(Condition.PORT), String.valueOf(this.dependency.getLocalPort()));
		this.platform = new Platform(broker, orders, this::patiently);
		List<String> arguments = new ArrayList<>(List.of(mode.name()));
		Stream.concat(mode.properties().stream(), Stream.of(settings))
			.forEach((setting) -> arguments.add("--" + setting));
		this.application = new ApplicationProcess("first", broker.bootstrapServers(), orders, arguments);
		this.standby = new ApplicationProcess("second", broker.bootstrapServers(), orders, arguments);
		this.application.start();
	}

	/** Produces some orders, and waits until the application has dealt with them. */
	void flow(int count) {
		produce(count).join();
		recover();
	}

	/**
	 * Waits until all is well again, so that no fault is charged with another's effects.
	 */
	void recover() {
		this.platform.awaitDrained();
		this.platform.awaitReplicas();
		this.platform.awaitMembers(this.application);
	}

	/**
	 * Produces some orders, and strikes once the listener is at work on them.
	 * @param strike is given the traffic, of which half is still to come
	 */
	void amidTraffic(int count, Condition condition, Strike strike) throws Exception {
		condition.turnOn(this.orders.directory());
		long before = this.journal.size();
		produce(count - count / 2).join();
		awaitCallsSince(before);
		CompletableFuture<Void> traffic = produce(count / 2);
		strike.during(traffic);
		traffic.join();
		condition.turnOff(this.orders.directory());
	}

	/**
	 * Produces some orders while the brokers reject every forward, as they still do
	 * after.
	 */
	void rejectForwardsOf(int count) {
		long before = this.journal.size();
		this.platform.rejectForwards(true);
		produce(count).join();
		awaitCallsSince(before);
	}

	/**
	 * Produces some orders whose retries wait until the application's next start, and
	 * waits until their keys are so many that a commit points to the starter's journal.
	 */
	void blockKeysOf(int count) throws IOException {
		this.application.stop();
		this.application.start(LONG_DELAYS);
		produce(count).join();
		this.platform.awaitMetadata("v2.* v3=.+:.+");
	}

	/**
	 * Produces some orders, and begins an outage amid them that outlasts the retry chain.
	 */
	void amidOutage(int count, Strike strike) throws Exception {
		amidTraffic(count, Condition.BUSY, (traffic) -> {
			Condition.OUTAGE.turnOn(this.orders.directory());
			traffic.join();
			awaitRefusal();
			strike.during(traffic);
			awaitRefusal();
			Condition.OUTAGE.turnOff(this.orders.directory());
		});
	}

	/** Produces some orders, amid which a transaction's commit is not answered. */
	void loseAnswer(int count, LostAnswer answer) throws Exception {
		amidTraffic(count, Condition.BUSY, (traffic) -> {
			answer.ask(this.orders.directory());
			patiently().until(() -> answer.hasHappened(this.orders.directory()));
		});
	}

	/**
	 * Stops the application amid some orders, has the main topic remove records, and lets
	 * the application finish what is left.
	 */
	Removal removeWhileStopped(int count, Step removal) throws Exception {
		int first = this.produced;
		amidTraffic(count - count / 8, Condition.BUSY, (traffic) -> this.application.stop());
		Map<Integer, Integer> partitions = partitionsOfOrders(first);
		List<Journal.Call> calls = this.journal.calls();
		long reported = this.application.reportedRemovals();
		removal.run();
		this.application.start();
		this.platform.awaitMembers(this.application);
		flow(count / 8);
		Set<Integer> gone = new HashSet<>(partitions.keySet());
		gone.removeAll(partitionsOfOrders(first).keySet());
		this.removed.addAll(gone);
		gone.removeAll(evidence().finished());
		return new Removal(gone, partitions, calls, reported);
	}

	/** The partition of each order from a number on that the main topic holds. */
	private Map<Integer, Integer> partitionsOfOrders(int first) {
		return this.broker.records(this.orders.topic())
			.stream()
			.filter((record) -> Orders.number(record.value()) >= first)
			.collect(Collectors.toMap((record) -> Orders.number(record.value()), ConsumerRecord::partition));
	}

	private void awaitRefusal() throws IOException {
		long before = refusals();
		patiently().until(() -> refusals() > before);
	}

	private long refusals() throws IOException {
		return this.journal.calls().stream().filter((call) -> call.result() == Journal.Result.UNREACHABLE).count();
	}

	/** Wakes the frozen application, whose orders another instance has finished. */
	void thaw() throws Exception {
		this.journal.wake(this.produced);
		this.application.thaw();
	}

	/** Waits until the listener has not been called for a while. */
	void awaitSilence() {
		AtomicLong size = new AtomicLong(-1);
		patiently().pollInterval(Duration.ofMillis(500)).until(() -> size.getAndSet(this.journal.size()) == size.get());
	}

	/** Waits until the listener has been called once more. */
	void awaitCall() {
		awaitCallsSince(this.journal.size());
	}

	private void awaitCallsSince(long size) {
		patiently().pollInterval(Duration.ofMillis(20)).until(() -> this.journal.size() > size);
	}

	CompletableFuture<Void> produce(int count) {
		int first = this.produced;
		this.produced += count;
		return CompletableFuture.runAsync(() -> {
			List<Future<RecordMetadata>> sends = new ArrayList<>();
			long start = System.nanoTime();
			for (int i = 0; i < count; i++) {
				LockSupport.parkNanos(start + WAVE.toNanos() * i / count - System.nanoTime());
				sends.add(this.broker.producer().send(this.orders.get(first + i)));
			}
			sends.forEach((send) -> assertThat(send).succeedsWithin(Duration.ofMinutes(3)));
		}, (task) -> new Thread(task, "orders").start());
	}

	int produced() {
		return this.produced;
	}

	Evidence evidence() throws IOException {
		return new Evidence(this.orders, this.journal.calls(), this.platform.deadLetters(),
				this.platform.committedRecords(this.orders.invoices()), this.removed);
	}

	ConditionFactory patiently() {
		return await().atMost(Duration.ofMinutes(2))
			.pollInSameThread()
			.pollDelay(Duration.ZERO)
			.pollInterval(Duration.ofMillis(100))
			.dontCatchUncaughtExceptions()
			.ignoreExceptions()
			.failFast(() -> {
				this.application.assertAlive();
				this.standby.assertAlive();
			});
	}

	@Override
	public void close() throws IOException {
		this.application.close();
		this.standby.close();
		this.broker.blackHole(false);
		this.dependency.close();
	}

	interface Step {

		void run() throws Exception;

	}

	interface Strike {

		void during(CompletableFuture<Void> traffic) throws Exception;

	}

}
