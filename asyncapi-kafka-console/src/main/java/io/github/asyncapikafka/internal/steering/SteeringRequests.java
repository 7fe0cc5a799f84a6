package io.github.asyncapikafka.internal.steering;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.deadletter.Masking;
import io.github.asyncapikafka.deadletter.Preview;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.deadletter.SteeringAction;
import io.github.asyncapikafka.deadletter.SteeringRequest;
import io.github.asyncapikafka.deadletter.WaitingPage;
import io.github.asyncapikafka.deadletter.WaitingRecord;
import io.github.asyncapikafka.internal.client.KafkaClients;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.index.OperationQueue;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.settle.Directive;
import io.github.asyncapikafka.internal.wire.RecordPlace;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

import org.springframework.context.ApplicationEventPublisher;

/** Serves one request to steer an operation, or to see what waits in it. */
public final class SteeringRequests {

	private static final Log logger = LogFactory.getLog(SteeringAction.class);

	private static final Duration CONFIRMATION_TIME = Duration.ofSeconds(5);

	/** How long a list waits for a reading, and an action for its records to be taken. */
	private static final Duration PATIENCE = Duration.ofSeconds(10);

	private static final Duration LOOK_INTERVAL = Duration.ofMillis(50);

	/** How many of an operation's actions stay in the history. */
	private static final int HISTORY = 100;

	private final JournalFollower follower;

	private final OperationQueue queue;

	private final KafkaClients clients;

	private final WaitingIndex index;

	private final ApplicationEventPublisher events;

	SteeringRequests(JournalFollower follower, OperationQueue queue, WaitingIndex index,
			ApplicationEventPublisher events) {
		this.follower = follower;
		this.queue = queue;
		this.clients = follower.queues.clients(queue);
		this.index = index;
		this.events = events;
	}

	/** Return the operation as its journal has it now, or as it was last known. */
	public SteeredOperation refreshed() {
		this.follower.follow(List.of(this.queue));
		return this.follower.operation(this.queue);
	}

	public WaitingPage list(Selection selection, Masking masking, int limit, @Nullable String after) {
		WaitingSearch search = new WaitingSearch(this.queue, this.follower.queues, selection, masking);
		Deadline deadline = Deadline.in(PATIENCE);
		return search.page(() -> this.index.read(this.queue, this.clients, deadline::hasPassed), deadline::hasPassed,
				limit, after);
	}

	public Preview dryRun(SteeringRequest request, Masking masking) {
		if (!request.kind().takesRecords()) {
			throw DeadLetterException.invalid("A " + request.kind() + " takes no records, so it has no dry run.");
		}
		WaitingSearch search = new WaitingSearch(this.queue, this.follower.queues, request.selection(), masking);
		WaitingIndex.Result chosen = choose(request, search);
		int count = chosen.waiters().size();
		List<Progress.Offsets> spans = new ArrayList<>();
		chosen.waiters()
			.stream()
			.collect(Collectors.groupingBy((each) -> each.origin().partition(), TreeMap::new,
					Collectors.summarizingLong((each) -> each.origin().offset())))
			.forEach((partition, span) -> spans.add(new Progress.Offsets(partition, span.getMin(), span.getMax())));
		return new Preview(new Progress(Progress.State.DONE, count, count, spans, null, 0, 0),
				search.snapshotOf(chosen));
	}

	private WaitingIndex.Result choose(SteeringRequest request, WaitingSearch search) {
		if (Objects.requireNonNull(this.queue.operation().chain()).hasRetryGroups()) {
			throw new DeadLetterException(DeadLetterException.Reason.CONFLICT,
					("Operation '%s' has x-retryGroups, so its records keep their offset order, and none can be taken out of it. "
							+ "Remove that key once no instance has @RetryableTopic.")
						.formatted(this.queue.id()));
		}
		boolean runs = request.kind() == SteeringAction.Kind.RETRY_NOW;
		if (runs && refreshed().state().isPaused()) {
			throw new DeadLetterException(DeadLetterException.Reason.CONFLICT,
					"Operation '%s' is paused, so none of its records can run now. Resume it first."
						.formatted(this.queue.id()));
		}
		WaitingIndex.Result all = this.index.read(this.queue, this.clients, () -> false);
		List<Waiter> chosen = search.matches(all)
			.stream()
			.filter((waiter) -> !runs || waiter.state() != WaitingRecord.State.KEY)
			.limit(Math.min(request.limit(), search.mostRecords()))
			.toList();
		return new WaitingIndex.Result(chosen, all.exact(), all.topics());
	}

	public SteeringAction perform(SteeringRequest request, Masking masking) {
		Map<TopicPartition, Directive.Targets> targets = Map.of();
		SteeringRequest stored = request;
		if (request.kind().takesRecords()) {
			WaitingSearch search = new WaitingSearch(this.queue, this.follower.queues, request.selection(), masking);
			WaitingIndex.Result chosen = choose(request, search);
			Map<RecordPlace, Integer> stages = new HashMap<>();
			chosen.waiters().forEach((waiter) -> stages.put(waiter.place(), waiter.stage()));
			targets = TargetsCodec.group(stages, chosen::topicId);
			stored = new SteeringRequest(request.kind(), search.described(), request.limit(), null, request.principal(),
					request.reason());
		}
		this.follower.queues.ensureJournal(this.queue);
		String id = Uuid.randomUuid().toString();
		Map<String, @Nullable JsonNode> values = SteeringEntry.write(id, this.queue.scope(), stored, targets);
		try {
			this.follower.journal(this.queue).append(this.clients, values);
		}
		catch (KafkaException ex) {
			throw unavailable("The journal '%s' has not confirmed the %s, which may or may not have taken effect"
				.formatted(this.queue.journal(), request.kind()), ex);
		}
		// The journal has the action, so nothing that fails from here on may refuse it
		SteeringAction action = await(new SteeringEntry(id,
				Objects.requireNonNull(values.get(SteeringEntry.KEY_PREFIX + id)), System.currentTimeMillis()));
		announce(action);
		prune();
		return action;
	}

	private SteeringAction await(SteeringEntry written) {
		Deadline confirmation = Deadline.in(CONFIRMATION_TIME);
		Deadline taking = Deadline.in(PATIENCE);
		while (true) {
			SteeringEntry entry = refreshed().entries()
				.stream()
				.filter((each) -> each.id.equals(written.id))
				.findFirst()
				.orElse(written);
			List<SteeringAction.Member> unconfirmed = unconfirmed(entry);
			SteeringAction action = entry.toAction(this.queue.id(), unconfirmed);
			if ((action.state() != Progress.State.RUNNING || taking.hasPassed())
					&& ((unconfirmed != null && unconfirmed.isEmpty() && entry != written)
							|| confirmation.hasPassed())) {
				return action;
			}
			this.follower.confirm(this.queue);
			taking.pause(LOOK_INTERVAL);
		}
	}

	private @Nullable List<SteeringAction.Member> unconfirmed(SteeringEntry entry) {
		List<String> groups = this.queue.groups();
		try {
			Map<String, Collection<MemberDescription>> members = new AdminQueries(this.clients.admin()).members(groups);
			return !members.keySet().containsAll(groups) ? null
					: groups.stream()
						.flatMap((each) -> members.getOrDefault(each, List.of())
							.stream()
							.filter((member) -> !entry.isConfirmedBy(member.consumerId()) && mayServe(member))
							.map((member) -> new SteeringAction.Member(each, member.consumerId(), member.clientId(),
									member.host())))
						.toList();
		}
		catch (KafkaException ex) {
			logger.debug("The members of " + groups + " are not known", ex);
			return null;
		}
	}

	/**
	 * A group may have members that read only other topics, even in other applications.
	 */
	private boolean mayServe(MemberDescription member) {
		Set<TopicPartition> partitions = member.assignment().topicPartitions();
		List<String> errorTopics = Objects.requireNonNull(this.queue.operation().chain()).topics();
		return partitions.isEmpty() || partitions.stream()
			.anyMatch((each) -> each.topic().equals(this.queue.scope().topic()) || errorTopics.contains(each.topic()));
	}

	private void announce(SteeringAction action) {
		List<SteeringAction.Member> unconfirmed = action.unconfirmed();
		String reason = action.reason();
		logger.info("The %s of operation '%s' for %s (action %s%s%s) is %s%s".formatted(action.kind(),
				Text.printable(action.operation()), Text.quote(action.principal()), action.id(),
				action.kind().takesRecords() ? ", %d of %d records, selection %s".formatted(action.records(),
						action.total(), action.selection()) : "",
				(reason != null) ? ", reason " + Text.quote(reason) : "", Text.lowerCase(action.state()),
				(unconfirmed != null && unconfirmed.isEmpty()) ? "" : ". Not confirmed by "
						+ ((unconfirmed != null) ? Text.printable(unconfirmed.toString()) : "every member")));
		try {
			this.events.publishEvent(action);
		}
		catch (RuntimeException ex) {
			logger.error("A listener failed on action " + action.id(), ex);
		}
	}

	/** Delete the records of actions that have lapsed, and the oldest actions. */
	private void prune() {
		SteeredOperation operation = this.follower.operation(this.queue);
		List<SteeringEntry> entries = operation.entries();
		Map<String, @Nullable JsonNode> deletions = new LinkedHashMap<>();
		for (int i = 0; i < entries.size(); i++) {
			SteeringEntry entry = entries.get(i);
			entry.obsoleteKeys(i < entries.size() - HISTORY && !entry.isOpen() && !operation.isCurrent(entry))
				.forEach((key) -> deletions.put(key, null));
		}
		try {
			this.follower.journal(this.queue).append(this.clients, deletions);
		}
		catch (KafkaException ex) {
			logger.debug("The journal '" + this.queue.journal() + "' is pruned after the next action", ex);
		}
	}

	static DeadLetterException unavailable(String problem, KafkaException cause) {
		DeadLetterException exception = new DeadLetterException(DeadLetterException.Reason.UNAVAILABLE,
				"%s (%s: %s). %s".formatted(problem, cause.getClass().getSimpleName(), cause.getMessage(),
						(cause instanceof AuthorizationException) ? "Grant the rights that the current plan has."
								: "Try again once the cause is mended."));
		exception.initCause(cause);
		return exception;
	}

}
