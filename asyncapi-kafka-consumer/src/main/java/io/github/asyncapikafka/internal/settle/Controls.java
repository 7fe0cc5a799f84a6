package io.github.asyncapikafka.internal.settle;

import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * What operators have asked of one operation, as far as this instance knows. All of the
 * operation's consumers read it, and any thread may change it.
 */
public final class Controls {

	private volatile List<Pause> pauses = List.of();

	private volatile List<Directive> directives = List.of();

	private volatile @Nullable String pausedBy;

	private volatile boolean unknown;

	private volatile @Nullable String problem;

	/**
	 * Let no record begin until {@link #set} has said whether the operation is paused.
	 */
	public void forget() {
		this.unknown = true;
	}

	/**
	 * Take on what the journal says.
	 * @param pausedBy a sentence on who has paused the operation, or {@code null} if it
	 * is not paused
	 * @param pauses when it was paused, now or earlier
	 * @param directives those that have yet to be carried out, oldest first
	 */
	public void set(@Nullable String pausedBy, List<Pause> pauses, List<Directive> directives) {
		this.pauses = pauses;
		if (!directives.equals(this.directives)) {
			this.directives = directives;
		}
		this.pausedBy = pausedBy;
		this.unknown = false;
	}

	public @Nullable String pausedBy() {
		return this.pausedBy;
	}

	public boolean isUnknown() {
		return this.unknown;
	}

	/**
	 * Return why the journal was not read at the last try.
	 * @return a sentence, or {@code null} if it was read
	 */
	public @Nullable String problem() {
		return this.problem;
	}

	public void setProblem(@Nullable String problem) {
		this.problem = problem;
	}

	boolean holdsRecords() {
		return this.unknown || this.pausedBy != null;
	}

	List<Directive> directives() {
		return this.directives;
	}

	/** Return for how much of a span of time the operation was paused. */
	long pausedBetween(long from, long to) {
		long paused = 0;
		for (Pause pause : this.pauses) {
			paused += Math.max(0, Math.min(to, pause.to()) - Math.max(from, pause.from()));
		}
		return paused;
	}

	/**
	 * One pause, in the time of the consumers' ticker.
	 *
	 * @param from when it began
	 * @param to when it ended, or {@link Long#MAX_VALUE}
	 */
	public record Pause(long from, long to) {
	}

}
