package io.github.asyncapikafka.internal.decoding;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

import io.github.asyncapikafka.internal.binding.ListenerBindings;
import io.github.asyncapikafka.topology.Binding;
import org.jspecify.annotations.Nullable;

import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Keeps a decoder for each listener whose values have been looked at. */
public final class ValueDecoders {

	private static final Duration TIMEOUT = Duration.ofSeconds(2);

	private final Map<Binding, ValueDecoder> decoders = new ConcurrentHashMap<>();

	private final ListenerBindings bindings;

	private final ExecutorService threads;

	public ValueDecoders(ListenerBindings bindings) {
		CustomizableThreadFactory factory = new CustomizableThreadFactory("asyncapi-dead-letter-decoder-");
		factory.setDaemon(true);
		this.threads = Executors.newCachedThreadPool(factory);
		this.bindings = bindings;
	}

	/**
	 * Begin to decode for one request.
	 * @param listener the operation's listener, if this application has one
	 */
	public Decoding of(@Nullable Binding listener) {
		return (listener == null) ? Decoding.NONE
				: new Decoding(
						this.decoders.computeIfAbsent(listener, (key) -> new ValueDecoder(listener.operation().topic(),
								() -> this.bindings.openDecoder(listener), this.threads, TIMEOUT)));
	}

	public void close() {
		this.decoders.values().forEach(ValueDecoder::close);
		this.threads.shutdown();
	}

}
