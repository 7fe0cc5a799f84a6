package io.github.asyncapikafka.internal.wire;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The memory that all consumers together may fill with records. Most of it goes to
 * whoever asks first. The rest is split evenly among the accounts, so that one topic's
 * backlog cannot keep another from being read.
 */
public final class MemoryBudget {

	private static final long DEFAULT_BYTES = 48 * 1024 * 1024;

	/**
	 * Each record that waits without its bytes counts as this much of the limit, which
	 * gives about 200,000.
	 */
	private static final int WAITING_BYTES = 250;

	private final AtomicInteger waiting = new AtomicInteger();

	private final AtomicLong used = new AtomicLong();

	private final AtomicInteger accounts = new AtomicInteger();

	private final long limit;

	public MemoryBudget() {
		this(DEFAULT_BYTES);
	}

	public MemoryBudget(long limit) {
		this.limit = limit;
	}

	public long limit() {
		return this.limit;
	}

	public Account open() {
		this.accounts.incrementAndGet();
		return new Account();
	}

	/**
	 * What one consumer holds of one topic. Its owner guards it, and it tells the budget
	 * only of larger changes, so that a record costs no atomic operation.
	 */
	public final class Account {

		private long held;

		private long reported;

		private Account() {
		}

		public void add(long bytes) {
			this.held += bytes;
			if (Math.abs(this.held - this.reported) > MemoryBudget.this.limit / 512) {
				report();
			}
		}

		/**
		 * Count records that are set aside. Their number has a limit beside that of the
		 * bytes.
		 * @param change how many more there are
		 */
		public void addWaiting(int change) {
			MemoryBudget.this.waiting.addAndGet(change);
		}

		public boolean mayLetMoreWait() {
			return MemoryBudget.this.waiting.get() < MemoryBudget.this.limit / WAITING_BYTES;
		}

		/**
		 * Return whether retries may be read long before they are due, to find any that
		 * are due sooner.
		 * @return whether half of the room for waiting records is free
		 */
		public boolean mayReadAhead() {
			return MemoryBudget.this.waiting.get() < MemoryBudget.this.limit / WAITING_BYTES / 2;
		}

		public long held() {
			return this.held;
		}

		/**
		 * Return whether more may be fetched.
		 * @param holdsNothing whether it is for a partition that has no record in memory,
		 * which gets a reserve that the others cannot use up
		 * @return whether there is room
		 */
		public boolean hasRoom(boolean holdsNothing) {
			return isWithin(holdsNothing ? 3 : 2);
		}

		/**
		 * Return whether records may be read that others wait for, and that so make room.
		 * @return whether they may
		 */
		public boolean hasReserve() {
			return isWithin(4);
		}

		private boolean isWithin(int quarters) {
			long quarter = MemoryBudget.this.limit / 4;
			return MemoryBudget.this.used.get() + this.held - this.reported < quarters * quarter
					|| this.held <= quarter / Math.max(1, MemoryBudget.this.accounts.get());
		}

		public void close() {
			this.held = 0;
			report();
			MemoryBudget.this.accounts.decrementAndGet();
		}

		/**
		 * Tell the budget exactly what this account holds.
		 */
		public void report() {
			if (this.held != this.reported) {
				MemoryBudget.this.used.addAndGet(this.held - this.reported);
				this.reported = this.held;
			}
		}

	}

}
