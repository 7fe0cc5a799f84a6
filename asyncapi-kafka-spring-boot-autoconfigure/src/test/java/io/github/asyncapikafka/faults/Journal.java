package io.github.asyncapikafka.faults;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Every call of the listener, in the order in which they ended. All instances append to
 * one file, unbuffered, so that it outlives them.
 */
record Journal(Path directory) {

	void append(Call call) {
		// Not a channel, which an interrupt would close before the line is written
		try (OutputStream output = new FileOutputStream(file().toFile(), true)) {
			output.write("%d %d %b %s\n".formatted(call.number(), call.attempt(), call.succeeded(), call.digest())
				.getBytes(StandardCharsets.UTF_8));
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	/** Grows with each call. */
	long size() {
		return file().toFile().length();
	}

	List<Call> calls() throws IOException {
		return Files.readAllLines(file())
			.stream()
			.map((line) -> line.split(" "))
			.map((words) -> new Call(Integer.parseInt(words[0]), Integer.parseInt(words[1]),
					Boolean.parseBoolean(words[2]), words[3]))
			.toList();
	}

	private Path file() {
		return this.directory.resolve("journal.txt");
	}

	record Call(int number, int attempt, boolean succeeded, String digest) {
	}

}
