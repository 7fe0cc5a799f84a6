package io.github.asyncapikafka.benchmark;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A class's {@code main} in a process of its own, which ends when its input is closed.
 */
final class Jvm implements AutoCloseable {

	private final Process process;

	private final BufferedReader output;

	Jvm(List<String> options, Class<?> main, String... args) throws IOException {
		this(System.getProperty("java.class.path"), options, main, args);
	}

	Jvm(String classPath, List<String> options, Class<?> main, String... args) throws IOException {
		List<String> command = new ArrayList<>();
		command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
		command.addAll(options);
		command.addAll(List.of("-cp", classPath, main.getName()));
		command.addAll(List.of(args));
		this.process = new ProcessBuilder(command).redirectErrorStream(true).start();
		this.output = this.process.inputReader();
	}

	void write(String line) throws IOException {
		this.process.outputWriter().append(line).append('\n').flush();
	}

	/** Wait for the line {@code name=value}. */
	String read(String name) throws IOException {
		StringBuilder seen = new StringBuilder();
		for (String line = this.output.readLine(); line != null; line = this.output.readLine()) {
			if (line.startsWith(name + "=")) {
				return line.substring(name.length() + 1);
			}
			seen.append('\n').append(line);
		}
		throw new IllegalStateException("The process ended without reporting " + name + seen);
	}

	/** Wait for what the child passes to {@link #report}. */
	Map<String, Double> figures() throws IOException {
		return Stream.of(read("figures").split(";"))
			.map((figure) -> figure.split("="))
			.collect(Collectors.toMap((figure) -> figure[0], (figure) -> Double.valueOf(figure[1])));
	}

	/** In the child: hand over figures. */
	static void report(Map<String, ? extends Number> figures) {
		System.out
			.println("figures=" + figures.entrySet().stream().map(Object::toString).collect(Collectors.joining(";")));
	}

	String readAll() {
		return this.output.lines().collect(Collectors.joining("\n"));
	}

	void discardOutput() {
		Thread thread = new Thread(() -> this.output.lines().count());
		thread.setDaemon(true);
		thread.start();
	}

	void signal(String name) throws Exception {
		new ProcessBuilder("sh", "-c", "kill -" + name + " " + this.process.pid()).start().waitFor();
	}

	void assertAlive() {
		if (!this.process.isAlive()) {
			throw new AssertionError("The process has ended:\n" + readAll());
		}
	}

	void closeInput() throws IOException {
		this.process.getOutputStream().close();
	}

	@Override
	public void close() throws IOException {
		closeInput();
		this.process.onExit().completeOnTimeout(this.process, 30, TimeUnit.SECONDS).join();
		this.process.destroyForcibly().onExit().join();
	}

}
