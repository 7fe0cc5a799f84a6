package io.github.asyncapikafka.support;

import java.util.Collection;

import org.apache.kafka.common.TopicPartition;

import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;

public record Assignments(Calls calls) implements ConsumerAwareRebalanceListener {

	@Override
	public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
		this.calls.note("assigned", partitions.toString());
	}

}
