package io.github.asyncapikafka.retry;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * The further containers of a listener, which start, stop and pause with the one that the
 * application knows by id. Spring Kafka has no hook for that, so the main container's
 * consumers report here.
 */
final class Companions {

	static final Companions NONE = new Companions(() -> null, List::of);

	private final Supplier<@Nullable MessageListenerContainer> main;

	private final Supplier<List<MessageListenerContainer>> containers;

	private final AtomicBoolean paused = new AtomicBoolean();

	Companions(Supplier<@Nullable MessageListenerContainer> main, Supplier<List<MessageListenerContainer>> containers) {
		this.main = main;
		this.containers = containers;
	}

	synchronized void followStart() {
		followPause();
		this.containers.get().forEach(MessageListenerContainer::start);
	}

	void followPause() {
		MessageListenerContainer main = this.main.get();
		if (main != null && main.isPauseRequested() != this.paused.get()) {
			synchronized (this.paused) {
				this.paused.set(main.isPauseRequested());
				this.containers.get()
					.forEach(this.paused.get() ? MessageListenerContainer::pause : MessageListenerContainer::resume);
			}
		}
	}

	synchronized void followStop() {
		MessageListenerContainer main = this.main.get();
		if (main != null && !main.isRunning()) {
			this.containers.get().forEach(MessageListenerContainer::stop);
		}
	}

}
