package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.List;

import io.github.asyncapikafka.retry.Verdict;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class OverdueCallsTests {

	@Test
	void atMost64SmallBatchesKeepTheirThreads() {
		SimulatedConsumer consumer = new SimulatedConsumer(new CallMode(500, 1, CallMode.Batching.BY_OPERATION));
		consumer.fetch(100);
		FailedCall timeout = new FailedCall(new IllegalStateException(), Verdict.retry(), true, Runnable::run);
		List<Delivery> overdue = new ArrayList<>();
		for (Delivery next = consumer.start(); next != null; next = consumer.start()) {
			consumer.settlement.overdue(List.of(next), timeout, consumer.ticker.now);
			overdue.add(next);
		}
		assertThat(overdue).hasSize(64);
		consumer.settlement.succeeded(overdue.subList(0, 1), true, consumer.ticker.now);
		assertThat(consumer.start()).isNotNull();
	}

}
