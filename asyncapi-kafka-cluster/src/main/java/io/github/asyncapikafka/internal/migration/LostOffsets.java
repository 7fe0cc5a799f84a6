package io.github.asyncapikafka.internal.migration;

import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.inspection.TopicState;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.GroupOffsets;
import io.github.asyncapikafka.internal.inspection.Inspection;
import io.github.asyncapikafka.internal.inspection.OffsetQueries;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.jspecify.annotations.Nullable;

/**
 * Gives a retry group a safe place to start in each topic where it has no offsets. They
 * may have expired, or the group may have been renamed, and starting from the earliest
 * would run every finished retry again. Since even a new group gets offsets here, a later
 * start can tell a loss from retries that have only waited.
 */
public final class LostOffsets {

	private static final Log logger = LogFactory.getLog(LostOffsets.class);

	private final Admin admin;

	private final OffsetQueries queries;

	private final Deadline deadline;

	private final long now = System.currentTimeMillis();

	private @Nullable GroupOffsets others;

	private LostOffsets(Admin admin, Deadline deadline) {
		this.admin = admin;
		this.queries = new OffsetQueries(admin);
		this.deadline = deadline;
	}

	/**
	 * Commit offsets for the retry groups that have none in a topic.
	 * @return those groups
	 */
	public static Set<String> mend(Admin admin, List<Binding> listeners, Inspection inspection, Duration timeout) {
		Map<String, Set<TopicPartition>> partitions = new HashMap<>();
		for (Binding binding : listeners) {
			Chain chain = binding.operation().chain();
			for (Chain.Retry retry : (chain != null) ? chain.retries() : List.<Chain.Retry>of()) {
				TopicState state = inspection.topics().get(retry.topic());
				IntStream.range(0, (state != null) ? state.partitions() : 0)
					.forEach((partition) -> partitions
						.computeIfAbsent(Operation.retryGroup(binding.groupId()), (group) -> new HashSet<>())
						.add(new TopicPartition(retry.topic(), partition)));
			}
		}
		return new LostOffsets(admin, Deadline.in(timeout)).mend(partitions);
	}

	private Set<String> mend(Map<String, Set<TopicPartition>> partitions) {
		keepTopicsWithoutOffsets(partitions);
		List<TopicPartition> all = partitions.values().stream().flatMap(Set::stream).distinct().toList();
		Map<TopicPartition, Long> starts = this.queries.starts(all, this.deadline).all();
		Map<TopicPartition, Long> ends = this.queries.ends(all, this.deadline).all();
		if (!starts.equals(ends)) {
			// The records may be those of an instance that has started meanwhile
			keepTopicsWithoutOffsets(partitions);
		}
		Map<String, Future<Void>> commits = new HashMap<>();
		partitions.forEach((group, own) -> commits.put(group,
				this.admin
					.alterConsumerGroupOffsets(group,
							own.stream()
								.collect(Collectors.toMap(Function.identity(), (partition) -> start(group, partition,
										starts.getOrDefault(partition, 0L), ends.getOrDefault(partition, 0L)))))
					.all()));
		commits.forEach((group, commit) -> await(group, commit,
				partitions.getOrDefault(group, Set.of())
					.stream()
					.anyMatch((partition) -> !Objects.equals(starts.get(partition), ends.get(partition)))));
		return partitions.keySet();
	}

	private void keepTopicsWithoutOffsets(Map<String, Set<TopicPartition>> partitions) {
		GroupOffsets known = GroupOffsets.read(this.admin, partitions.keySet(), this.deadline);
		partitions.forEach((group, own) -> {
			GroupOffsets offsets = known.only(List.of(group));
			own.removeIf((partition) -> known.isDenied(group) || !offsets.furthest(partition.topic()).isEmpty());
		});
		partitions.values().removeIf(Set::isEmpty);
	}

	private OffsetAndMetadata start(String group, TopicPartition partition, long start, long end) {
		if (start >= end) {
			return new OffsetAndMetadata(start);
		}
		List<Map<TopicPartition, OffsetAndMetadata>> former = others().byGroup()
			.values()
			.stream()
			.filter((offsets) -> offsets.keySet().stream().anyMatch((other) -> other.topic().equals(partition.topic())))
			.toList();
		if (!former.isEmpty()) {
			logger.info(Text.printable(
					"Group '%s' goes on in %s where an earlier retry group stopped".formatted(group, partition)));
			return former.stream()
				.flatMap((offsets) -> Stream.ofNullable(offsets.get(partition)))
				.max(Comparator.comparingLong(OffsetAndMetadata::offset))
				.orElse(new OffsetAndMetadata(start));
		}
		logger.warn(Text.printable(
				("Group '%s' has no offsets in %s, which holds %d record(s). Retries that were due by now may have "
						+ "run already, and go to the DLQ with an UnknownOutcomeException")
					.formatted(group, partition, end - start)));
		return new UncertainRetries(end, this.now).addTo(new OffsetAndMetadata(start));
	}

	/** Return the offsets of all retry groups that the client may see. */
	private GroupOffsets others() {
		if (this.others == null) {
			this.others = GroupOffsets.read(this.admin,
					this.deadline.await(this.admin.listGroups().valid())
						.stream()
						.map(GroupListing::groupId)
						.filter((group) -> group.endsWith(Operation.retryGroup("")))
						.toList(),
					this.deadline);
		}
		return this.others;
	}

	private void await(String group, Future<Void> commit, boolean holdsRecords) {
		try {
			this.deadline.await(commit);
		}
		catch (UnknownMemberIdException ex) {
			if (holdsRecords) {
				logger.warn(Text.printable(("Group '%s' has members, so it cannot be given those offsets. If an "
						+ "operation has just moved into it, that operation's finished retries may run again")
					.formatted(group)));
			}
		}
		catch (RetriableException ex) {
			throw ex;
		}
		catch (KafkaException ex) {
			String problem = "Group '%s' cannot be given offsets, so finished retries may run again: %s"
				.formatted(group, ex);
			if (holdsRecords) {
				logger.warn(Text
					.printable(problem + ". Allow the Admin client's principal to Read that group and its topics"));
			}
			else {
				logger.debug(problem);
			}
		}
	}

}
