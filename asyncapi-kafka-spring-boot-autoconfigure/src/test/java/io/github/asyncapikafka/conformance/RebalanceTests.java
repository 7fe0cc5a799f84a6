package io.github.asyncapikafka.conformance;

import java.util.Collection;
import java.util.Map;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.support.Acknowledgment;

/**
 * Rebalance listeners, and rebalances that the application asks for.
 */
@Conformance
class RebalanceTests {

	@Test
	@Covers("consumerRebalanceListener")
	void listenerIsCalledAroundTheLastCommit() {
		new Twins().properties(RebalanceTests::noteRebalances)
			.ackMode(AckMode.MANUAL)
			.input("a")
			.onCall((side, call) -> side.keep("ack", call.ack()))
			.script((side) -> side.awaitKept("ack", Acknowledgment.class))
			.records("assigned [orders-0] at 0; call a; revoking [orders-0]; commit 1; revoked [orders-0]")
			.batches("assigned [orders-0] at 0; call a; revoking [orders-0]; commit 1; revoked [orders-0]");
	}

	@Test
	void enforcedRebalanceRepeatsNothing() {
		new Twins().properties(RebalanceTests::noteRebalances).input("a").script((side) -> {
			side.awaitCommitted(1);
			side.container().enforceRebalance();
			side.await("assigned", 2);
			side.send("b");
			side.awaitCommitted(2);
		})
			.records(
					"assigned [orders-0] at 0; call a; commit 1; revoking [orders-0]; revoked [orders-0]; assigned [orders-0] at 1; call b; commit 2; revoking [orders-0]; revoked [orders-0]");
	}

	@Test
	@Covers("consumerRebalanceListener")
	void kafkasOwnKindOfListenerIsCalledUnderTheConsumerProtocol() {
		new Twins().factory((side, factory) -> {
			factory.getConsumerFactory().removeConfig(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG);
			factory.getConsumerFactory().updateConfigs(Map.of(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "consumer"));
		}).properties((side, properties) -> properties.setConsumerRebalanceListener(new ConsumerRebalanceListener() {

			@Override
			public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
				partitions.forEach((partition) -> side.note("assigned " + partition));
			}

			@Override
			public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
				// Under this protocol, Kafka's consumer may say so several times as it
				// closes
				if (side.isFirst("revoked")) {
					side.note("revoked " + partitions);
				}
			}

		})).records("assigned orders-0; call a; call b; commit 2; call c; commit 3; revoked [orders-0]");
	}

	@Test
	void listenerMaySeekOnAssignment() {
		new Twins().properties(
				(side, properties) -> properties.setConsumerRebalanceListener(new ConsumerAwareRebalanceListener() {

					@Override
					public void onPartitionsAssigned(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
						partitions.forEach((partition) -> consumer.seek(partition, 1));
					}

				}))
			.records("call b; call c; commit 3")
			.batches("call b c; commit 3");
	}

	/** An acknowledgment that a call has kept is made just before the partitions go. */
	private static void noteRebalances(Side side, ContainerProperties properties) {
		properties.setConsumerRebalanceListener(new ConsumerAwareRebalanceListener() {

			@Override
			public void onPartitionsAssigned(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
				side.note("assigned " + partitions + " at " + consumer.position(side.partition(0)));
			}

			@Override
			public void onPartitionsRevokedBeforeCommit(Consumer<?, ?> consumer,
					Collection<TopicPartition> partitions) {
				side.note("revoking " + partitions);
				if (properties.getAckMode() == AckMode.MANUAL) {
					side.awaitKept("ack", Acknowledgment.class).acknowledge();
				}
			}

			@Override
			public void onPartitionsRevokedAfterCommit(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
				side.note("revoked " + partitions);
			}

		});
	}

}
