package io.github.asyncapikafka.internal.index;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.TopicOffsets;
import io.github.asyncapikafka.internal.journal.Contents;
import io.github.asyncapikafka.internal.journal.Origin;
import io.github.asyncapikafka.internal.journal.Scope;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Remembers outside the journal when one operation's letters were last acted on, so that
 * a journal that has lost its marks can be told from one that never had any. The time is
 * kept in memory, and in the metadata of the replay group's offset in the DLQ's first
 * partition, which outlasts the journal and goes with the DLQ. Each operation has a word
 * there, {@code a3:<CRC-32C of its main topic>:<time>}, with both numbers in base 36.
 */
public final class Witness {

	private static final Log logger = LogFactory.getLog(Witness.class);

	private static final int RADIX = Character.MAX_RADIX;

	/** Brokers delete an offset that is not committed again, after a week by default. */
	private static final Duration RENEWAL = Duration.ofHours(1);

	private static final Duration AFTER_FAILURE = Duration.ofMinutes(1);

	private final AtomicLong actedAt = new AtomicLong();

	private final Queues queues;

	/** When this instance started, or last saw a journal that was not a copy. */
	private volatile long originalSeenAt;

	/** The time that the group was last seen to have. */
	private volatile long committed;

	private volatile Deadline renewal = Deadline.in(Duration.ZERO);

	private volatile boolean failing;

	Witness(Queues queues, long startedAt) {
		this.queues = queues;
		this.originalSeenAt = startedAt;
	}

	/**
	 * Compare a journal with what is remembered.
	 * @param offsets those of the replay group, read after the journal
	 */
	Origin examine(OperationQueue queue, Contents journal, Map<TopicPartition, OffsetAndMetadata> offsets,
			TopicOffsets dlq) {
		this.committed = read(queue.scope(), offsets.get(new TopicPartition(queue.dlq(), 0)));
		long actedAt = this.actedAt.accumulateAndGet(this.committed, Math::max);
		Contents known = journal;
		if (actedAt > 0 && journal.origin() == null) {
			// The very first action may have begun since the journal was read
			Contents newer = this.queues.readJournal(queue);
			known = (newer.origin() != null) ? newer : journal;
		}
		if (known.origin() != null && !known.isCopy()) {
			this.originalSeenAt = System.currentTimeMillis();
		}
		return Origin.of(queue.scope(), known, dlq.topicId(), actedAt, this.originalSeenAt);
	}

	/**
	 * Leave the evidence of an action, before it takes any letter.
	 * @param view what it has chosen its letters from
	 * @param newest when the newest of them reached the DLQ
	 */
	public void beforeAction(QueueView view, long newest) {
		storeOrigin(view);
		commit(view, this.actedAt.accumulateAndGet(Math.max(newest, System.currentTimeMillis()), Math::max));
	}

	/**
	 * Keep the evidence from expiring, and supply it where an earlier release has acted.
	 */
	public void renew(QueueView view) {
		Contents journal = view.journal();
		long known = this.actedAt.get();
		long time = Math.max(Math.max(known, journal.actedAfter(known)), view.states().origin().uncertainUntil());
		if (time == 0 && hasCarriedCursor(view)) {
			time = System.currentTimeMillis();
		}
		if (time > 0 || journal.origin() != null) {
			storeOrigin(view);
		}
		this.actedAt.accumulateAndGet(time, Math::max);
		if (time > 0 && (this.renewal.hasPassed() || (this.committed < time && !this.failing))) {
			commit(view, time);
		}
	}

	private static boolean hasCarriedCursor(QueueView view) {
		return !view.journal().floors().isEmpty() && view.states()
			.floor()
			.entrySet()
			.stream()
			.anyMatch((floor) -> floor.getValue() > view.dlq().start(floor.getKey()));
	}

	private void storeOrigin(QueueView view) {
		Origin origin = view.states().origin();
		if (view.journal().exists() && !origin.equals(view.journal().origin())) {
			this.queues.journal(view.queue()).store(origin);
		}
	}

	private void commit(QueueView view, long time) {
		OperationQueue queue = view.queue();
		TopicPartition partition = new TopicPartition(queue.dlq(), 0);
		try {
			AdminQueries queries = new AdminQueries(view.clients().admin());
			// Operations may share the offset. If another instance overwrites this word,
			// the next renewal sees that
			OffsetAndMetadata before = queries.committed(List.of(queue.replayGroup()))
				.get(queue.replayGroup())
				.get(partition);
			queries.deadline()
				.await(queries.admin()
					.alterConsumerGroupOffsets(queue.replayGroup(),
							Map.of(partition, write(queue.scope(), before, time)))
					.all());
			this.failing = false;
		}
		catch (KafkaException ex) {
			if (!this.failing) {
				logger
					.warn(("Group '%s' takes no offset for topic '%s' (%s), as when a listener uses that group. If the journal '%s' "
							+ "is deleted while no instance runs, replayed and discarded letters will be pending again")
						.formatted(queue.replayGroup(), queue.dlq(), ex.getClass().getSimpleName(), queue.journal()));
			}
			this.failing = true;
		}
		this.renewal = Deadline.in(this.failing ? AFTER_FAILURE : RENEWAL);
	}

	/** Return the time that a commit has for an operation, or 0. */
	static long read(Scope scope, @Nullable OffsetAndMetadata commit) {
		Matcher word = word(scope).matcher((commit != null) ? commit.metadata() : "");
		return word.find() ? Long.parseLong(word.group(1), RADIX) : 0;
	}

	/** Return a commit with an operation's time, and with all else as it was. */
	static OffsetAndMetadata write(Scope scope, @Nullable OffsetAndMetadata before, long time) {
		String others = word(scope).matcher((before != null) ? before.metadata() : "").replaceAll("");
		return new OffsetAndMetadata((before != null) ? before.offset() : 0,
				(others + " " + prefix(scope) + Long.toString(Math.max(time, read(scope, before)), RADIX)).strip());
	}

	private static Pattern word(Scope scope) {
		return Pattern.compile(" ?" + prefix(scope) + "([0-9a-z]{1,12})");
	}

	private static String prefix(Scope scope) {
		CRC32C checksum = new CRC32C();
		checksum.update(scope.topic().getBytes(StandardCharsets.UTF_8));
		return "a3:" + Long.toString(checksum.getValue(), RADIX) + ":";
	}

}
