package io.github.asyncapikafka.container;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.UnaryOperator;

import io.github.asyncapikafka.consumer.ConsumerSetup;
import io.github.asyncapikafka.forward.Hop;
import org.apache.kafka.clients.consumer.Consumer;

/**
 * What one of a listener's containers is for.
 *
 * @param hops the attempt that each of its topics is
 * @param turns limits its calls
 * @param setsLimit whether its concurrency is that limit
 * @param filter decorates Kafka's consumer, to choose the records of a replay
 */
public record Role(Map<String, Hop> hops, Turns turns, boolean setsLimit,
		UnaryOperator<Consumer<ByteBuffer, ByteBuffer>> filter) {

	boolean isMain() {
		return ConsumerSetup.isMain(this.hops);
	}

}
