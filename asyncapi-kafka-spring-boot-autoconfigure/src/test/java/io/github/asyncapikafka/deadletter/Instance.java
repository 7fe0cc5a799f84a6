package io.github.asyncapikafka.deadletter;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * An application in a JVM of its own, which takes commands on its standard input. Each
 * call of its listener is a line in a file, written before the call returns.
 */
final class Instance implements AutoCloseable {

	private final Process process;

	private final BufferedReader answers;

	Instance(Path directory, String name, List<String> arguments) throws IOException {
		this(Application.class, directory, name, arguments);
	}

	Instance(Class<?> main, Path directory, String name, List<String> arguments) throws IOException {
		List<String> command = new ArrayList<>(List.of(
				Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xmx256m", "-XX:+UseSerialGC",
				"-XX:TieredStopAtLevel=1", main.getName(), "--calls=" + directory.resolve(name + ".calls")));
		arguments.forEach((argument) -> command.add("--" + argument));
		ProcessBuilder builder = new ProcessBuilder(command).redirectOutput(directory.resolve(name + ".log").toFile());
		builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
		this.process = builder.start();
		this.answers = this.process.errorReader();
	}

	/** Sends "replay", "discard", "await", "stop" or "pending", with an operation. */
	void tell(String command) {
		new PrintStream(this.process.getOutputStream(), true).println(command);
	}

	String answer() throws IOException {
		String line = this.answers.readLine();
		return (line == null || line.startsWith("> ")) ? Objects.requireNonNull(line, "It has ended").substring(2)
				: answer();
	}

	String ask(String command) throws IOException {
		tell(command);
		return answer();
	}

	void signal(String name) throws Exception {
		assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + this.process.pid()).start().waitFor())
			.isZero();
	}

	/** Sends SIGKILL. */
	@Override
	public void close() {
		this.process.destroyForcibly().onExit().join();
	}

	@EnableAutoConfiguration
	static class Application {

		private final Path calls;

		private final KafkaTemplate<String, String> template;

		Application(Environment environment, KafkaTemplate<String, String> template) {
			this.calls = Path.of(environment.getRequiredProperty("calls"));
			this.template = template;
		}

		@KafkaListener(topics = { "${p}.raced", "${p}.killed", "${p}.frozen", "${p}.committed" },
				groupId = "${p}.billing")
		void bill(String order) throws IOException {
			Files.writeString(this.calls, order + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
			if (this.template.inTransaction()) {
				this.template.send(order.substring(0, order.lastIndexOf('.')) + ".out", order);
			}
		}

		/** Runs until standard input closes, as it also does when the test's JVM dies. */
		public static void main(String[] args) {
			DeadLetters deadLetters = new SpringApplicationBuilder(Application.class).web(WebApplicationType.NONE)
				.run(args)
				.getBean(DeadLetters.class);
			new BufferedReader(new InputStreamReader(System.in)).lines()
				.map((line) -> line.split(" "))
				.forEach((words) -> System.err.println("> " + obey(deadLetters, words[0], words[1])));
			System.exit(0);
		}

		private static Object obey(DeadLetters deadLetters, String command, String operation) {
			try {
				return switch (command) {
					case "replay" -> deadLetters
						.start(operation, ActionRequest.of(DeadLetterAction.Kind.REPLAY, Selection.ALL).rate(200.0))
						.progress()
						.state();
					case "discard" -> Desk.finish(deadLetters.discard(operation, DeadLetters.ALL)).state();
					case "await" -> Desk.finish(deadLetters.lastAction(operation)).state();
					case "stop" -> {
						deadLetters.lastAction(operation).stop();
						yield obey(deadLetters, "await", operation);
					}
					default -> deadLetters.list(operation, 1, null).backlog().pending();
				};
			}
			catch (DeadLetterException ex) {
				return ex.getReason();
			}
		}

	}

}
