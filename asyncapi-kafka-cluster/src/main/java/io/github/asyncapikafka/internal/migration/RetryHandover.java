package io.github.asyncapikafka.internal.migration;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import io.github.asyncapikafka.cluster.RetryHandoverException;
import io.github.asyncapikafka.inspection.TopicState;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.inspection.Deadline;
import io.github.asyncapikafka.internal.inspection.GroupOffsets;
import io.github.asyncapikafka.internal.inspection.Inspection;
import io.github.asyncapikafka.topology.Binding;
import io.github.asyncapikafka.topology.Chain;
import io.github.asyncapikafka.topology.Operation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.RetriableException;

/**
 * Lets a retry group go on where {@code @RetryableTopic} stopped. Starting from the
 * earliest offset would run every finished retry again.
 */
public final class RetryHandover {

	private static final Log logger = LogFactory.getLog(RetryHandover.class);

	private final Admin admin;

	private final String topic;

	private final int partitions;

	private final String retryGroup;

	private final FormerGroups former;

	private RetryHandover(Admin admin, String topic, int partitions, FormerGroups former) {
		this.admin = admin;
		this.topic = topic;
		this.partitions = partitions;
		this.retryGroup = Operation.retryGroup(former.shared());
		this.former = former;
	}

	/** Return one for each existing retry topic that Spring Kafka may have named. */
	public static List<RetryHandover> candidates(Admin admin, List<Binding> listeners, Inspection inspection) {
		List<RetryHandover> candidates = new ArrayList<>();
		for (Binding binding : listeners) {
			Chain chain = binding.operation().chain();
			for (Chain.Retry retry : (chain != null) ? chain.retries() : List.<Chain.Retry>of()) {
				FormerGroups former = FormerGroups.of(binding, retry.topic());
				TopicState state = inspection.topics().get(retry.topic());
				if (former != null && !former.own().equals(Operation.retryGroup(binding.groupId())) && state != null
						&& state.partitions() > 0) {
					candidates.add(new RetryHandover(admin, retry.topic(), state.partitions(), former));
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
	public static List<RetryHandover> run(Admin admin, List<RetryHandover> candidates, Duration timeout) {
		if (candidates.isEmpty()) {
			return candidates;
		}
		Deadline deadline = Deadline.in(timeout);
		GroupOffsets current = GroupOffsets.read(admin, candidates.stream().map((each) -> each.retryGroup).toList(),
				deadline);
		List<RetryHandover> open = candidates.stream()
			.filter((each) -> each.known(current).size() < each.partitions)
			.toList();
		if (!open.isEmpty()) {
			List<String> groups = open.stream().flatMap((each) -> each.former.names().stream()).distinct().toList();
			Map<String, KafkaFuture<ConsumerGroupDescription>> descriptions = admin.describeConsumerGroups(groups)
				.describedGroups();
			open.forEach((each) -> each.refuseIfStillRead(descriptions, deadline));
			GroupOffsets former = GroupOffsets.read(admin, groups, deadline);
			open.forEach((each) -> each.copy(former.only(each.former.names()), each.known(current), deadline));
		}
		return open;
	}

	private void copy(GroupOffsets offsets, Set<TopicPartition> known, Deadline deadline) {
		Map<TopicPartition, OffsetAndMetadata> lacking = new HashMap<>();
		offsets.furthest(this.topic)
			.forEach((partition, offset) -> lacking.put(partition, new OffsetAndMetadata(offset)));
		lacking.keySet().removeAll(known);
		if (!lacking.isEmpty()) {
			commit(lacking, deadline);
		}
		else if (known.isEmpty() && offsets.isDenied(this.former.own()) && this.former.hasDefaultSuffix()) {
			logger.warn(Text.printable(("Group '%s' reads retry topic '%s' from its start. If @RetryableTopic used that"
					+ " topic, finished retries run again, since Describe is denied on its group '%s'. In that case,"
					+ " stop the application and allow it")
				.formatted(this.retryGroup, this.topic, this.former.own())));
		}
	}

	private Set<TopicPartition> known(GroupOffsets offsets) {
		return offsets.only(List.of(this.retryGroup)).furthest(this.topic).keySet();
	}

	private void refuseIfStillRead(Map<String, KafkaFuture<ConsumerGroupDescription>> descriptions, Deadline deadline) {
		this.former.names().forEach((group) -> {
			try {
				// Members show no assignment during a rebalance.
				if (deadline.await(Objects.requireNonNull(descriptions.get(group)))
					.members()
					.stream()
					.anyMatch((member) -> group.equals(this.former.own()) || member.assignment()
						.topicPartitions()
						.stream()
						.anyMatch((partition) -> partition.topic().equals(this.topic)))) {
					throw new RetryHandoverException(
							("Retry topic '%s' is still read in group '%s', as @RetryableTopic does. This application reads it in"
									+ " group '%s', so each retry would run twice.")
								.formatted(this.topic, group, this.retryGroup),
							"Stop every instance that uses @RetryableTopic on this topic, and then start this one."
									+ " It goes on where they stopped.",
							null);
				}
			}
			catch (GroupIdNotFoundException | AuthorizationException ex) {
				logger.debug("Group '" + group + "' cannot be described: " + ex);
			}
		});
	}

	private void commit(Map<TopicPartition, OffsetAndMetadata> offsets, Deadline deadline) {
		try {
			deadline.await(this.admin.alterConsumerGroupOffsets(this.retryGroup, offsets).all());
			logger.info(Text.printable("Group '%s' goes on in retry topic '%s' where @RetryableTopic stopped"
				.formatted(this.retryGroup, this.topic)));
		}
		catch (RetriableException ex) {
			throw ex;
		}
		catch (KafkaException ex) {
			// An instance that starts at the same time may have committed them and
			// joined.
			if (!known(GroupOffsets.read(this.admin, List.of(this.retryGroup), deadline))
				.containsAll(offsets.keySet())) {
				throw new RetryHandoverException(
						("Group '%s' cannot take over the offsets that @RetryableTopic left on retry topic '%s', and would run"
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
