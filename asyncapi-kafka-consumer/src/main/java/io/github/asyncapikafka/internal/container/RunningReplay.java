package io.github.asyncapikafka.internal.container;

import org.springframework.kafka.event.ConsumerStoppedEvent;

/**
 * The consumer of one replay. Its failure ends the replay, and the listener goes on.
 */
public final class RunningReplay extends ConsumerLoop implements AutoCloseable {

	RunningReplay(ChildContainer child, ConsumerRole role) {
		super(child, role, "");
	}

	public boolean isRunning() {
		return !isStopping();
	}

	@Override
	void stopAfterFailure(ConsumerStoppedEvent.Reason reason) {
		stop();
	}

	/**
	 * Begin to stop. The record that the listener is working on may yet be settled.
	 */
	@Override
	public void close() {
		stop();
	}

}
