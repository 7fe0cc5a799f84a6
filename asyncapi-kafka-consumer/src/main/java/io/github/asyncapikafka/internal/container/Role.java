package io.github.asyncapikafka.internal.container;

import java.util.Map;

import io.github.asyncapikafka.internal.consumer.ConsumerSetup;
import io.github.asyncapikafka.internal.consumer.ReplayControl;
import io.github.asyncapikafka.internal.forward.Hop;

/**
 * What one of a listener's containers is for.
 *
 * @param hops the attempt that each of its topics is
 * @param turns limits its calls
 * @param setsLimit whether its concurrency is that limit
 * @param replay steers a replay
 * @param parallelism the listener's parallelism
 */
public record Role(Map<String, Hop> hops, Turns turns, boolean setsLimit, ReplayControl replay,
		Parallelism parallelism) {

	boolean isMain() {
		return ConsumerSetup.isMain(this.hops);
	}

}
