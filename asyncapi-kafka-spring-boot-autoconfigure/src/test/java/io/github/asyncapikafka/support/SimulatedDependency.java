package io.github.asyncapikafka.support;

import java.net.ConnectException;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Something that a listener needs, and that a test can take away.
 */
public final class SimulatedDependency {

	public final AtomicInteger refusals = new AtomicInteger();

	public volatile boolean down;

	public void call(String value) throws ConnectException {
		if (this.down || value.startsWith("unreachable")) {
			this.refusals.incrementAndGet();
			throw new ConnectException("Connection refused");
		}
	}

}
