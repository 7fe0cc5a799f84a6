package io.github.asyncapikafka.internal.settle;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.wire.WireRecords;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait for a shared transaction, in the order in which they returned. They
 * are committed in that order, and only the first is ever undone. Any thread may call it,
 * and one alone takes calls out.
 */
public final class ReturnedCalls {

	/** A transaction is committed early once its outputs have this size. */
	private static final long MOST_BYTES = 16 * 1024 * 1024;

	private final Deque<ReturnedCall> calls = new ArrayDeque<>();

	private final Object lock;

	private final CallShape shape;

	private final Failures failures;

	private final CallMode.Sharing limits;

	private Runnable onDue = () -> {
	};

	private long records;

	private long bytes;

	private boolean hurried;

	ReturnedCalls(Object lock, CallShape shape, Failures failures) {
		this.lock = lock;
		this.shape = shape;
		this.failures = failures;
		this.limits = Objects.requireNonNullElse(shape.mode.sharing(), new CallMode.Sharing(0, 1));
	}

	/**
	 * Ask to be told when {@link #dueAt} has come closer.
	 * @param onDue is run on any thread and under a lock, so it must be quick
	 */
	public void whenDueSooner(Runnable onDue) {
		synchronized (this.lock) {
			this.onDue = onDue;
		}
	}

	/**
	 * Take a call that has succeeded. The later records of its keys may run at once.
	 * @param call the records that it finishes
	 * @param outputs what it has sent
	 * @param listened {@code false} if a filter has kept all of them from the listener
	 * @param now the time
	 */
	public void add(List<Delivery> call, ReturnedCall.Outputs outputs, boolean listened, long now) {
		synchronized (this.lock) {
			for (Delivery delivery : call) {
				if (!delivery.state.isInCall() || delivery.outOfTurn) {
					// Its outputs cannot be told apart by their record
					this.shape.runQueue.putBack(call);
					return;
				}
			}
			long due = dueAt();
			for (Delivery delivery : call) {
				if (listened) {
					delivery.succeeded(now);
					this.shape.succeeded();
				}
				delivery.since = now;
				delivery.become(State.UNCOMMITTED);
			}
			ReturnedCall returned = new ReturnedCall(call, outputs, now);
			this.calls.add(returned);
			count(returned, 1);
			if (dueAt() < due) {
				this.onDue.run();
			}
		}
	}

	private void count(ReturnedCall call, int sign) {
		this.records += (long) sign * call.records().size();
		this.bytes += sign * call.outputs().bytes();
	}

	/**
	 * Return whether no call may begin: one transaction is being committed, and the next
	 * is full.
	 */
	boolean isFull() {
		return this.records >= 2L * this.limits.records() || this.bytes >= 2 * MOST_BYTES;
	}

	/**
	 * Have the calls that have returned committed now, since something waits for them.
	 */
	public void hurry() {
		synchronized (this.lock) {
			if (!this.hurried && !this.calls.isEmpty()) {
				this.hurried = true;
				this.onDue.run();
			}
		}
	}

	/**
	 * Return when the next transaction is to be committed.
	 * @return the time, or {@link Long#MAX_VALUE} if no call waits
	 */
	public long dueAt() {
		synchronized (this.lock) {
			if (this.calls.isEmpty()) {
				return Long.MAX_VALUE;
			}
			boolean now = this.hurried || this.records >= this.limits.records() || this.bytes >= MOST_BYTES;
			return this.calls.getFirst().at() + (now ? 0 : this.limits.intervalMillis());
		}
	}

	/**
	 * Choose the calls of the next transaction. They stay here until they are committed
	 * or refused.
	 * @param most the most records, unless the first call alone has more
	 * @param suspect a call that must have a transaction to itself, if there is one
	 * @return the first calls, or none
	 */
	public List<ReturnedCall> next(int most, @Nullable ReturnedCall suspect) {
		synchronized (this.lock) {
			dropReleased();
			List<ReturnedCall> next = new ArrayList<>();
			long size = 0;
			long sent = 0;
			for (ReturnedCall call : this.calls) {
				size += call.records().size();
				if (!next.isEmpty() && (size > Math.min(most, this.limits.records()) || sent >= MOST_BYTES
						|| call == suspect || next.get(0) == suspect || !call.isWhole())) {
					return next;
				}
				sent += call.outputs().bytes();
				next.add(call);
			}
			this.hurried = false;
			return next;
		}
	}

	/**
	 * Forget the calls whose partitions have gone. A batch that has lost only some runs
	 * again.
	 */
	private void dropReleased() {
		this.calls.removeIf((call) -> {
			boolean gone = call.count(State.UNCOMMITTED) == 0;
			count(call, gone ? -1 : 0);
			return gone;
		});
		while (!this.calls.isEmpty() && !this.calls.getFirst().isWhole()) {
			undoFirst(this.shape.runQueue::putBack);
		}
	}

	/**
	 * Return whether calls may still be committed.
	 * @param calls what {@link #next} has returned
	 * @return {@code false} if a record's partition has since been given up
	 */
	public boolean areWhole(List<ReturnedCall> calls) {
		return calls.stream().allMatch(ReturnedCall::isWhole);
	}

	/**
	 * Finish the records of a transaction that is committed.
	 * @param committed what {@link #next} has returned
	 */
	public void committed(List<ReturnedCall> committed) {
		synchronized (this.lock) {
			for (ReturnedCall call : committed) {
				count(this.calls.removeFirst(), -1);
				for (Delivery delivery : call.records()) {
					if (delivery.state == State.UNCOMMITTED) {
						delivery.become(State.HANDLED);
					}
				}
			}
		}
	}

	/**
	 * Undo the first call, whose outputs the broker has refused in a transaction of its
	 * own. Its record fails, and a batch runs again in halves.
	 * @param failure the refusal, as a failure of its first record
	 * @param now the time
	 */
	public void refused(FailedCall failure, long now) {
		synchronized (this.lock) {
			List<Delivery> call = this.calls.getFirst().records();
			if (call.size() > 1) {
				call.forEach((delivery) -> delivery.company = (call.size() + 1) / 2);
				undoFirst(this.shape.runQueue::putBack);
			}
			else {
				undoFirst((delivery) -> {
					delivery.become(State.PENDING);
					this.failures.failed(delivery, failure, now);
				});
			}
		}
	}

	/**
	 * Take the first call out. In key order, the later calls of its keys run again, since
	 * their outputs would overtake its own.
	 * @param action is given each of the first call's records, from the last to the first
	 */
	private void undoFirst(java.util.function.Consumer<Delivery> action) {
		ReturnedCall first = this.calls.removeFirst();
		Set<Key> keys = keys(first).collect(Collectors.toCollection(HashSet::new));
		Deque<ReturnedCall> later = new ArrayDeque<>();
		if (!keys.isEmpty()) {
			for (int left = this.calls.size(); left > 0; left--) {
				ReturnedCall call = this.calls.removeFirst();
				if (keys(call).anyMatch(keys::contains)) {
					keys(call).forEach(keys::add);
					later.push(call);
				}
				else {
					this.calls.addLast(call);
				}
			}
		}
		later.forEach((call) -> undo(call, this.shape.runQueue::putBack));
		undo(first, action);
	}

	private void undo(ReturnedCall call, java.util.function.Consumer<Delivery> action) {
		count(call, -1);
		for (int i = call.records().size() - 1; i >= 0; i--) {
			Delivery delivery = call.records().get(i);
			if (delivery.state == State.UNCOMMITTED) {
				// It may now wait for long, and must not keep its fetch's response in
				// memory
				delivery.wire = WireRecords.detach(delivery.wire());
				delivery.ledger.order.rejoin(delivery);
				action.accept(delivery);
			}
		}
	}

	private static Stream<Key> keys(ReturnedCall call) {
		return call.records()
			.stream()
			.filter((each) -> each.state == State.UNCOMMITTED && each.ledger.order.keepsKeyOrder()
					&& each.keyHash() != 0)
			.map((each) -> new Key(each.ledger, each.keyHash()));
	}

	private record Key(Ledger ledger, int hash) {
	}

}
