package io.github.asyncapikafka.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Something that ails the listener while it is on. It is a file in the run's directory,
 * so it reaches every instance and outlives a restart.
 */
enum Condition {

	/** Calls take just long enough for a fault to strike in the middle of a poll. */
	BUSY(() -> work(5)),

	/** A few dozen calls take longer than {@code max.poll.interval.ms}. */
	SLOW(() -> work(300));

	private final Runnable effect;

	Condition(Runnable effect) {
		this.effect = effect;
	}

	/** In the application: suffer the conditions that are on. */
	static void apply(Path directory) {
		for (Condition condition : values()) {
			if (Files.exists(directory.resolve(condition.name()))) {
				condition.effect.run();
			}
		}
	}

	void turnOn(Path directory) throws IOException {
		Files.write(directory.resolve(name()), new byte[0]);
	}

	void turnOff(Path directory) throws IOException {
		Files.deleteIfExists(directory.resolve(name()));
	}

	private static void work(long millis) {
		try {
			Thread.sleep(millis);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

}
