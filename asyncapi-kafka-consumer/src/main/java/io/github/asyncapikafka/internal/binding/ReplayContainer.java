package io.github.asyncapikafka.internal.binding;

import io.github.asyncapikafka.internal.container.BoundContainer;

/**
 * The container of one replay. While it runs it is a part of its listener, and so pauses
 * and stops with that.
 */
public final class ReplayContainer implements AutoCloseable {

	private final BoundContainer listener;

	private final BoundContainer container;

	ReplayContainer(BoundContainer listener, BoundContainer container) {
		this.listener = listener;
		this.container = container;
	}

	public void start() {
		this.listener.addPart(this.container);
		this.container.start();
	}

	public boolean isRunning() {
		return this.container.isRunning();
	}

	/**
	 * Begin to stop. The record that the listener is working on may yet be settled.
	 */
	@Override
	public void close() {
		this.listener.removePart(this.container);
		this.container.stop(false);
	}

}
