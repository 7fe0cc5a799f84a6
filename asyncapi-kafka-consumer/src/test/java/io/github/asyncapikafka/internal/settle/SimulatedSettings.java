package io.github.asyncapikafka.internal.settle;

import java.util.List;
import java.util.Random;

import io.github.asyncapikafka.internal.position.CommitMetadata;
import io.github.asyncapikafka.internal.settle.CallMode.Batching;

/**
 * The operation of one simulated schedule, in any combination of modes that startup
 * accepts.
 *
 * @param mode how records are given to the listener
 * @param transactional whether calls run in Kafka transactions
 * @param ordered whether keys keep their order
 * @param strict whether its groups are shared with {@code @RetryableTopic}
 * @param manual whether the listener acknowledges its records
 * @param delay the delay of the topic that is read, which is 0 for the main topic
 * @param attempts how many the chain has
 * @param journal whether the journal can be written
 * @param metadataLimit the characters that a commit has for its position
 */
record SimulatedSettings(CallMode mode, boolean transactional, boolean ordered, boolean strict, boolean manual,
		long delay, int attempts, Journal journal, int metadataLimit) {

	static final int MAX_HOLD = 60_000;

	static SimulatedSettings of(Random random) {
		long delay = new long[] { 0, 0, 0, 0, 300, 20_000 }[random.nextInt(6)];
		Batching batching = List
			.of(Batching.NONE, Batching.NONE, Batching.NONE, Batching.NONE, Batching.BY_OPERATION,
					Batching.BY_OPERATION, Batching.BY_PARTITION)
			.get(random.nextInt(7));
		int parallelism = (batching == Batching.NONE && random.nextBoolean()) ? 4 : 1;
		boolean transactional = random.nextInt(5) < 3;
		CallMode.Sharing sharing = (transactional && (parallelism > 1 || random.nextInt(3) > 0))
				? new CallMode.Sharing(random.nextInt(600), 1 + random.nextInt(30)) : null;
		Journal journal = List.of(Journal.WORKS, Journal.WORKS, Journal.WORKS, Journal.DENIED, Journal.UNSTEADY)
			.get(random.nextInt(5));
		// Without a journal, the metadata must have room for the calls in flight
		int metadataLimit = (journal == Journal.DENIED) ? 500
				: random.nextBoolean() ? CommitMetadata.LEAST_LIMIT : 4000;
		boolean ordered = delay == 0 && random.nextInt(3) > 0;
		return new SimulatedSettings(new CallMode(SimulatedReader.POLL, parallelism, batching, sharing), transactional,
				ordered, !ordered && random.nextInt(3) == 0, !transactional && random.nextInt(4) == 0, delay,
				random.nextBoolean() ? 1 : 3, journal, metadataLimit);
	}

	boolean isShared() {
		return this.mode.sharing() != null;
	}

	/**
	 * What the journal does until the faults end.
	 */
	enum Journal {

		WORKS, DENIED,

		/** It fails at times, when a position may already be too large for its commit. */
		UNSTEADY

	}

}
