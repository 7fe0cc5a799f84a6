package io.github.asyncapikafka.conformance;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import org.slf4j.LoggerFactory;

/**
 * Collects what is logged while one side runs, by any side.
 */
final class LogLines extends AppenderBase<ILoggingEvent> implements AutoCloseable {

	private final Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);

	private final Queue<ILoggingEvent> events = new ConcurrentLinkedQueue<>();

	LogLines() {
		start();
		this.root.addAppender(this);
	}

	@Override
	protected void append(ILoggingEvent event) {
		event.prepareForDeferredProcessing();
		this.events.add(event);
	}

	List<ILoggingEvent> containing(String... parts) {
		return this.events.stream()
			.filter((event) -> Stream.of(parts).allMatch(event.getFormattedMessage()::contains))
			.toList();
	}

	@Override
	public void close() {
		this.root.detachAppender(this);
	}

}
