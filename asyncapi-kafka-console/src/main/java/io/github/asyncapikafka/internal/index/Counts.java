package io.github.asyncapikafka.internal.index;

import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;

import io.github.asyncapikafka.deadletter.Backlog;
import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.Masking;
import io.github.asyncapikafka.deadletter.ScanProgress;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.journal.Entry;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * Counts pending letters, and keeps the latest counts for health and meters.
 */
public final class Counts {

	private static final Log logger = LogFactory.getLog(Counts.class);

	/** The operations whose uncertain letters have been logged. */
	private final Set<String> warned = new HashSet<>();

	private final Map<String, Backlog> latest = new ConcurrentHashMap<>();

	/** When the cluster was asked, for each of the latest counts. */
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
		Candidates pending = letters(view, DeadLetter.State.PENDING);
		Hit oldest = pending.next();
		ScanProgress scan = view.scan();
		// Unread records are pending too, if the DLQ is not shared and has had no action
		boolean untouched = queue.exclusive() && view.journal().entries().isEmpty() && view.states().floor().isEmpty()
				&& !view.states().hasLostMarks();
		long unread = (scan != null && untouched) ? scan.total() - scan.read() : 0;
		long count = unread + ((oldest != null) ? 1 + pending.drain().getCount() : 0);
		long uncertain = view.states().hasLostMarks() ? letters(view, DeadLetter.State.UNCERTAIN).drain().getCount()
				: 0;
		Instant time = (oldest != null) ? Instant.ofEpochMilli(oldest.time()) : null;
		List<Entry> history = view.journal().history();
		DeadLetterAction last = history.isEmpty() ? null : this.actions.apply(queue, history.get(0));
		return keep(new Backlog(queue.id(), queue.dlq(), count, scan == null, time, null,
				(time != null) ? expires(queue, time) : null, scan, last, uncertain,
				this.queues.expiry(queue.id()).losses()), view.observedAt());
	}

	private static Candidates letters(QueueView view, DeadLetter.State state) {
		return new Candidates(view, new Filter(view.queue().id(), Selection.ALL.state(state), Masking.NONE), Map.of());
	}

	/** Return what to tell an operator about uncertain letters, if there are any. */
	public static @Nullable String finding(Backlog backlog) {
		return (backlog.uncertain() == 0) ? null
				: ("Operation '%s' has %d uncertain dead letter%s in '%s', which may have been replayed or discarded already: "
						+ "its journal was deleted or is denied, or the topics are copies, as after a failover. "
						+ "Only a replay, discard or restore that selects the state 'uncertain' takes them.")
					.formatted(Text.printable(backlog.operation()), backlog.uncertain(),
							(backlog.uncertain() == 1) ? "" : "s", backlog.dlq());
	}

	private @Nullable Instant expires(OperationQueue queue, Instant oldest) {
		String setting = new AdminQueries(this.queues.clients(queue).admin()).setting(queue.dlq(),
				TopicConfig.RETENTION_MS_CONFIG);
		long retention = (setting != null) ? Long.parseLong(setting) : -1;
		return (retention >= 0) ? oldest.plusMillis(retention) : null;
	}

	public Backlog failed(OperationQueue queue, KafkaException failure) {
		return keep(new Backlog(queue.id(), queue.dlq(), 0, false, null, queue.unavailable(failure).getMessage(), null,
				null, null, 0, this.queues.expiry(queue.id()).losses()), System.nanoTime());
	}

	/** A slow count must not undo a quick one that began after it. */
	private synchronized Backlog keep(Backlog backlog, long time) {
		if (time - this.observed.getOrDefault(backlog.operation(), time) >= 0) {
			this.observed.put(backlog.operation(), time);
			this.latest.put(backlog.operation(), backlog);
			String finding = finding(backlog);
			if (finding != null && this.warned.add(backlog.operation())) {
				logger.warn(finding);
			}
		}
		return backlog;
	}

	/** Count an operation's letters, or keep why they cannot be reached. */
	public Backlog count(OperationQueue queue, Supplier<QueueView> view) {
		try {
			return count(view.get());
		}
		catch (KafkaException ex) {
			return failed(queue, ex);
		}
	}

}
