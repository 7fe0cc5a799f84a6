package io.github.asyncapikafka.internal.migration;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The retries of one partition that may or may not have run, since their group's offsets
 * were lost. It stays at the end of the commits' metadata until they have passed those
 * records, as {@code v2 doubt=<end>/<time>} or after what else is there, in base 36.
 *
 * @param end the partition's end when the loss was noticed
 * @param time when that was; a retry that was not due by then cannot have run
 */
public record UncertainRetries(long end, long time) {

	private static final int RADIX = 36;

	private static final Pattern STORED = Pattern.compile("v2.* doubt=([0-9a-z]{1,12})/([0-9a-z]{1,12})");

	public static @Nullable UncertainRetries read(@Nullable OffsetAndMetadata committed) {
		Matcher stored = STORED.matcher((committed != null) ? committed.metadata() : "");
		return stored.matches()
				? new UncertainRetries(Long.parseLong(stored.group(1), RADIX), Long.parseLong(stored.group(2), RADIX))
				: null;
	}

	/**
	 * Return a commit with this doubt, unless it has passed all that is in doubt.
	 * @param commit the commit
	 * @return what to store
	 */
	public OffsetAndMetadata addTo(OffsetAndMetadata commit) {
		return (commit.offset() >= this.end) ? commit
				: new OffsetAndMetadata(commit.offset(), commit.leaderEpoch(),
						(commit.metadata().isEmpty() ? "v2" : commit.metadata()) + " doubt="
								+ Long.toString(this.end, RADIX) + "/" + Long.toString(this.time, RADIX));
	}

	public boolean covers(long offset, long dueTime) {
		return offset < this.end && dueTime <= this.time;
	}

}
