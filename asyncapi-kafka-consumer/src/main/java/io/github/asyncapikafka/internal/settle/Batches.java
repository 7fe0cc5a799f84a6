package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Chooses each next batch. One that has failed is halved until the failing record stands
 * alone. After that, batches grow back as far as the distance between failures suggests,
 * so that a run of bad records costs one call each.
 */
final class Batches extends CallShape {

	/** What is left of a batch that has failed, which runs before all else. */
	private final List<Delivery> rest = new ArrayList<>();

	/** Whether the rest is taken whole, since nothing shows that it has a bad record. */
	private boolean whole;

	private int size;

	private int sizeAfterSuccess;

	private long sinceFailure = Integer.MAX_VALUE;

	private boolean grows;

	Batches(RunQueue runQueue, CallMode mode) {
		super(runQueue, mode);
		this.size = mode.records();
	}

	@Override
	int window() {
		return 1;
	}

	@Override
	int nextSize() {
		return this.runQueue.ready();
	}

	@Override
	List<Delivery> start(int most, long now) {
		List<Delivery> batch = new ArrayList<>(nextSize());
		Predicate<Delivery> fits = (next) -> batch.isEmpty()
				|| (batch.size() < Math.min(most, Math.min(company(batch.get(0)), company(next)))
						&& shareCall(batch.get(0), next));
		for (Delivery next = this.runQueue.take(fits, now); next != null; next = this.runQueue.take(fits, now)) {
			batch.add(next);
		}
		return batch;
	}

	private static int company(Delivery delivery) {
		return Math.min(delivery.company, (delivery.hold != null) ? delivery.hold.company() : Integer.MAX_VALUE);
	}

	private boolean shareCall(Delivery first, Delivery next) {
		if ((first.hold == null) != (next.hold == null)) {
			return false;
		}
		if (this.mode.batching() != CallMode.Batching.BY_PARTITION) {
			return first.ledger.outage == next.ledger.outage;
		}
		// One partition of an error topic has records of several main ones
		return first.ledger == next.ledger && first.decoded().partition() == next.decoded().partition();
	}

	@Override
	List<Delivery> offer(long now) {
		if (this.grows) {
			this.grows = false;
			this.size = (int) Math.min(this.mode.records(), Math.max(2L * this.size, this.sizeAfterSuccess));
		}
		this.rest.removeIf((delivery) -> delivery.state != State.WAITING || !delivery.ledger.offers(delivery));
		if (this.rest.isEmpty() || this.rest.get(0).ledger.rateLimit.available(now) == 0) {
			return this.runQueue.offer(this.size, now);
		}
		List<Delivery> part = List
			.copyOf(this.rest.subList(0, Math.min(this.rest.get(0).ledger.rateLimit.available(now),
					this.whole ? this.rest.size() : (this.rest.size() + 1) / 2)));
		part.forEach((delivery) -> delivery.become(State.DECODING));
		return part;
	}

	@Override
	void succeeded() {
		this.sinceFailure++;
		this.grows = true;
	}

	@Override
	void failed(List<Delivery> batch, int index) {
		if (index >= 0) {
			without(batch, index);
			return;
		}

		again(batch, batch, false);
	}

	/**
	 * Let the others of a batch run again, of which one record has failed.
	 * @param index that record's place
	 */
	private void without(List<Delivery> batch, int index) {
		this.sizeAfterSuccess = (int) Math.min(this.mode.records(), (this.sinceFailure + index) / 2);
		this.sinceFailure = 0;
		this.size = (batch.size() > 1) ? Math.max(1, this.sizeAfterSuccess) : 1;

		List<Delivery> others = new ArrayList<>(batch);
		others.remove(index);
		again(others, batch.subList(0, index), true);
	}

	private void again(List<Delivery> waiting, List<Delivery> first, boolean whole) {
		this.grows = false;
		this.whole = whole;
		this.rest.clear();
		this.rest.addAll(first);
		this.runQueue.putBack(waiting);
	}

}
