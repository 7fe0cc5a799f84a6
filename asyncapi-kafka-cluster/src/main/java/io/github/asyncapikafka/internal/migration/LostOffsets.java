package io.github.asyncapikafka.internal.migration;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.Answers;
import io.github.asyncapikafka.internal.inspection.GroupOffsets;
import io.github.asyncapikafka.internal.inspection.Inspection;
import io.github.asyncapikafka.internal.topology.TopicNames;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownMemberIdException;

import org.springframework.util.function.SingletonSupplier;

/**
 * Gives a retry group a safe place to start in each topic where it has no offsets. They
 * may have expired, or the group may have been renamed, and starting from the earliest
 * would run every finished retry again. Since even a new group gets offsets here, a later
 * start can tell a loss from retries that have only waited.
 */
public final class LostOffsets {

	private static final Log logger = LogFactory.getLog(LostOffsets.class);

	private final AdminQueries queries;

	private final long now = System.currentTimeMillis();

	/** The offsets of all retry groups that the client may see, once they are needed. */
	private final SingletonSupplier<GroupOffsets> others;

	public LostOffsets(AdminQueries queries) {
		this.queries = queries;
		this.others = SingletonSupplier.of(() -> queries.groupsEndingIn(Operation.retryGroup("")));
	}

	/**
	 * Commit offsets for the retry groups that have none in a topic.
	 * @return those groups
	 */
	public Set<String> mend(List<Binding> listeners, Inspection inspection) {
		Map<String, Set<TopicPartition>> partitions = new HashMap<>();
		for (Binding binding : listeners) {

			for (Chain.Retry retry : TopicNames.retries(binding.operation())) {
				partitions.computeIfAbsent(retry.readBy(binding.groupId()), (group) -> new HashSet<>())
					.addAll(inspection.partitions(retry.topic()));
			}
		}
		partitions.values().removeIf(Set::isEmpty);
		keepTopicsWithoutOffsets(partitions);
		List<TopicPartition> all = partitions.values().stream().flatMap(Set::stream).distinct().toList();
		Answers<TopicPartition, Long> starts = this.queries.offsets(all, OffsetSpec.earliest());
		Answers<TopicPartition, Long> ends = this.queries.offsets(all, OffsetSpec.latest());
		Set<TopicPartition> holdingRecords = all.stream()
			.filter((partition) -> !starts.get(partition).equals(ends.get(partition)))
			.collect(Collectors.toSet());
		if (!holdingRecords.isEmpty()) {
			// The records may be those of an instance that has started meanwhile
			keepTopicsWithoutOffsets(partitions);
		}
		Map<String, Future<Void>> commits = new HashMap<>();
		partitions.forEach((group, own) -> {
			Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
			own.forEach((each) -> offsets.put(each, start(group, each, starts.get(each), ends.get(each))));
			commits.put(group, this.queries.admin().alterConsumerGroupOffsets(group, offsets).all());
		});
		commits.forEach((group, commit) -> await(group, commit,
				!Collections.disjoint(partitions.getOrDefault(group, Set.of()), holdingRecords)));
		return partitions.keySet();
	}

	private void keepTopicsWithoutOffsets(Map<String, Set<TopicPartition>> partitions) {
		GroupOffsets known = this.queries.groupOffsets(partitions.keySet());
		partitions.forEach((group, own) -> own
			.removeIf((each) -> known.isDenied(group) || !known.furthest(each.topic(), List.of(group)).isEmpty()));
		partitions.values().removeIf(Set::isEmpty);
	}

	private OffsetAndMetadata start(String group, TopicPartition partition, long start, long end) {
		if (start >= end) {
			return new OffsetAndMetadata(start);
		}
		List<Map<TopicPartition, OffsetAndMetadata>> former = this.others.obtain()
			.byGroup()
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

	private void await(String group, Future<Void> commit, boolean holdsRecords) {
		try {
			this.queries.deadline().await(commit);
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
