package io.github.asyncapikafka.internal.inspection;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * A point in time that several requests share. Waiting throws Kafka's own exceptions, and
 * a {@link CancellationException} when the thread is interrupted.
 */
public record Deadline(long nanos) {

	public static Deadline in(Duration duration) {
		return new Deadline(System.nanoTime() + TimeUnit.NANOSECONDS.convert(duration));
	}

	Duration remaining() {
		return Duration.ofNanos(Math.max(0, this.nanos - System.nanoTime()));
	}

	public int remainingMillis() {
		return (int) Math.min(Integer.MAX_VALUE, remaining().toMillis());
	}

	public boolean hasPassed() {
		return remaining().isZero();
	}

	public <T> T await(Future<T> future) {
		try {
			return future.get(remainingMillis(), TimeUnit.MILLISECONDS);
		}
		catch (ExecutionException ex) {
			throw (ex.getCause() instanceof KafkaException cause) ? cause : new KafkaException(ex.getCause());
		}
		catch (java.util.concurrent.TimeoutException ex) {
			throw new TimeoutException("No broker answered in time");
		}
		catch (InterruptedException ex) {
			throw cancelled();
		}
	}

	/** Sleep for a while, but not past the deadline. */
	public void pause(Duration duration) {
		try {
			Thread.sleep(Math.min(duration.toMillis(), remainingMillis()));
		}
		catch (InterruptedException ex) {
			throw cancelled();
		}
	}

	private static CancellationException cancelled() {
		Thread.currentThread().interrupt();
		return new CancellationException();
	}

}
