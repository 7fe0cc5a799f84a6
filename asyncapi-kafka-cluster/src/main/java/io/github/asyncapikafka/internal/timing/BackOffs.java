package io.github.asyncapikafka.internal.timing;

import org.springframework.util.backoff.BackOff;
import org.springframework.util.backoff.ExponentialBackOff;

/**
 * The one shape of back-off that errors get.
 */
public final class BackOffs {

	private BackOffs() {
	}

	public static BackOff doubling(long firstMillis, long lastMillis) {
		ExponentialBackOff backOff = new ExponentialBackOff(firstMillis, 2);
		backOff.setMaxInterval(lastMillis);
		return backOff;
	}

}
