package io.github.asyncapikafka.internal.call;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * How many calls each consumer of one listener runs at once. It keeps two consumers, such
 * as that of the main topic and that of the retries, from running the same key at once.
 */
public final class Parallelism {

	private final Map<Integer, Call> calls = new ConcurrentHashMap<>();

	private final int limit;

	public Parallelism(int limit) {
		this.limit = limit;
	}

	public int limit() {
		return this.limit;
	}

	/**
	 * Wait until no other call has a key, and take it.
	 * @param givesUp says whether the call is no longer to begin
	 * @return whether it may begin
	 */
	boolean take(int keyHash, Call call, BooleanSupplier givesUp) {
		for (Call other = this.calls.putIfAbsent(keyHash, call); other != null; other = this.calls.putIfAbsent(keyHash,
				call)) {
			if (givesUp.getAsBoolean()) {
				return false;
			}
			if (other.isOpen()) {
				LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
			}
			else {
				this.calls.remove(keyHash, other);
			}
		}
		call.whenConcluded(() -> this.calls.remove(keyHash, call));
		return !givesUp.getAsBoolean();
	}

}
