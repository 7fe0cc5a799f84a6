package io.github.asyncapikafka.internal.index;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;

import io.github.asyncapikafka.deadletter.Backlog;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.Masking;
import io.github.asyncapikafka.deadletter.ScanProgress;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.internal.journal.Entry;
import io.github.asyncapikafka.internal.inspection.Deadline;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * Counts pending letters, and keeps the latest counts for health and meters.
 */
public final class Counts {

	private static final Duration RECOUNT_TIME = Duration.ofSeconds(1);

	private final Map<String, Backlog> latest = new ConcurrentHashMap<>();

	/** When the DLQ was looked at for each of the latest. */
	private final Map<String, Long> observed = new HashMap<>();

	private final Queues queues;

	private final BiFunction<OperationQueue, Entry, DeadLetterAction> actions;

	public Counts(Queues queues, BiFunction<OperationQueue, Entry, DeadLetterAction> actions) {
		this.actions = actions;
		this.queues = queues;
	}

	public Map<String, Backlog> latest() {
		return Collections.unmodifiableMap(this.latest);
	}

	public Backlog count(QueueView view) {
		OperationQueue queue = view.queue();
		Candidates pending = pending(view);
		Hit oldest = pending.next();
		ScanProgress scan = view.scan();
		// On a DLQ of its own that no action has touched, what is unread is pending too
		long count = ((oldest != null) ? 1 + pending.drain() : 0)
				+ ((scan != null && queue.exclusive() && view.journal().entries().isEmpty()
						&& view.states().floor().isEmpty()) ? scan.total() - scan.read() : 0);
		Instant time = (oldest != null) ? Instant.ofEpochMilli(oldest.time()) : null;
		return keep(new Backlog(queue.id(), queue.dlq(), count, scan == null, time, null,
				(time != null) ? expires(queue, time) : null, scan,
				view.journal()
					.history()
					.stream()
					.findFirst()
					.map((entry) -> this.actions.apply(queue, entry))
					.orElse(null)),
				view.observedAt());
	}

	public static Candidates pending(QueueView view) {
		return new Candidates(view, new Filter(view.queue().id(), Selection.ALL, Masking.NONE), Map.of());
	}

	private @Nullable Instant expires(OperationQueue queue, Instant oldest) {
		long retention = Long.parseLong(TopicSettings.read(this.queues.cluster(queue).get(), queue.dlq())
			.getOrDefault(TopicConfig.RETENTION_MS_CONFIG, "-1"));
		return (retention >= 0) ? oldest.plusMillis(retention) : null;
	}

	public Backlog failed(OperationQueue queue, KafkaException failure) {
		return keep(new Backlog(queue.id(), queue.dlq(), 0, false, null, queue.unavailable(failure).getMessage(), null,
				null, null), System.nanoTime());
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
	public void recount(OperationQueue queue) {
		try {
			count(this.queues.view(queue, Deadline.in(RECOUNT_TIME)::hasPassed));
		}
		catch (KafkaException ex) {
			failed(queue, ex);
		}
	}

}
