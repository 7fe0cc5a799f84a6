package io.github.asyncapikafka.internal.forward;

import io.github.asyncapikafka.internal.timing.BackOffs;
import io.github.asyncapikafka.internal.timing.Ticker;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

import org.springframework.util.backoff.BackOff;
import org.springframework.util.backoff.BackOffExecution;

/**
 * Whether to ask one cluster for idempotent writes. A denial holds only for a while: the
 * right may be granted, and Kafka also denies it to whoever may write to no topic.
 */
final class Idempotence {

	private static final Log logger = LogFactory.getLog(Forwarder.class);

	private static final BackOff BACK_OFF = BackOffs.doubling(1000, 300_000);

	private BackOffExecution backOff = BACK_OFF.start();

	private boolean denied;

	private boolean writeDenied;

	private boolean warned;

	private long askAt;

	synchronized boolean isDenied() {
		return this.denied;
	}

	synchronized void deny() {
		if (!this.denied) {
			this.denied = true;
			this.askAt = Ticker.SYSTEM.now() + this.backOff.nextBackOff();
		}
	}

	/**
	 * Forget a denial that is old enough, and return whether there was one.
	 */
	synchronized boolean askAgain() {
		boolean due = this.denied && Ticker.SYSTEM.now() >= this.askAt;
		this.denied &= !due;
		return due;
	}

	/**
	 * Learn from the outcome of a send.
	 */
	synchronized void sent(boolean idempotent, @Nullable Exception failure) {
		if (failure != null) {
			this.writeDenied |= !idempotent && failure instanceof TopicAuthorizationException;
		}
		else if (idempotent) {
			if (this.warned && !this.denied) {
				logger.info("The cluster allows idempotent writes again");
				this.warned = false;
				this.backOff = BACK_OFF.start();
			}
		}
		else if (this.writeDenied && !this.warned) {
			// That may have been all that was missing
			this.writeDenied = false;
			this.askAt = 0;
		}
		else if (!this.warned && this.askAt != 0) {
			this.warned = true;
			logger.warn("The cluster denies idempotent writes, so failed records are forwarded without them, and a lost"
					+ " answer can double a copy. Grant IdempotentWrite on the cluster, which Amazon MSK calls"
					+ " kafka-cluster:WriteDataIdempotently. It is used within five minutes.");
		}
	}

}
