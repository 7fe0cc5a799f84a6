package io.github.asyncapikafka.internal.settle;

import io.github.asyncapikafka.retry.Verdict;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * One attempt of the simulated operation.
 *
 * @param number its number
 * @param attempts how many the chain has
 * @param topicDelay the delay of the topic that is read, which is 0 for the main topic
 * @param isOrdered whether keys keep their order
 * @param sharesGroups whether a partition's next owner may know only its offset
 * @param outage the operation's outage
 * @param rateLimit its rate limit
 */
record SimulatedAttempt(int number, int attempts, long topicDelay, boolean isOrdered, boolean sharesGroups,
		Outage outage, RateLimit rateLimit) implements Attempt {

	/** How far stored times are ahead of the simulation's. */
	static final long WALL_OFFSET = 7_000_000;

	SimulatedAttempt(int number, int attempts, long topicDelay, boolean isOrdered, Outage outage, RateLimit rateLimit) {
		this(number, attempts, topicDelay, isOrdered, false, outage, rateLimit);
	}

	@Override
	public Attempt forAttempt(int number) {
		return new SimulatedAttempt(number, this.attempts, this.topicDelay, this.isOrdered, this.sharesGroups,
				this.outage, this.rateLimit);
	}

	@Override
	public long delay() {
		return (this.number == 2) ? 400 : 9000;
	}

	@Override
	public boolean isMain(String topic) {
		return this.topicDelay == 0;
	}

	@Override
	public boolean isTrace(ConsumerRecord<?, ?> record) {
		return false;
	}

	@Override
	public long dueTime(ConsumerRecord<?, ?> record) {
		return (this.topicDelay > 0) ? record.timestamp() + WALL_OFFSET : 0;
	}

	@Override
	public Attempt of(ConsumerRecord<?, ?> record) {
		return this;
	}

	@Override
	public long firstFailure(ConsumerRecord<?, ?> record, long failedAt) {
		return failedAt;
	}

	@Override
	public boolean hasWaitedOut(ConsumerRecord<?, ?> record) {
		return false;
	}

	@Override
	public long nextDelay(Verdict verdict, long elapsed) {
		return (this.number >= this.attempts || verdict.equals(Verdict.deadLetter())) ? -1
				: forAttempt(this.number + 1).delay();
	}

}
