package io.github.asyncapikafka.deadletter;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import io.github.asyncapikafka.internal.inspection.Deadline;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * Counts pending letters, and keeps the latest counts for health and meters.
 */
final class Counts {

	private static final Duration RECOUNT_TIME = Duration.ofSeconds(1);

	private final Map<String, Backlog> latest = new ConcurrentHashMap<>();

	private final Map<String, Expiry> expiries = new ConcurrentHashMap<>();

	/** When the DLQ was looked at for each of the latest. */
	private final Map<String, Long> observed = new HashMap<>();

	private final Queues queues;

	Counts(Queues queues) {
		this.queues = queues;
	}

	Map<String, Backlog> latest() {
		return Collections.unmodifiableMap(this.latest);
	}

	Expiry expiry(String operation) {
		return this.expiries.computeIfAbsent(operation, (id) -> new Expiry());
	}

	Backlog count(QueueView view) {
		OperationQueue queue = view.queue();
		Candidates pending = pending(view);
		Hit oldest = pending.next();
		ScanProgress scan = view.scan();
		// On a DLQ of its own that no action has touched, what is unread is pending too
		long count = ((oldest != null) ? 1 + pending.drain() : 0)
				+ ((scan != null && queue.exclusive() && view.journal().entries().isEmpty()
						&& view.marks().floor().isEmpty()) ? scan.total() - scan.read() : 0);
		Instant time = (oldest != null) ? Instant.ofEpochMilli(oldest.time()) : null;
		return keep(new Backlog(queue.id(), queue.dlq(), count, scan == null, time, null,
				(time != null) ? expires(queue, time) : null, scan,
				view.journal()
					.history()
					.stream()
					.findFirst()
					.map((entry) -> this.queues.actions.of(this.queues, queue, entry))
					.orElse(null)),
				view.surveyedAt());
	}

	static Candidates pending(QueueView view) {
		return new Candidates(view, new Filter(view.queue().id(), Selection.ALL, Masking.NONE), Map.of());
	}

	private @Nullable Instant expires(OperationQueue queue, Instant oldest) {
		long retention = Long.parseLong(TopicSettings.read(this.queues.cluster(queue).get(), queue.dlq())
			.getOrDefault(TopicConfig.RETENTION_MS_CONFIG, "-1"));
		return (retention >= 0) ? oldest.plusMillis(retention) : null;
	}

	Backlog failed(OperationQueue queue, KafkaException failure) {
		return keep(Backlog.unknown(queue, failure), System.nanoTime());
	}

	/** A slow count must not undo a quick one that began after it. */
	private synchronized Backlog keep(Backlog backlog, long time) {
		if (time - this.observed.getOrDefault(backlog.operation(), time) >= 0) {
			this.observed.put(backlog.operation(), time);
			this.latest.put(backlog.operation(), backlog);
		}
		return backlog;
	}

	/** Bring an operation's latest count up to date after an action. */
	void recount(OperationQueue queue) {
		try {
			count(this.queues.view(queue, Deadline.in(RECOUNT_TIME)::hasPassed));
		}
		catch (KafkaException ex) {
			failed(queue, ex);
		}
	}

}
