package io.github.asyncapikafka.internal.forward;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.retry.InvalidPayloadException;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.support.converter.ConversionException;
import org.springframework.kafka.support.serializer.DeserializationException;
import org.springframework.messaging.MessagingException;

/**
 * Why a listener failed on a record. An exception's own methods may throw, and must not
 * keep its record from being forwarded.
 *
 * @param causes the exception that the container saw, then each cause down to the root
 */
public record Failure(List<Throwable> causes) {

	private static final StackTraceElement[] NO_FRAMES = {};

	private static final int MAX_CAUSES = 64;

	private static final int MAX_MESSAGE_CHARS = 400;

	private static final int MAX_WRAPPERS = 3;

	private static final int FRAME_CHARS = 800;

	public static Failure of(Throwable exception) {
		List<Throwable> causes = new ArrayList<>(4);
		Throwable cause = exception;
		while (cause != null && causes.size() < MAX_CAUSES) {
			causes.add(cause);
			cause = ask(cause, Throwable::getCause);
		}
		return new Failure(causes);
	}

	/**
	 * Let an error pass that says nothing about one record, such as running out of
	 * memory.
	 * @param thrown what the application's code has thrown
	 */
	public static void rethrowIfFatal(Throwable thrown) {
		if (thrown instanceof Error error && !(error instanceof StackOverflowError || error instanceof AssertionError
				|| error.getClass().getName().equals("kotlin.NotImplementedError"))) {
			throw error;
		}
	}

	static <T> @Nullable T ask(Throwable exception, Function<Throwable, @Nullable T> question) {
		try {
			return question.apply(exception);
		}
		catch (Exception | Error ex) {
			rethrowIfFatal(ex);
			return null;
		}
	}

	/**
	 * Return the exception that the application's own code threw.
	 * @return the outermost that is no wrapper of Spring Kafka's
	 */
	public Throwable own() {
		return this.causes.get(firstOwnCause());
	}

	/**
	 * Return one line for a log or a health report.
	 * @return the root cause's class, and the messages unless they may quote the record
	 */
	public String summary() {
		String message = mayQuotePayload() ? "" : message();
		String name = root().getClass().getName();
		// A wrapper that was given only its cause has that as its message
		return message.isEmpty() ? name : (message.startsWith(name) ? "" : name + ": ") + Text.printable(message);
	}

	/**
	 * Return the causes, and the exceptions that any of them has suppressed with their
	 * own causes.
	 */
	List<Throwable> withSuppressed() {
		List<Throwable> all = new ArrayList<>(this.causes);
		for (int index = 0; index < all.size() && all.size() < MAX_CAUSES; index++) {
			Stream.of(all.get(index).getSuppressed())
				.limit(MAX_CAUSES)
				.forEach((suppressed) -> all.addAll(of(suppressed).causes()));
		}
		return all;
	}

	Throwable thrown() {
		return this.causes.get(0);
	}

	Throwable root() {
		return this.causes.get(this.causes.size() - 1);
	}

	/**
	 * Return the messages of the application's own exception and of the root cause.
	 */
	String message() {
		String root = shortMessage(root());
		String message = shortMessage(own());
		return message.contains(root) ? message : message + "; " + root;
	}

	/**
	 * Return a trace of bounded size: the outer exceptions without their frames, then the
	 * root cause with its frames down to the listener.
	 */
	String shortTrace() {
		StringBuilder trace = new StringBuilder(512);
		int first = firstOwnCause();
		for (int i = first; i < Math.min(first + MAX_WRAPPERS, this.causes.size() - 1); i++) {
			headline(this.causes.get(i), trace).append("Caused by: ");
		}
		int limit = headline(root(), trace).length() + FRAME_CHARS;
		StackTraceElement[] frames = frames();
		int shown = 0;
		for (int own = ownFrames(frames); shown < own && trace.length() < limit;) {
			frame(frames[shown++], trace);
		}
		return ((shown < frames.length) ? trace.append("\t... ").append(frames.length - shown).append(" more\n")
				: trace)
			.toString();
	}

	/**
	 * Return whether a message may quote the record, as those of converters do.
	 */
	public boolean mayQuotePayload() {
		return !(own() instanceof InvalidPayloadException) && this.causes.stream()
			.anyMatch((cause) -> cause instanceof DeserializationException || cause instanceof ConversionException
					|| cause instanceof MessagingException || cause instanceof JacksonException
					|| cause instanceof SerializationException);
	}

	String traceWithoutMessages() {
		StringBuilder trace = new StringBuilder(this.causes.subList(firstOwnCause(), this.causes.size())
			.stream()
			.map((cause) -> cause.getClass().getName())
			.collect(Collectors.joining("\nCaused by: ", "", "\n")));
		Stream.of(frames()).limit(MAX_CAUSES).forEach((frame) -> frame(frame, trace));
		return trace.toString();
	}

	private StackTraceElement[] frames() {
		return Objects.requireNonNullElse(ask(root(), Throwable::getStackTrace), NO_FRAMES);
	}

	private int firstOwnCause() {
		int index = 0;
		while (index < this.causes.size() - 1 && this.causes.get(index) instanceof ListenerExecutionFailedException) {
			index++;
		}
		return index;
	}

	/**
	 * Count the frames above the reflective call of the listener. Those below it are the
	 * same for every failure.
	 */
	private static int ownFrames(StackTraceElement[] frames) {
		int own = 0;
		for (int i = 0; i < frames.length; i++) {
			String type = frames[i].getClassName();
			if (own > 0 && type.startsWith("org.springframework.messaging.handler.invocation.")) {
				break;
			}
			if (!type.startsWith("jdk.internal.reflect.") && !type.startsWith("java.lang.reflect.")) {
				own = i + 1;
			}
		}
		return own;
	}

	private static StringBuilder headline(Throwable cause, StringBuilder trace) {
		trace.append(cause.getClass().getName());
		String message = shortMessage(cause);
		return (message.isEmpty() ? trace : trace.append(": ").append(message)).append('\n');
	}

	/**
	 * Add a frame without its class loader and module, which would use up the room.
	 */
	private static void frame(StackTraceElement frame, StringBuilder trace) {
		StackTraceElement plain = new StackTraceElement(frame.getClassName(), frame.getMethodName(),
				frame.getFileName(), frame.getLineNumber());
		trace.append("\tat ").append(plain).append('\n');
	}

	private static String shortMessage(Throwable cause) {
		String message = ask(cause, Throwable::getMessage);
		if (message == null) {
			return "";
		}
		return (message.length() > MAX_MESSAGE_CHARS) ? message.substring(0, MAX_MESSAGE_CHARS) + "..." : message;
	}

}
