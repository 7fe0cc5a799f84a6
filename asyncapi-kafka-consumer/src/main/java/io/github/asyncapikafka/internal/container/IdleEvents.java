package io.github.asyncapikafka.internal.container;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;

import org.apache.kafka.common.TopicPartition;

import org.springframework.kafka.event.ListenerContainerIdleEvent;
import org.springframework.kafka.event.ListenerContainerNoLongerIdleEvent;
import org.springframework.kafka.event.ListenerContainerPartitionIdleEvent;
import org.springframework.kafka.event.ListenerContainerPartitionNoLongerIdleEvent;

/**
 * Publishes the idle events of one consumer of the main topics. The listener is idle when
 * none of its topics has had a record for the interval, and no call runs on any thread.
 */
final class IdleEvents {

	private final Map<TopicPartition, Silence> partitions = new HashMap<>();

	private final MainLoop main;

	private final ChildContainer child;

	private final Silence silence;

	private boolean receivedAny;

	IdleEvents(MainLoop main) {
		this.main = main;
		this.child = main.child;
		this.silence = new Silence(main.loop.now());
	}

	/**
	 * Note a poll, before its records are called.
	 * @param received the partitions that it has records of
	 */
	void polled(Set<TopicPartition> received) {
		long now = this.main.loop.now();
		BoundContainer parent = this.child.parent;
		if (!received.isEmpty()) {
			this.receivedAny = true;
			parent.lastReceived = now;
		}
		Long interval = this.main.properties.getIdleEventInterval();
		if (interval != null) {
			this.silence.end(parent.lastReceived,
					(lasted) -> this.main.publish(new ListenerContainerNoLongerIdleEvent(this.child, parent, lasted,
							this.child.getListenerId(), this.main.assigned(), this.main.consumer)));
			double factor = this.receivedAny ? 1 : this.main.properties.getIdleBeforeDataMultiplier();
			if (parent.isIdle() && this.silence.isDue((long) (interval * factor), now)) {
				this.main.publish(new ListenerContainerIdleEvent(this.child, parent, now - this.silence.since,
						this.child.getListenerId(), this.main.assigned(), this.main.consumer,
						this.main.pauses.isPaused()));
				this.main.offerSeeks(this.main.assigned(), this.main.threads.seekAware()::onIdleContainer);
			}
		}
		Long partitionInterval = this.main.properties.getIdlePartitionEventInterval();
		if (partitionInterval != null) {
			this.main.assigned()
				.forEach((partition) -> polled(partition, received.contains(partition), partitionInterval, now));
		}
	}

	private void polled(TopicPartition partition, boolean received, long interval, long now) {
		Silence silence = this.partitions.computeIfAbsent(partition, (key) -> new Silence(now));
		if (received) {
			silence.end(now, (lasted) -> this.main.publish(new ListenerContainerPartitionNoLongerIdleEvent(this.child,
					this.child.parent, lasted, this.child.getListenerId(), partition, this.main.consumer)));
		}
		else if (!this.main.loop.settlement().assignment().hasRecordsToRun(partition) && silence.isDue(interval, now)) {
			this.main.publish(new ListenerContainerPartitionIdleEvent(this.child, this.child.parent,
					now - silence.since, this.child.getListenerId(), partition, this.main.consumer,
					this.child.isPartitionPauseRequested(partition)));
			this.main.offerSeeks(List.of(partition), this.main.threads.seekAware()::onIdleContainer);
		}
	}

	/**
	 * The time since the last record.
	 */
	private static final class Silence {

		private long since;

		/** When its latest event was published, or 0. */
		private long announced;

		Silence(long since) {
			this.since = since;
		}

		/**
		 * Return whether an event is due, and if so take it for published.
		 */
		boolean isDue(long interval, long now) {
			boolean due = now > Math.max(this.since, this.announced) + interval;
			this.announced = due ? now : this.announced;
			return due;
		}

		/**
		 * Begin again if a record has come since.
		 * @param ifAnnounced is told how long a silence has lasted that had an event
		 */
		void end(long received, LongConsumer ifAnnounced) {
			if (received > this.since) {
				if (this.announced > 0) {
					ifAnnounced.accept(received - this.since);
				}
				this.since = received;
				this.announced = 0;
			}
		}

	}

}
