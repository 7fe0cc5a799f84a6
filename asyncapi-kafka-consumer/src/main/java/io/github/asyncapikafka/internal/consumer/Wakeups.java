package io.github.asyncapikafka.internal.consumer;

import java.util.function.Supplier;

import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

/**
 * A wake-up is meant for a poll, but strikes whichever call of Kafka's consumer comes
 * next.
 */
public final class Wakeups {

	private Wakeups() {
	}

	public static <T extends @Nullable Object> T ignoring(Supplier<T> call) {
		while (true) {
			try {
				return call.get();
			}
			catch (WakeupException ex) {
				// It is spent, and the poll has its own record of it
			}
		}
	}

}
