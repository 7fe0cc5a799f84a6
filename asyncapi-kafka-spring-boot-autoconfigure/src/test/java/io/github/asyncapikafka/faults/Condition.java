package io.github.asyncapikafka.faults;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * Something that ails the listener while it is on. It is a file in the run's directory,
 * so it reaches every instance and outlives a restart.
 */
enum Condition {

	/** Calls take just long enough for a fault to strike in the middle of a poll. */
	BUSY((directory) -> work(5)),

	/** A few dozen calls take longer than {@code max.poll.interval.ms}. */
	SLOW((directory) -> work(300)),

	/**
	 * Some calls that would throw return instead, with an invoice that the brokers refuse
	 * for its date.
	 */
	MISDATING((directory) -> work(1)),

	/** Calls connect to a port that refuses them. */
	OUTAGE(Condition::connect);

	/** The file that names that port. */
	static final String PORT = "port.txt";

	private final Consumer<Path> effect;

	Condition(Consumer<Path> effect) {
		this.effect = effect;
	}

	/** In the application: suffer the conditions that are on. */
	static void apply(Path directory) {
		for (Condition condition : values()) {
			if (condition.isOn(directory)) {
				condition.effect.accept(directory);
			}
		}
	}

	boolean isOn(Path directory) {
		return Files.exists(directory.resolve(name()));
	}

	void turnOn(Path directory) throws IOException {
		Files.write(directory.resolve(name()), new byte[0]);
	}

	void turnOff(Path directory) throws IOException {
		Files.deleteIfExists(directory.resolve(name()));
	}

	private static void connect(Path directory) {
		try {
			new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(Files.readString(directory.resolve(PORT))))
				.close();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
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
