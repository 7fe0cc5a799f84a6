package io.github.asyncapikafka.internal.call;

import io.github.asyncapikafka.internal.consumer.PollLoop;
import io.github.asyncapikafka.internal.consumer.RepeatingError;

/**
 * What all calls of one consumer share.
 *
 * @param name the listener and the consumer's group, for messages
 * @param settings the application's settings
 * @param loop the consumer's records
 * @param host the consumer's thread
 */
public record CallContext(String name, ListenerSettings settings, PollLoop loop, CallHost host) {

	RepeatingError error(String subject) {
		return new RepeatingError(this.loop.ticker(), subject.formatted(this.name));
	}

}
