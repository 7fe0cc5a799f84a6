package io.github.asyncapikafka.retry;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.support.converter.ConversionException;
import org.springframework.kafka.support.serializer.DeserializationException;
import org.springframework.messaging.MessagingException;

/**
 * Why a listener failed on a record.
 *
 * @param causes the exception that the container saw, then each cause down to the root
 */
record Failure(List<Throwable> causes) {

	private static final int MAX_CAUSES = 64;

	private static final int MAX_MESSAGE_CHARS = 400;

	private static final int MAX_WRAPPERS = 3;

	private static final int FRAME_CHARS = 800;

	static Failure of(Throwable exception) {
		List<Throwable> causes = new ArrayList<>(4);
		for (Throwable cause = exception; cause != null && causes.size() < MAX_CAUSES; cause = cause.getCause()) {
			causes.add(cause);
		}
		return new Failure(causes);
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
		Throwable outer = this.causes.get(firstOwnCause());
		String root = abbreviate(root().getMessage());
		String message = abbreviate(outer.getMessage());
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
		StackTraceElement[] frames = root().getStackTrace();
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
	boolean mayQuotePayload() {
		return this.causes.stream()
			.anyMatch((cause) -> cause instanceof DeserializationException || cause instanceof ConversionException
					|| cause instanceof MessagingException || cause instanceof JacksonException);
	}

	String traceWithoutMessages() {
		StringBuilder trace = new StringBuilder(this.causes.subList(firstOwnCause(), this.causes.size())
			.stream()
			.map((cause) -> cause.getClass().getName())
			.collect(Collectors.joining("\nCaused by: ", "", "\n")));
		Stream.of(root().getStackTrace()).limit(MAX_CAUSES).forEach((frame) -> frame(frame, trace));
		return trace.toString();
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
		String message = abbreviate(cause.getMessage());
		return (message.isEmpty() ? trace : trace.append(": ").append(message)).append('\n');
	}

	private static void frame(StackTraceElement frame, StringBuilder trace) {
		trace.append("\tat ").append(frame.getClassName()).append('.').append(frame.getMethodName()).append('(');
		if (frame.getFileName() != null && frame.getLineNumber() >= 0) {
			trace.append(frame.getFileName()).append(':').append(frame.getLineNumber());
		}
		else {
			trace.append(frame.isNativeMethod() ? "Native Method" : "Unknown Source");
		}
		trace.append(")\n");
	}

	private static String abbreviate(@Nullable String message) {
		if (message == null) {
			return "";
		}
		return (message.length() > MAX_MESSAGE_CHARS) ? message.substring(0, MAX_MESSAGE_CHARS) + "..." : message;
	}

}
