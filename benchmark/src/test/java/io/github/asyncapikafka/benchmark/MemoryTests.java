package io.github.asyncapikafka.benchmark;

import io.github.asyncapikafka.testing.NeedsBroker;
import org.junit.jupiter.api.Test;

/**
 * One case of the benchmark's {@code memory} section.
 */
@NeedsBroker
class MemoryTests {

	@Test
	void largeRetriesWaitOnManyPartitionsWithoutFillingTheHeapOrStarvingAnotherOperation() throws Exception {
		try (Brokers brokers = new Brokers(1)) {
			System.out
				.println(new StuckBacklog(StuckBacklog.Cause.HOUR_OF_DELAY, 1000, 400, 900 * 1024).measure(brokers));
		}
	}

}
