package io.github.asyncapikafka.deadletter;

import java.time.Instant;
import java.util.List;
import java.util.Locale;

import org.jspecify.annotations.Nullable;

/**
 * What somebody has done to a running operation, as far as it was known at one moment.
 * The instance that was asked also publishes it as an application event.
 *
 * @param id the id that the journal and the logs have for it
 * @param operation the operation's id
 * @param kind what was asked for
 * @param principal who asked
 * @param reason why
 * @param startedAt when
 * @param rate the records a second, for a throttle that sets a rate
 * @param selection which waiting records it set out to take
 * @param state {@code RUNNING} while an owner has yet to take its records, and
 * {@code STOPPED} if none has done so in time
 * @param records how many waiting records it has taken
 * @param total how many it set out to take
 * @param unconfirmed the members that had not confirmed it when its request returned, or
 * {@code null} if that is not known, as in the history
 * @since 0.3.0
 */
public record SteeringAction(String id, String operation, Kind kind, String principal, @Nullable String reason,
		Instant startedAt, @Nullable Double rate, Selection selection, Progress.State state, long records, long total,
		@Nullable List<Member> unconfirmed) {

	/** What can be done to a running operation. */
	public enum Kind {

		PAUSE, RESUME, THROTTLE, RETRY_NOW, GIVE_UP;

		/** Return whether it acts on a selection of waiting records. */
		public boolean takesRecords() {
			return this == RETRY_NOW || this == GIVE_UP;
		}

		/** Return its name in requests and answers, such as {@code retry-now}. */
		@Override
		public String toString() {
			return name().toLowerCase(Locale.ROOT).replace('_', '-');
		}

	}

	/**
	 * One consumer of an operation, as the broker describes it.
	 *
	 * @param group its group
	 * @param memberId its id there
	 * @param clientId its {@code client.id}
	 * @param host where it connects from
	 */
	public record Member(String group, String memberId, String clientId, String host) {
	}

}
