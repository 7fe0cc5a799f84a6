package io.github.asyncapikafka.testing;

import java.util.Map;

/**
 * The running servers behind a {@link TestBroker}.
 */
interface Nodes extends AutoCloseable {

	/** Where applications connect. */
	String bootstrapServers();

	/** Where the fixture connects, in plain text and with every right. */
	String superuserServers();

	/** What a client of {@link #bootstrapServers()} needs besides the address. */
	default Map<String, Object> security(String user) {
		return Map.of();
	}

	default void stop(int node) {
		throw new UnsupportedOperationException("Stop a broker from TestBroker.builder(), not the shared one");
	}

	default void start(int node) {
		throw new UnsupportedOperationException("Start a broker from TestBroker.builder(), not the shared one");
	}

	default void blackHole(boolean on) {
		throw new UnsupportedOperationException("Cut off brokers from TestBroker.builder(), not the shared one");
	}

	@Override
	void close();

}
