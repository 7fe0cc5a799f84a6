package io.github.asyncapikafka.internal.settle;

import java.util.ArrayList;
import java.util.List;

import io.github.asyncapikafka.internal.settle.Delivery.State;
import org.jspecify.annotations.Nullable;

/**
 * Chooses each next batch. One that has failed is halved until the failing record stands
 * alone. After that, batches grow back as far as the distance between failures suggests,
 * so that a run of bad records costs one call each.
 */
final class Batches {

	private final Agenda agenda;

	private final int largest;

	/** What is left of a batch that has failed, which runs before all else. */
	private final List<Delivery> rest = new ArrayList<>();

	/** Whether the rest is taken whole, since nothing shows that it has a bad record. */
	private boolean whole;

	/** The failure of the rest to reach something, while an outage may be to blame. */
	private Outage.@Nullable Mark doubt;

	/** Whether the rest has failed that way although other records succeed. */
	private boolean selective;

	private int size;

	private int sizeAfterSuccess;

	private long sinceFailure = Integer.MAX_VALUE;

	private boolean grows;

	Batches(Agenda agenda, int largest) {
		this.agenda = agenda;
		this.largest = largest;
		this.size = largest;
	}

	List<Delivery> offer(long now) {
		if (this.grows) {
			this.grows = false;
			this.size = (int) Math.min(this.largest, Math.max(2L * this.size, this.sizeAfterSuccess));
		}
		this.rest.removeIf((delivery) -> delivery.state != State.WAITING || !Agenda.isOpen(delivery.ledger));
		if (this.rest.isEmpty()) {
			this.doubt = null;
			this.selective = false;
			return this.agenda.offer(this.size, now);
		}
		if (this.doubt != null && this.doubt.streak().ended) {
			this.doubt = null;
			this.selective = true;
			this.whole = true;
		}
		return this.agenda.offer(this.rest.subList(0,
				(this.doubt != null) ? 1 : this.whole ? this.rest.size() : (this.rest.size() + 1) / 2));
	}

	/**
	 * Let what is left of a failed batch take its turn among the other records.
	 */
	void startOver() {
		this.rest.clear();
	}

	void succeeded() {
		this.sinceFailure++;
		this.grows = true;
	}

	/**
	 * Let a batch run again that has failed without naming a record.
	 */
	void split(List<Delivery> batch, Throwable cause, Blame blame, long now) {
		this.doubt = (blame.unreachable() && !this.selective) ? batch.get(0).ledger.outage.failed(cause, false, now)
				: null;
		again(batch, batch, false);
	}

	/**
	 * Let the others of a batch run again, of which one record has failed.
	 * @param index that record's place
	 */
	void without(List<Delivery> batch, int index) {
		this.sizeAfterSuccess = (int) Math.min(this.largest, (this.sinceFailure + index) / 2);
		this.sinceFailure = 0;
		this.size = (batch.size() > 1) ? Math.max(1, this.sizeAfterSuccess) : 1;
		this.doubt = null;
		List<Delivery> others = new ArrayList<>(batch);
		others.remove(index);
		again(others, batch.subList(0, index), true);
	}

	private void again(List<Delivery> waiting, List<Delivery> first, boolean whole) {
		this.grows = false;
		this.whole = whole;
		this.rest.clear();
		this.rest.addAll(first);
		this.agenda.putBack(waiting);
	}

}
