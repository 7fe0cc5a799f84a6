package io.github.asyncapikafka.internal.steering;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.SteeringAction;
import io.github.asyncapikafka.deadletter.SteeringState;
import io.github.asyncapikafka.internal.binding.Activity;
import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.forward.Failure;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.settle.Controls;
import io.github.asyncapikafka.internal.settle.Directive;
import io.github.asyncapikafka.internal.timing.Ticker;
import io.github.asyncapikafka.topology.Operation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Makes one operation's consumers on this instance follow its journal, and confirms there
 * what they have done. Only an action in the journal changes the state, so a journal that
 * is unreachable, denied or deleted leaves it as it was.
 */
public final class SteeredOperation {

	private static final Log logger = LogFactory.getLog(SteeringAction.class);

	/**
	 * For how long after an action the journal is read often, so that its answer is
	 * quick.
	 */
	private static final Duration EAGER = Duration.ofSeconds(10);

	private final Operation operation;

	private final ListenerBindings bindings;

	private final Controls controls;

	/** Tells this instance's confirmations from those of others. */
	private final String instance = Uuid.randomUuid().toString();

	private volatile List<SteeringEntry> entries = List.of();

	private volatile @Nullable SteeringEntry pause;

	private volatile @Nullable SteeringEntry throttle;

	private volatile @Nullable String problem;

	private volatile Deadline eager = Deadline.in(Duration.ZERO);

	private List<Controls.Pause> pauses = List.of();

	SteeredOperation(Operation operation, ListenerBindings bindings) {
		this.operation = operation;
		this.bindings = bindings;
		this.controls = bindings.controls(operation);
		this.controls.forget();
	}

	/** Take on what the journal has now. */
	synchronized void follow(Supplier<List<SteeringEntry>> journal) {
		List<SteeringEntry> entries = journal.get();
		if (!entries.equals(this.entries)) {
			this.eager = Deadline.in(EAGER);
			this.entries = entries;
			followPauses(entries);
			entries.stream()
				.filter((entry) -> entry.is(SteeringAction.Kind.THROTTLE))
				.reduce((first, second) -> second)
				.ifPresent(this::setThrottle);
		}
		publish();
		boolean lost = Stream.of(this.pause, this.throttle).anyMatch((each) -> each != null && !entries.contains(each));
		report(lost
				? ("The journal of operation '%s' was deleted. This instance stays paused or throttled as it was, "
						+ "but one that starts does not. Repeat the request, or end it.")
					.formatted(this.operation.id())
				: null, true);
	}

	private void followPauses(List<SteeringEntry> entries) {
		List<Controls.Pause> pauses = new ArrayList<>();
		SteeringEntry last = null;
		long since = 0;
		for (SteeringEntry entry : entries) {
			boolean wasPaused = last != null && last.is(SteeringAction.Kind.PAUSE);
			long time = entry.time - Ticker.SYSTEM.wallOffset();
			if (entry.is(SteeringAction.Kind.PAUSE)) {
				since = wasPaused ? since : time;
				last = entry;
			}
			else if (entry.is(SteeringAction.Kind.RESUME)) {
				pauses.addAll(wasPaused ? List.of(new Controls.Pause(since, time)) : List.of());
				last = entry;
			}
		}
		if (last != null) {
			SteeringEntry pause = last.is(SteeringAction.Kind.PAUSE) ? last : null;
			pauses.addAll((pause != null) ? List.of(new Controls.Pause(since, Long.MAX_VALUE)) : List.of());
			if (pause != this.pause) {
				logger.info("Operation '%s' is %s".formatted(this.operation.id(),
						(pause != null) ? "paused " + origin(pause) : "resumed " + origin(last)));
			}
			this.pause = pause;
			this.pauses = pauses;
		}
	}

	private void setThrottle(SteeringEntry entry) {
		Double rate = entry.request.rate();
		SteeringEntry throttle = (rate != null) ? entry : null;
		if (throttle != this.throttle) {
			logger.info("Operation '%s' is %s %s".formatted(this.operation.id(),
					(rate != null) ? "throttled to " + rate + " records a second" : "no longer throttled",
					origin(entry)));
		}
		this.throttle = throttle;
		this.bindings.rateLimit(this.operation).throttle(rate);
	}

	private static String origin(SteeringEntry entry) {
		String reason = entry.request.reason();
		return "by " + Text.quote(entry.request.principal()) + ((reason != null) ? ": " + Text.quote(reason) : "");
	}

	private void publish() {
		List<Directive> directives = this.entries.stream()
			.flatMap((entry) -> Stream.ofNullable(entry.standing()))
			.toList();
		SteeringEntry pause = this.pause;
		this.controls.set((pause != null) ? "Paused " + origin(pause) : null, this.pauses, directives);
	}

	/** Note that the journal could not be read. */
	synchronized void failed(RuntimeException cause) {
		String journal = Objects.requireNonNull(this.operation.chain()).journal();
		if (cause instanceof AuthorizationException || !this.controls.isUnknown()) {
			// Actions lapse even while the journal is away
			publish();
		}
		if (cause instanceof AuthorizationException) {
			report(("This application is denied the journal '%s', so no pause, throttle or other steering of "
					+ "operation '%s' reaches it. Allow Read and Write on that topic, as the current plan does.")
				.formatted(journal, this.operation.id()), true);
			return;
		}
		boolean waits = this.controls.isUnknown();
		report("The journal '%s' cannot be read (%s), so operation '%s' %s.".formatted(journal,
				Failure.of(cause).summary(), this.operation.id(),
				waits ? "runs no record until it is known whether it is paused" : "keeps the state that it last knew"),
				waits || this.pause != null || this.throttle != null);
	}

	/**
	 * Note what is wrong, if anything.
	 * @param inHealth whether health is to show it, since records may be held back for it
	 */
	private void report(@Nullable String problem, boolean inHealth) {
		if (problem != null && inHealth && this.controls.problem() == null
				&& this.bindings.activity(this.operation).isServed()) {
			logger.warn(problem);
		}
		this.problem = problem;
		this.controls.setProblem(inHealth ? problem : null);
	}

	/** Return the confirmations that the journal does not have yet, by their keys. */
	synchronized Map<String, @Nullable JsonNode> answers() {
		Map<String, @Nullable JsonNode> answers = new HashMap<>();
		List<SteeringEntry> open = this.entries.stream().filter(SteeringEntry::isOpen).toList();
		if (!open.isEmpty()) {
			Activity activity = this.bindings.activity(this.operation);
			List<String> members = activity.members(false);
			for (SteeringEntry entry : open) {
				// Whoever asked for an earlier pause may still wait for its confirmation
				boolean atRest = this.pause != null && entry.is(SteeringAction.Kind.PAUSE);
				SteeringEntry.Answer answer = entry.answer(atRest ? activity.members(true) : members);
				if (!answer.isEmpty() && !answer.equals(entry.answerOf(this.instance))) {
					answers.put(entry.answerKey(this.instance), answer.write());
				}
			}
		}
		return answers;
	}

	boolean isEager() {
		return !this.eager.hasPassed();
	}

	List<SteeringEntry> entries() {
		return this.entries;
	}

	/** Return whether an action is the one that the operation's state rests on. */
	boolean isCurrent(SteeringEntry entry) {
		return entry == this.pause || entry == this.throttle;
	}

	public SteeringState state() {
		return new SteeringState(toAction(this.pause), toAction(this.throttle), this.problem);
	}

	private @Nullable SteeringAction toAction(@Nullable SteeringEntry entry) {
		return (entry != null) ? entry.toAction(this.operation.id(), null) : null;
	}

	public List<SteeringAction> history() {
		List<SteeringAction> history = new ArrayList<>();
		this.entries.forEach((entry) -> history.add(entry.toAction(this.operation.id(), null)));
		Collections.reverse(history);
		return history;
	}

}
