package io.github.asyncapikafka.internal.action;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.internal.index.OperationQueue;
import io.github.asyncapikafka.internal.index.QueueMetadata;
import io.github.asyncapikafka.internal.index.QueueView;
import io.github.asyncapikafka.internal.index.Stretches;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.journal.Pruning;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.TriggerContext;

/**
 * The background work: it keeps the counts that health and meters show up to date, closes
 * the actions of dead instances, copies cursors of format 1 into the journal, keeps
 * journals small, and renews the evidence that they had marks.
 */
public final class Housekeeping implements Runnable, Trigger {

	private static final Log logger = LogFactory.getLog(Housekeeping.class);

	private static final Duration INTERVAL = Duration.ofSeconds(5);

	/** A long reading is cut into slices, so that the other work goes on. */
	private static final Duration READING_TIME = Duration.ofSeconds(2);

	private static final Duration AFTER_REFUSAL = Duration.ofHours(1);

	/** When to try again to create each journal that could not be. */
	private final Map<String, Deadline> refused = new HashMap<>();

	private final Actions actions;

	/** Whether health or meters show the counts. If not, only a request reads a DLQ. */
	private final BooleanSupplier watched;

	private volatile boolean upToDate;

	public Housekeeping(Actions actions, BooleanSupplier watched) {
		this.actions = actions;

		this.watched = watched;
	}

	@Override
	public Instant nextExecution(TriggerContext context) {
		return context.getClock().instant().plus(this.upToDate ? INTERVAL : Duration.ZERO);
	}

	@Override
	public void run() {
		this.upToDate = true;
		try {
			Map<OperationQueue, QueueMetadata> metadata = this.actions.queues.metadata();
			Deadline deadline = Deadline.in(this.watched.getAsBoolean() ? READING_TIME : Duration.ZERO);
			List<QueueView> views = metadata.entrySet()
				.stream()
				.flatMap((each) -> Stream.ofNullable(look(each.getKey(), each.getValue(), deadline)))
				.toList();
			views.forEach(this::tend);
			if (views.stream().anyMatch((view) -> view.index().full())) {
				views.stream().collect(Collectors.groupingBy((view) -> view.queue().dlq())).forEach(this::makeRoom);
			}
			this.actions.queues.pool.closeIdle();
		}
		catch (RuntimeException ex) {
			if (!Thread.currentThread().isInterrupted()) {
				logger.warn("Could not look at the dead letters, and will try again", ex);
			}
		}
	}

	private @Nullable QueueView look(OperationQueue queue, QueueMetadata metadata, Deadline deadline) {
		try {
			QueueView view = metadata.view(queue, deadline::hasPassed);
			if (this.watched.getAsBoolean() && !this.actions.counts.count(view).exact() && !view.index().full()) {
				this.upToDate = false;
			}
			return view;
		}
		catch (KafkaException ex) {
			this.actions.counts.failed(queue, ex);
			return null;
		}
	}

	private void tend(QueueView view) {
		OperationQueue queue = view.queue();
		try {
			this.actions.queues.witness(queue).renew(view);
			if (view.journal().exists() || (view.cursor().hidesLetters(view.dlq()) && createJournal(view))) {
				this.actions.recovery(queue).closeSilent(view.journal());
				Pruning.run(this.actions.queues.journal(queue), queue.scope(), view.journal(), view.states(),
						view.dlq());
			}
			this.actions.queues.openLetters(queue).advance(view, this.actions.queues.journal(queue));
		}
		catch (KafkaException ex) {
			logger.debug("The journal '" + queue.journal() + "' cannot be tended now", ex);
		}
	}

	/**
	 * Create the journal that a cursor is to be copied into, and return whether it
	 * exists.
	 */
	private boolean createJournal(QueueView view) {
		OperationQueue queue = view.queue();
		Deadline retry = this.refused.get(queue.id());
		if (retry != null && !retry.hasPassed()) {
			return false;
		}
		try {
			this.actions.queues.ensureJournal(queue);
			return true;
		}
		catch (DeadLetterException ex) {
			this.refused.put(queue.id(), Deadline.in(AFTER_REFUSAL));
			logger.warn("What was replayed or discarded so far is only in the offsets of group '" + queue.replayGroup()
					+ "', which can expire. " + ex.getMessage());
			// Committing the offsets again keeps them from expiring until the next try
			Deadline.in(AdminQueries.TIMEOUT)
				.await(view.clients()
					.admin()
					.alterConsumerGroupOffsets(queue.replayGroup(), view.cursor().stored())
					.all());
			return false;
		}
	}

	/** Forget the letters of a DLQ that none of its operations needs for its count. */
	private void makeRoom(String dlq, List<QueueView> views) {
		if (views.size() == this.actions.queues.all().stream().filter((queue) -> queue.dlq().equals(dlq)).count()) {
			this.actions.queues.indexer(dlq)
				.keepOnly(views.stream()
					.map((view) -> this.actions.queues.openLetters(view.queue()).find(view))
					.reduce(new Stretches(), Stretches::plus));
		}
	}

}
