package io.github.asyncapikafka.internal.migration;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import io.github.asyncapikafka.cluster.RetryHandoverException;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.inspection.AdminQueries;
import io.github.asyncapikafka.internal.inspection.GroupOffsets;
import io.github.asyncapikafka.internal.inspection.Inspection;
import io.github.asyncapikafka.internal.topology.TopicNames;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Chain;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * Lets a retry group go on where a topic's former group stopped, such as that of
 * {@code @RetryableTopic}. Starting from the earliest offset would run every finished
 * retry again.
 *
 * @param topic the retry topic
 * @param partitions how many partitions it has
 * @param retryGroup the group that is to read it
 * @param former the groups that may have read it
 * @param spring how Spring Kafka names its groups, if those are the former ones
 */
public record RetryHandover(String topic, int partitions, String retryGroup, List<String> former,
		@Nullable FormerGroups spring) {

	private static final Log logger = LogFactory.getLog(RetryHandover.class);

	/** Return one for each existing retry topic that another group may have read. */
	private static List<RetryHandover> candidates(List<Binding> listeners, Inspection inspection) {
		List<RetryHandover> candidates = new ArrayList<>();
		for (Binding binding : listeners) {
			for (Chain.Retry retry : TopicNames.retries(binding.operation())) {
				List<String> former = FormerGroups.besides(binding.operation(), binding.groupId(), retry);
				int partitions = inspection.partitions(retry.topic()).size();
				if (!former.isEmpty() && partitions > 0) {
					candidates.add(new RetryHandover(retry.topic(), partitions, retry.readBy(binding.groupId()), former,
							(retry.group() == null) ? FormerGroups.of(binding, retry.topic()) : null));
				}
			}
		}
		return candidates;
	}

	/**
	 * Copy the offsets that the retry groups lack. Each question is asked once for all
	 * topics, since one about a group that does not exist takes a tenth of a second.
	 * @return the handovers that were still open
	 * @throws RetryHandoverException if retries would run twice
	 */
	public static List<RetryHandover> run(AdminQueries queries, List<Binding> listeners, Inspection inspection) {
		List<RetryHandover> candidates = candidates(listeners, inspection);
		GroupOffsets current = queries.groupOffsets(candidates.stream().map(RetryHandover::retryGroup).toList());
		List<RetryHandover> open = candidates.stream()
			.filter((each) -> each.known(current).size() < each.partitions)
			.toList();

		List<String> groups = open.stream().flatMap((each) -> each.former.stream()).distinct().toList();
		Map<String, Collection<MemberDescription>> members = queries.members(groups);
		open.forEach((each) -> each.former
			.forEach((group) -> each.refuseIfStillRead(group, members.getOrDefault(group, List.of()))));
		GroupOffsets former = queries.groupOffsets(groups);
		open.forEach((each) -> each.copy(former, each.known(current), queries));
		return open;
	}

	private void copy(GroupOffsets offsets, Set<TopicPartition> known, AdminQueries queries) {
		Map<TopicPartition, OffsetAndMetadata> lacking = new HashMap<>();
		offsets.furthest(this.topic, this.former)
			.forEach((partition, offset) -> lacking.put(partition, new OffsetAndMetadata(offset)));
		lacking.keySet().removeAll(known);
		if (!lacking.isEmpty()) {
			commit(lacking, queries);
		}
		else if (known.isEmpty() && this.spring != null && this.spring.hasDefaultSuffix()
				&& offsets.isDenied(this.spring.own())) {
			logger.warn(Text.printable(("Group '%s' reads retry topic '%s' from its start. If @RetryableTopic used that"
					+ " topic, finished retries run again, since Describe is denied on its group '%s'. In that case,"
					+ " stop the application and allow it")
				.formatted(this.retryGroup, this.topic, this.spring.own())));
		}
	}

	private Set<TopicPartition> known(GroupOffsets offsets) {
		return offsets.furthest(this.topic, List.of(this.retryGroup)).keySet();
	}

	private void refuseIfStillRead(String group, Collection<MemberDescription> members) {
		// Members show no assignment during a rebalance, so any in the topic's own group
		// counts then
		if (AdminQueries.isAssigned(members, this.topic)
				|| (this.spring != null && group.equals(this.spring.own()) && AdminQueries.isRebalancing(members))) {
			throw new RetryHandoverException(
					("Retry topic '%s' is still read in group '%s'. This application reads it in group '%s', so each retry"
							+ " would run twice.")
						.formatted(this.topic, group, this.retryGroup),
					("To run beside the instances in that group, name '%s' for this topic in x-retryGroups. Stop every"
							+ " instance in it otherwise, and then start this one. It goes on where they stopped.")
						.formatted(group),
					null);
		}
	}

	private void commit(Map<TopicPartition, OffsetAndMetadata> offsets, AdminQueries queries) {
		try {
			queries.deadline().await(queries.admin().alterConsumerGroupOffsets(this.retryGroup, offsets).all());
			logger.info(Text.printable("Group '%s' goes on in retry topic '%s' where its former group stopped"
				.formatted(this.retryGroup, this.topic)));
		}
		catch (RetriableException ex) {
			throw ex;
		}
		catch (KafkaException ex) {
			// An instance that starts at the same time may have committed them and
			// joined.
			if (!known(queries.groupOffsets(List.of(this.retryGroup))).containsAll(offsets.keySet())) {
				throw new RetryHandoverException(
						("Group '%s' cannot take over the offsets that a former group left on retry topic '%s', and would run"
								+ " finished retries again: %s")
							.formatted(this.retryGroup, this.topic, ex),
						(ex instanceof AuthorizationException)
								? "Allow the Admin client's principal to Read that group and topic for this one start."
								: "Stop every instance that reads in that group, and then start this one.",
						ex);
			}
		}
	}

}
