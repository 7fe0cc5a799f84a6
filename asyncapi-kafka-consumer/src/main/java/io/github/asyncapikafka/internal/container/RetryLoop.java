package io.github.asyncapikafka.internal.container;

import java.util.Collection;
import java.util.List;

import io.github.asyncapikafka.internal.migration.FormerReaders;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The loop of a consumer of retry topics, which other versions of the application may
 * read too: in the same group, or in a former one.
 */
final class RetryLoop extends ConsumerLoop implements ConsumerRebalanceListener {

	private final FormerGroupWatch watch;

	/** The answer whose finished records have been passed. */
	private @Nullable FormerReaders followed;

	RetryLoop(ChildContainer child, ConsumerRole role, String clientIdSuffix, FormerGroupWatch watch) {
		super(child, role, clientIdSuffix);
		this.watch = watch;
	}

	@Override
	ConsumerRebalanceListener rebalanceListener() {
		return this;
	}

	@Override
	public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
		passFinished(partitions);
		this.pauses.onPartitionsAssigned(partitions);
		// Their next owner may be Spring Kafka, which would begin at the end
		List<TopicPartition> shared = partitions.stream()
			.filter((partition) -> this.role.attempt(partition).sharesGroups())
			.toList();
		if (!shared.isEmpty()) {
			commitFirstPositions(shared);
		}
	}

	@Override
	public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
	}

	@Override
	void beforePoll() {
		FormerReaders latest = this.watch.latest();
		if (latest != this.followed) {
			this.followed = latest;
			passFinished(this.loop.settlement().assignment().assigned());
		}
	}

	private void passFinished(Collection<TopicPartition> partitions) {
		for (TopicPartition partition : partitions) {
			FormerReaders.Range range = (this.followed != null) ? this.followed.finished().get(partition) : null;
			if (range != null) {
				this.loop.settlement().assignment().finishedElsewhere(partition, range.from(), range.to());
			}
		}
	}

	/**
	 * A topic pauses as soon as a former group is seen to read it, and goes on only when
	 * what that has finished is passed.
	 */
	@Override
	boolean isPauseRequested(TopicPartition partition) {
		return super.isPauseRequested(partition) || this.watch.holds(partition.topic(), this.watch.latest())
				|| this.watch.holds(partition.topic(), this.followed);
	}

}
