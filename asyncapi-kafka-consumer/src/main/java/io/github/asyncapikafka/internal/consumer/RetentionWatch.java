package io.github.asyncapikafka.internal.consumer;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.settle.Retention;
import io.github.asyncapikafka.internal.settle.Settlement;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * Notices that retention has passed one consumer's waiting records, and warns while it is
 * about to. It asks the cluster in the background, and only while records wait.
 */
final class RetentionWatch {

	private static final Log logger = LogFactory.getLog(RetentionWatch.class);

	private static final long INTERVAL_MILLIS = 5000;

	/** The share of its retention from which a waiting record is in danger. */
	private static final double DANGER = 0.75;

	private final Settlement settlement;

	private final ConsumerSetup setup;

	private @Nullable CompletableFuture<Map<TopicPartition, Long>> starts;

	private long nextLook;

	private volatile Map<String, String> warnings = Map.of();

	RetentionWatch(Settlement settlement, ConsumerSetup setup) {
		this.settlement = settlement;
		this.setup = setup;
	}

	Collection<String> warnings() {
		return this.warnings.values();
	}

	/**
	 * Report what has been removed, and ask again if it is time to.
	 * @param logStart is told where a partition's log begins
	 */
	void look(long now, ObjLongConsumer<TopicPartition> logStart) {
		if (this.starts != null && this.starts.isDone()) {
			this.starts.exceptionally((failure) -> Map.of()).join().forEach(logStart::accept);
			this.starts = null;
		}
		if (this.starts == null && now >= this.nextLook) {
			this.nextLook = now + INTERVAL_MILLIS;
			Map<TopicPartition, Retention.Waiting> atStake = this.settlement.retention().atStake(now);
			this.warnings = atStake.isEmpty() ? Map.of() : this.warnings;
			this.starts = atStake.isEmpty() ? null
					: CompletableFuture.supplyAsync(() -> ask(atStake), this.setup.removals().lookups);
		}
		report();
	}

	void report() {
		this.settlement.retention()
			.takeRemovals()
			.forEach((partition, removals) -> this.setup.removals()
				.add(this.setup.attempt(partition).operation(), partition, removals));
	}

	/**
	 * Forget an answer that may be about a former owner's partition, or a former topic.
	 */
	void reset() {
		this.starts = null;
		this.nextLook = 0;
	}

	private Map<TopicPartition, Long> ask(Map<TopicPartition, Retention.Waiting> atStake) {
		Map<TopicPartition, Long> starts = this.setup.topics()
			.queries()
			.offsets(atStake.keySet(), OffsetSpec.earliest())
			.values();
		// A paused partition may have been read to its end, so that nothing waits in it
		Map<TopicPartition, Long> ends = this.setup.topics()
			.queries()
			.offsets(atStake.keySet(), OffsetSpec.latest())
			.values();
		Map<String, List<TopicPartition>> waiting = starts.keySet()
			.stream()
			.filter((partition) -> Objects.requireNonNull(atStake.get(partition)).offset() < ends
				.getOrDefault(partition, Long.MAX_VALUE))
			.collect(Collectors.groupingBy(TopicPartition::topic));
		Map<String, String> warnings = new TreeMap<>();
		if (!waiting.isEmpty()) {
			this.setup.topics()
				.queries()
				.settings(waiting.keySet())
				.values()
				.forEach((topic, settings) -> danger(Objects.requireNonNull(waiting.get(topic)), atStake, settings)
					.ifPresent((limit) -> warnings.put(topic,
							"Records of %s that wait for %s have used three quarters of the topic's %s, and will be removed before they run. Raise that setting, or mend what they wait for."
								.formatted(topic, this.setup.name(), limit))));
		}
		warnings.values().stream().filter(Predicate.not(this.warnings::containsValue)).forEach(logger::warn);
		this.warnings = warnings;
		return starts;
	}

	/**
	 * Return the setting by which waiting records are about to be removed.
	 */
	private Optional<String> danger(List<TopicPartition> partitions, Map<TopicPartition, Retention.Waiting> atStake,
			Map<String, String> settings) {
		if (!settings.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "").contains(TopicConfig.CLEANUP_POLICY_DELETE)) {
			return Optional.empty();
		}
		long millis = Long.parseLong(settings.getOrDefault(TopicConfig.RETENTION_MS_CONFIG, "-1"));
		long time = this.setup.ticker().now() + this.setup.ticker().wallOffset() - (long) (DANGER * millis);
		// The answer is the first record since that time, or -1 if all are older
		if (millis > 0 && time > 0 && any(partitions, OffsetSpec.forTimestamp(time), atStake,
				(waiting, young) -> young < 0 || waiting.offset() < young)) {
			return Optional.of(TopicConfig.RETENTION_MS_CONFIG);
		}
		long bytes = Long.parseLong(settings.getOrDefault(TopicConfig.RETENTION_BYTES_CONFIG, "-1"));
		return (bytes > 0 && any(partitions, OffsetSpec.latest(), atStake,
				(waiting, end) -> (end - waiting.offset()) * waiting.recordBytes() > DANGER * bytes))
						? Optional.of(TopicConfig.RETENTION_BYTES_CONFIG) : Optional.empty();
	}

	private boolean any(List<TopicPartition> partitions, OffsetSpec spec,
			Map<TopicPartition, Retention.Waiting> atStake, BiPredicate<Retention.Waiting, Long> test) {
		return this.setup.topics()
			.queries()
			.offsets(partitions, spec)
			.values()
			.entrySet()
			.stream()
			.anyMatch((answer) -> test.test(Objects.requireNonNull(atStake.get(answer.getKey())), answer.getValue()));
	}

}
