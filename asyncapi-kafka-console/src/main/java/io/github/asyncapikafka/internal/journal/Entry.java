package io.github.asyncapikafka.internal.journal;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.Progress;
import org.jspecify.annotations.Nullable;

/**
 * All that the journal has on one action. A published entry never changes.
 */
public final class Entry {

	/** How long an action may be silent before another instance closes it. */
	static final Duration EXPIRY = Duration.ofSeconds(20);

	static final String ABANDONED = "Its instance died, froze or lost the cluster. What it had not finished is as it was.";

	final Map<String, Block> blocks = new HashMap<>();

	private final Intent intent;

	private final long number;

	@Nullable ActionStatus status;

	@Nullable String stoppedBy;

	/** The broker's time of its last report. */
	long heardAt;

	/** The {@link System#nanoTime()} when this instance read that report. */
	long readAt = System.nanoTime();

	/** Whether its own instance or another has ended it. The first of the two counts. */
	boolean ended;

	boolean abandoned;

	Entry(Intent intent, long number, long heardAt) {
		this.intent = intent;
		this.number = number;
		this.heardAt = heardAt;
	}

	Entry copy() {
		Entry copy = new Entry(this.intent, this.number, this.heardAt);
		copy.blocks.putAll(this.blocks);
		copy.status = this.status;
		copy.readAt = this.readAt;
		copy.stoppedBy = this.stoppedBy;
		copy.ended = this.ended;
		copy.abandoned = this.abandoned;
		return copy;
	}

	public Intent intent() {
		return this.intent;
	}

	/** Return its place in the order of actions. */
	long number() {
		return this.number;
	}

	/** Return whether it got the lease, rather than only asked for it. */
	boolean hasBegun() {
		return this.status != null;
	}

	boolean hasChosenLetters() {
		return !this.blocks.isEmpty() || (this.status != null && this.status.total() > 0);
	}

	public boolean hasEnded() {
		return this.ended;
	}

	boolean isSilent(long now) {
		return !this.ended && now - this.heardAt > EXPIRY.toMillis();
	}

	/**
	 * Return whether either of this machine's clocks gives cause to ask for the broker's
	 * time.
	 */
	boolean seemsSilent() {
		return isSilent(Math.max(System.currentTimeMillis(),
				this.heardAt + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - this.readAt)));
	}

	/**
	 * Return whether its letters are marked. A replay cannot be taken back, so it counts
	 * letter by letter. Any other action counts as a whole, once it is done.
	 */
	boolean hasEffect() {
		return this.intent.kind() == DeadLetterAction.Kind.REPLAY
				|| (!this.abandoned && this.status != null && this.status.state() == Progress.State.DONE);
	}

	public ActionStatus status() {
		ActionStatus status = Objects.requireNonNullElse(this.status, ActionStatus.BEGUN);
		if (!this.abandoned) {
			return status;
		}
		// Letters may have been marked after its last report
		return new ActionStatus(Progress.State.FAILED, hasEffect() ? Math.max(status.records(), letters().size()) : 0,
				status.total(), status.succeeded(), status.failed(), ABANDONED);
	}

	public Instant lastHeard() {
		return Instant.ofEpochMilli(this.heardAt);
	}

	/** Return the letters that it took, less those that the DLQ has deleted since. */
	public OffsetSet letters() {
		return letters((block) -> true);
	}

	OffsetSet letters(Predicate<Block> filter) {
		OffsetSet letters = new OffsetSet();
		if (hasEffect()) {
			this.blocks.values().stream().filter(filter).forEach(letters::add);
		}
		return letters;
	}

}
