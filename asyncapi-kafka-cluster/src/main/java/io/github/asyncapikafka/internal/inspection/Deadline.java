package io.github.asyncapikafka.internal.inspection;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * A point in time that several requests share. Waiting throws Kafka's own exceptions, and
 * a {@link CancellationException} when the thread is interrupted.
 */
public record Deadline(long nanos) {

	public static Deadline in(Duration duration) {
		return new Deadline(System.nanoTime() + TimeUnit.NANOSECONDS.convert(duration));
	}

	public int remainingMillis() {
		return (int) Math.max(0,
				Math.min(Integer.MAX_VALUE, TimeUnit.NANOSECONDS.toMillis(this.nanos - System.nanoTime())));
	}

	public boolean hasPassed() {
		return this.nanos - System.nanoTime() <= 0;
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

	/** Repeat a request until it has no {@link RetriableException} or the time is up. */
	public <T> T retrying(Duration pause, Supplier<T> request) {
		while (true) {
			try {
				return request.get();
			}
			catch (RetriableException ex) {
				if (hasPassed()) {
					throw ex;
				}
				pause(pause);
			}
		}
	}

}
