package io.github.asyncapikafka.internal.consumer;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.forward.ForwardingObserver;
import io.github.asyncapikafka.internal.settle.Removals;
import io.github.asyncapikafka.internal.timing.Schedulers;
import io.github.asyncapikafka.internal.timing.Ticker;
import io.github.asyncapikafka.topology.Operation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.TopicPartition;

/**
 * Logs and counts the unfinished records that topics have removed, and keeps what
 * retention has taken as findings for a day.
 */
public final class RemovalReport {

	private static final Log logger = LogFactory.getLog(RemovalReport.class);

	private static final long KEPT_MILLIS = Duration.ofDays(1).toMillis();

	/** Asks the clusters where logs begin, for all consumers. */
	final Executor lookups = Schedulers.onDemand("asyncapi-retention");

	private final Map<List<String>, Total> totals = new ConcurrentHashMap<>();

	private final Supplier<ForwardingObserver> observer;

	public RemovalReport(Supplier<ForwardingObserver> observer) {
		this.observer = observer;
	}

	void add(Operation operation, TopicPartition partition, Removals removals) {
		this.observer.get().removed(operation, removals);
		if (removals.superseded > 0) {
			logger.warn(
					"Compaction has removed %d records of %s that waited for operation '%s'. Their keys' later values run in their place."
						.formatted(removals.superseded, partition, operation.id()));
		}
		if (removals.salvaged + removals.lost > 0) {
			Total added = new Total(operation.id(), partition.topic(), removals.salvaged, removals.lost,
					Ticker.SYSTEM.now());
			logger.error(added.describe(partition.toString()));
			this.totals.merge(List.of(operation.id(), partition.topic()), added, Total::and);
		}
	}

	/**
	 * Return what retention has taken, without blocking.
	 * @return a sentence for each operation and topic
	 */
	public Stream<String> findings() {
		this.totals.values().removeIf((total) -> Ticker.SYSTEM.now() - total.time() > KEPT_MILLIS);
		return this.totals.values().stream().map((total) -> total.describe(total.topic()));
	}

	private record Total(String operation, String topic, long salvaged, long lost, long time) {

		Total and(Total later) {
			return new Total(this.operation, this.topic, this.salvaged + later.salvaged, this.lost + later.lost,
					later.time);
		}

		String describe(String where) {
			return "Retention has removed %d records of %s before operation '%s' had finished them: %d went to the DLQ from the copy of their last failure, and %d never run. Keep the topic's records for longer."
				.formatted(this.salvaged + this.lost, where, this.operation, this.salvaged, this.lost);
		}

	}

}
