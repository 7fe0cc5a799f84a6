package io.github.asyncapikafka.internal.consumer;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

import io.github.asyncapikafka.internal.settle.Assignment;
import io.github.asyncapikafka.internal.settle.Attempt;
import io.github.asyncapikafka.internal.settle.Delivery;
import io.github.asyncapikafka.internal.settle.Intake;
import io.github.asyncapikafka.internal.settle.Settlement;
import io.github.asyncapikafka.internal.timing.Ticker;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Polls Kafka's consumer for the partitions that the {@link Intake} leaves open, and
 * registers what it returns.
 * <p>
 * That consumer keeps what it has fetched for a paused partition, and with it the whole
 * response, which with many partitions fills any heap. It drops what does not match the
 * position, so a partition is closed in two steps: it is moved back and polled once,
 * which drops what was being read, and then moved elsewhere and paused, which drops what
 * is on its way.
 */
final class Fetcher {

	private static final Log logger = LogFactory.getLog(Fetcher.class);

	private static final long LONGEST_QUERY_MILLIS = 5000;

	private final Set<TopicPartition> paused = new HashSet<>();

	/** Where Kafka's consumer has got to, in the partitions that it has read from. */
	private final Map<TopicPartition, Long> fetchedTo = new HashMap<>();

	/** The partitions in which it is not where reading is to go on. */
	private final Set<TopicPartition> displaced = new HashSet<>();

	/** Those of them that it holds nothing of any more. */
	private final Set<TopicPartition> emptied = new HashSet<>();

	private final List<Delivery> fetched = new ArrayList<>();

	private final Consumer<ByteBuffer, ByteBuffer> kafka;

	private final Settlement settlement;

	private final Assignment assignment;

	private final TopicIds topicIds;

	private final PollLimits limits;

	private final Ticker ticker;

	private final CommitReader commitReader;

	private final AddedPartitions added;

	/**
	 * The topics that it subscribes to, if a new partition would not be read from its
	 * start.
	 */
	private Collection<String> growing = List.of();

	private final boolean resetsToStart;

	private boolean looked;

	private int lastCount;

	private volatile long lastPoll;

	private volatile boolean polling;

	Fetcher(Consumer<ByteBuffer, ByteBuffer> kafka, Map<String, Object> properties, Settlement settlement,
			TopicIds topicIds, PollLimits limits, ConsumerSetup setup) {
		this.ticker = setup.ticker();
		this.lastPoll = this.ticker.now();
		this.kafka = kafka;
		this.settlement = settlement;
		this.assignment = settlement.assignment();
		this.topicIds = topicIds;
		this.limits = limits;
		Duration timeout = Duration.ofMillis(Math.min(limits.patienceMillis(), LONGEST_QUERY_MILLIS));
		this.commitReader = new CommitReader(kafka, properties, this.assignment, topicIds, timeout, setup);
		this.added = new AddedPartitions(kafka, setup.topics(), timeout);
		this.resetsToStart = "earliest".equals(properties.get(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG));
	}

	int recreations() {
		return this.topicIds.recreations.get();
	}

	@Nullable String problem() {
		return this.commitReader.problem();
	}

	long lastPoll() {
		return this.polling ? this.ticker.now() : this.lastPoll;
	}

	/**
	 * Return whether the last fetch was cut short, so that more records are at hand.
	 */
	boolean hasMore() {
		return this.lastCount >= this.limits.records();
	}

	boolean wasEmpty() {
		return this.lastCount == 0;
	}

	/**
	 * Poll only to stay in the group.
	 */
	void keepAlive() {
		pauseExactly(this.assignment.assigned());
		register(poll(0));
	}

	void fetch(Intake intake, long millis) {
		this.settlement.detach(this.fetched);
		this.fetched.clear();
		this.commitReader.read().forEach(this::moved);
		Set<TopicPartition> closed = intake.closed();
		List.copyOf(this.displaced).stream().filter(Predicate.not(closed::contains)).forEach(this::restore);
		Set<TopicPartition> toPause = this.assignment.paused();
		toPause.addAll(closed);
		toPause.addAll(this.commitReader.suspended());
		List<TopicPartition> emptying = closed.stream()
			.filter((partition) -> this.fetchedTo.getOrDefault(partition, 0L) > 0 && !this.emptied.contains(partition))
			.toList();
		for (TopicPartition partition : emptying) {
			displace(partition, -1);
			toPause.remove(partition);
		}
		pauseExactly(toPause);
		ConsumerRecords<ByteBuffer, ByteBuffer> records = poll(emptying.isEmpty() ? millis : 0);
		this.lastCount = records.count();
		register(records);
		for (TopicPartition partition : emptying) {
			if (this.displaced.contains(partition) && !records.nextOffsets().containsKey(partition)) {
				displace(partition, 1);
				this.emptied.add(partition);
			}
		}
	}

	private ConsumerRecords<ByteBuffer, ByteBuffer> poll(long millis) {
		this.polling = true;
		try {
			if (!this.looked) {
				this.looked = true;
				lookAtPartitions();
			}
			return this.kafka.poll(Duration.ofMillis(Math.max(0, millis)));
		}
		finally {
			this.lastPoll = this.ticker.now();
			this.polling = false;
		}
	}

	void subscribed(Collection<String> topics) {
		this.growing = this.resetsToStart ? List.of() : topics;
	}

	private void lookAtPartitions() {
		try {
			this.added.look(this.growing);
		}
		catch (TimeoutException ex) {
			logger.debug("The partitions of " + this.growing + " are looked at when some are next assigned", ex);
		}
	}

	/**
	 * Note where a partition's log begins, and go there if reading has not come that far.
	 */
	void logBeginsAt(TopicPartition partition, long start) {
		if (this.assignment.removeBefore(partition, start, this.ticker.now())) {
			restore(partition);
		}
	}

	private void register(ConsumerRecords<ByteBuffer, ByteBuffer> records) {
		Set<TopicPartition> discarded = new HashSet<>(this.displaced);
		records.nextOffsets().forEach((partition, end) -> this.fetchedTo.put(partition, end.offset()));
		Set<String> recreated = restartRecreated();
		if (records.nextOffsets().isEmpty()) {
			return;
		}
		for (TopicPartition partition : this.commitReader.read()) {
			moved(partition);
			discarded.add(partition);
		}
		Set<TopicPartition> unknown = this.assignment.withUnknownCommit();
		long now = this.ticker.now();

		records.nextOffsets().forEach((partition, end) -> {
			List<ConsumerRecord<ByteBuffer, ByteBuffer>> own = records.records(partition);
			if (discarded.contains(partition) || recreated.contains(partition.topic())) {
				return;
			}
			if (unknown.contains(partition)) {
				suspend(partition, own.isEmpty() ? end.offset() : own.get(0).offset());
			}

			else if (!this.assignment.register(partition, own, end, now, this.fetched)) {
				this.displaced.add(partition);
			}
		});

	}

	/**
	 * Read a partition on from its commit, since it is not known what that is.
	 */
	void resynchronize(TopicPartition partition) {
		long first = this.assignment.forget(partition);
		suspend(partition, Math.max(0, first));
	}

	private void suspend(TopicPartition partition, long offset) {
		moved(partition);
		this.commitReader.suspend(partition, offset);
	}

	/**
	 * Go back to the beginning of topics that were deleted and created again.
	 */
	Set<String> restartRecreated() {
		Set<String> recreated = this.topicIds.takeRecreated();
		if (!recreated.isEmpty()) {
			List<TopicPartition> partitions = this.assignment.assigned()
				.stream()
				.filter((partition) -> recreated.contains(partition.topic()))
				.toList();
			for (TopicPartition partition : partitions) {
				this.assignment.recreated(partition);
				moved(partition);
				this.kafka.seekToBeginning(List.of(partition));
			}
			logger.warn("Topics " + recreated + " were deleted and created again, and are read from their beginning");
		}
		return recreated;
	}

	/**
	 * Take on partitions. New ones, and those of a topic that was created again while
	 * they were away, are read from the beginning, whatever {@code auto.offset.reset}
	 * says, unless another member has begun.
	 */
	void adopt(Collection<TopicPartition> partitions, Function<TopicPartition, Attempt> sources) {
		restartRecreated();
		partitions.forEach((partition) -> this.assignment.assign(partition, sources.apply(partition)));
		Set<TopicPartition> candidates = partitions.stream()
			.filter((partition) -> !this.growing.isEmpty() || this.topicIds.wasRecreated(partition.topic()))
			.collect(Collectors.toSet());
		if (!candidates.isEmpty()) {
			Wakeups.ignoring(() -> {
				Map<TopicPartition, OffsetAndMetadata> committed = this.kafka.committed(candidates);
				lookAtPartitions();
				return candidates.stream()
					.filter((partition) -> committed.get(partition) == null
							&& (this.topicIds.wasRecreated(partition.topic()) || this.added.contains(partition)))
					.toList();
			}).forEach((partition) -> this.kafka.seekToBeginning(List.of(partition)));
		}
	}

	private void displace(TopicPartition partition, int distance) {
		this.kafka.seek(partition, Objects.requireNonNull(this.fetchedTo.get(partition)) + distance);
		this.displaced.add(partition);
	}

	private void restore(TopicPartition partition) {
		this.kafka.seek(partition, Objects.requireNonNull(this.assignment.next(partition)));
		moved(partition);
	}

	/**
	 * Note that Kafka's consumer was put where reading is to go on.
	 */
	void moved(TopicPartition partition) {
		this.commitReader.suspended().remove(partition);

		this.fetchedTo.remove(partition);
		this.displaced.remove(partition);
		this.emptied.remove(partition);
	}

	void pause(Collection<TopicPartition> partitions) {
		this.kafka.pause(partitions);
		this.paused.addAll(partitions);
	}

	private void pauseExactly(Set<TopicPartition> partitions) {
		if (!partitions.equals(this.paused)) {
			this.kafka.resume(this.paused.stream().filter(Predicate.not(partitions::contains)).toList());
			this.paused.retainAll(partitions);
			pause(partitions.stream().filter(Predicate.not(this.paused::contains)).toList());
		}
	}

	/**
	 * Release a partition's records. Kafka's consumer may keep the pause and the position
	 * of one that a rebalance hands straight back, so both are put right.
	 */
	void revoke(Collection<TopicPartition> partitions) {
		Set<TopicPartition> assigned = this.kafka.assignment();
		List<TopicPartition> resumed = new ArrayList<>();
		for (TopicPartition partition : partitions) {
			long unfinished = this.assignment.revoke(partition);
			moved(partition);
			if (this.paused.remove(partition) && assigned.contains(partition)) {
				resumed.add(partition);
			}
			if (unfinished >= 0 && assigned.contains(partition)) {
				this.kafka.seek(partition, unfinished);
			}
		}
		this.kafka.resume(resumed);
	}

}
