package io.github.asyncapikafka.internal.settle;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * One attempt of the simulated operation.
 *
 * @param number its number
 * @param attempts how many the chain has
 * @param topicDelay the delay of the topic that is read, which is 0 for the main topic
 * @param isOrdered whether keys keep their order
 * @param outage the operation's outage
 */
record SimulatedAttempt(int number, int attempts, long topicDelay, boolean isOrdered,
		Outage outage) implements Attempt {

	/** How far stored times are ahead of the simulation's. */
	static final long WALL_OFFSET = 7_000_000;

	@Override
	public Attempt forAttempt(int number) {
		return new SimulatedAttempt(number, this.attempts, this.topicDelay, this.isOrdered, this.outage);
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
	public long previousFailure(long dueTime) {
		return (this.topicDelay > 0) ? dueTime - this.topicDelay
				: (this.number > 1) ? dueTime - delay() : Long.MAX_VALUE;
	}

	@Override
	public boolean isLastAttempt() {
		return this.number == this.attempts;
	}

}
