package io.github.asyncapikafka.internal.container;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.migration.FormerGroups;
import io.github.asyncapikafka.internal.migration.FormerReaders;
import io.github.asyncapikafka.internal.timing.Schedulers;
import io.github.asyncapikafka.internal.timing.Ticker;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * Watches the groups in which another version of the application reads a listener's retry
 * topics, from the start of its consumers to their stop. Each {@link RetryLoop} leaves a
 * topic to such a group while that has a member, and then goes on where it stopped.
 */
final class FormerGroupWatch {

	private static final Log logger = LogFactory.getLog(FormerGroupWatch.class);

	private static final FormerReaders NONE = new FormerReaders(Map.of(), Map.of(), false);

	private static final Duration INTERVAL = Duration.ofSeconds(1);

	/** The pause between looks at groups that have neither members nor offsets. */
	private static final long QUIET_MILLIS = 10_000;

	/** After this many failures without a first answer, health says why retries wait. */
	private static final int PATIENCE = 3;

	/** The former groups of each retry topic that has some. */
	private final Map<String, List<String>> groups = new HashMap<>();

	private final BoundContainer container;

	private final @Nullable ScheduledFuture<?> schedule;

	private volatile @Nullable FormerReaders latest;

	private final AtomicInteger failures = new AtomicInteger();

	private volatile long nextLook = Long.MIN_VALUE;

	FormerGroupWatch(BoundContainer container) {
		this.container = container;
		container.setup.retries()
			.forEach((topic, attempt) -> this.groups.put(topic,
					FormerGroups.besides(attempt.operation(), attempt.groupId(), attempt.retry())));
		this.groups.values().removeIf(List::isEmpty);
		this.schedule = this.groups.isEmpty() ? null
				: container.setup.shared().scheduler().scheduleAtFixedRate(this::lookIfDue, INTERVAL);
	}

	/**
	 * The scheduler has one thread for all listeners, which must not wait for a broker.
	 */
	private void lookIfDue() {
		if (Ticker.SYSTEM.now() >= this.nextLook) {
			this.nextLook = Long.MAX_VALUE;
			Schedulers.runOnce("asyncapi-former-groups", this::look);
		}
	}

	private void look() {
		FormerReaders before = this.latest;
		try {
			FormerReaders found = FormerReaders.find(this.groups, (before != NONE) ? before : null,
					this.container.setup.shared().forwarder().topics(this.container.consumerProperties()).queries());
			publish(found);
			// A broker logs each request that it denies, so those are not repeated
			boolean quiet = found.live().isEmpty() && found.finished().isEmpty();
			this.nextLook = !found.visible() ? Long.MAX_VALUE : Ticker.SYSTEM.now() + (quiet ? QUIET_MILLIS : 0);
		}
		catch (RuntimeException ex) {
			logger.debug("The former groups of " + this.container.setup.name() + " cannot be described: " + ex);
			this.failures.incrementAndGet();
			boolean passes = ex instanceof RetriableException;
			if (before == null && !passes) {
				// Retries must also run on a cluster that never answers this
				publish(NONE);
			}
			this.nextLook = Ticker.SYSTEM.now() + (passes ? 0 : QUIET_MILLIS);
		}
	}

	private void publish(FormerReaders found) {
		if (!found.equals(this.latest)) {
			List<String> known = problems().toList();
			this.latest = found;
			problems().filter((problem) -> !known.contains(problem)).forEach(logger::error);
			this.container.loops.stream().filter(RetryLoop.class::isInstance).forEach(ConsumerLoop::wake);
		}
	}

	/** Return what was last found, or {@code null} before the first answer. */
	@Nullable FormerReaders latest() {
		return this.latest;
	}

	/** Return whether a topic's retries must not run, as far as an answer tells. */
	boolean holds(String topic, @Nullable FormerReaders answer) {
		return this.groups.containsKey(topic) && (answer == null || answer.live().containsKey(topic));
	}

	boolean holdsAny() {
		FormerReaders latest = this.latest;
		return (latest != null) ? !latest.live().isEmpty() : !this.groups.isEmpty();
	}

	Stream<String> problems() {
		if (this.latest == null && this.failures.get() >= PATIENCE) {
			return Stream.of(Text.printable(
					"The retries of %s wait until the cluster says what the groups %s have finished, and it does not answer. Check their coordinator with kafka-consumer-groups.sh --describe."
						.formatted(this.container.setup.name(), this.groups.values())));
		}
		return Objects.requireNonNullElse(this.latest, NONE)
			.live()
			.entrySet()
			.stream()
			.map((live) -> Text.printable(
					"Retry topic '%s' is also read in group '%s', by another version of %s, which repeats the retries that this version has finished. This instance leaves the topic to it. Stop those instances, or give every version the same groups with x-retryGroups."
						.formatted(live.getKey(), live.getValue(), this.container.setup.name())));
	}

	void stop() {
		if (this.schedule != null) {
			this.schedule.cancel(false);
		}
	}

}
