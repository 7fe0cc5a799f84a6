package io.github.asyncapikafka.faults;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The beginning and the end of every call of the listener. All instances append to one
 * file, unbuffered, so that it outlives them and its lines are in the order of events.
 */
record Journal(Path directory) {

	private static final long PROCESS = ProcessHandle.current().pid();

	void begin() {
		append("begin " + caller() + " " + System.currentTimeMillis());
	}

	void end(int number, int attempt, Result result, String digest) {
		append("end " + caller() + " " + number + " " + attempt + " " + result + " " + digest);
	}

	/** Notes that a frozen instance wakes, and that another has finished every order. */
	void wake(int produced) {
		append("wake " + produced);
	}

	private static String caller() {
		return PROCESS + "/" + Thread.currentThread().getId();
	}

	private void append(String line) {
		// Not a channel, which an interrupt would close before the line is written
		try (OutputStream output = new FileOutputStream(file().toFile(), true)) {
			output.write((line + "\n").getBytes(StandardCharsets.UTF_8));
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	/** Grows with each call. */
	long size() {
		return file().toFile().length();
	}

	/** The calls that have ended, in that order. */
	List<Call> calls() throws IOException {
		List<String> lines = Files.readAllLines(file());
		List<Call> calls = new ArrayList<>();
		Map<String, Integer> open = new HashMap<>();
		int takenOver = 0;
		int woke = 0;
		for (int line = 0; line < lines.size(); line++) {
			String[] words = lines.get(line).split(" ");
			if (words[0].equals("begin")) {
				open.put(words[1], line);
			}
			else if (words[0].equals("wake")) {
				takenOver = Integer.parseInt(words[1]);
				woke = line;
			}
			else {
				int number = Integer.parseInt(words[2]);
				int begin = open.get(words[1]);
				calls.add(new Call(number, Integer.parseInt(words[3]), Result.valueOf(words[4]), words[5], begin, line,
						Long.parseLong(lines.get(begin).split(" ")[2]),
						(number >= takenOver) ? Owner.RIGHTFUL : (begin < woke) ? Owner.FROZEN : Owner.WOKEN));
			}
		}
		return calls;
	}

	private Path file() {
		return this.directory.resolve("journal.txt");
	}

	enum Result {

		SUCCEEDED, FAILED, UNREACHABLE,

		/** Its batch has failed, and that spends none of its attempts. */
		UNDONE

	}

	/** Who made a call. */
	enum Owner {

		/** The partition's owner. */
		RIGHTFUL,

		/** An instance that was frozen during the call, and lost the partition. */
		FROZEN,

		/** Such an instance, which began the call after it woke. */
		WOKEN

	}

	/**
	 * One order's part in a call.
	 *
	 * @param begin the line at which it began, which the orders of a batch share
	 * @param end the line at which it ended
	 * @param time when it began, in milliseconds
	 */
	record Call(int number, int attempt, Result result, String digest, int begin, int end, long time, Owner owner) {

		boolean succeeded() {
			return this.result == Result.SUCCEEDED;
		}

	}

}
