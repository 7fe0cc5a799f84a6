package io.github.asyncapikafka.internal.settle;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

import io.github.asyncapikafka.internal.settle.SimulatedTopic.Kind;
import io.github.asyncapikafka.internal.settle.SimulatedTopic.Order;
import io.github.asyncapikafka.retry.Verdict;

import static io.github.asyncapikafka.internal.settle.Simulation.check;

/**
 * Plays the listener of a {@link Simulation}. It checks that each record may run, and
 * reports outcomes as the package {@code call} does.
 */
final class SimulatedListener {

	private static final RuntimeException FAILURE = new IllegalStateException();

	/** Results and manual acknowledgments that are on their way. */
	final List<Runnable> results = new ArrayList<>();

	private final KeyWatch keys = new KeyWatch();

	private final SimulatedSettings settings;

	private final SimulatedTopic topic;

	private final SimulatedCommits commits;

	private final SimulatedOperator operator;

	private final SimulatedTicker ticker;

	private final Random random;

	/** Until when every call finds something unavailable. */
	long downUntil;

	SimulatedListener(SimulatedSettings settings, SimulatedTopic topic, SimulatedCommits commits,
			SimulatedOperator operator, SimulatedTicker ticker, Random random) {
		this.settings = settings;
		this.topic = topic;
		this.commits = commits;
		this.operator = operator;
		this.ticker = ticker;
		this.random = random;
	}

	static FailedCall failure(Verdict verdict, boolean timedOut) {
		return new FailedCall(FAILURE, verdict, timedOut, Runnable::run);
	}

	void call(Settlement consumer, List<Delivery> taken) {
		if (taken.isEmpty()) {
			return;
		}
		long now = this.ticker.now;
		taken.forEach((delivery) -> checkMayRun(consumer, delivery, taken, now));
		for (int steps = this.random.nextInt(3); steps > 0; steps--) {
			// A shared transaction goes on during a call
			this.commits.advanceTransaction(consumer);
		}
		List<Delivery> call = this.settings.mode().isBatch() ? rejectUndecodable(consumer, taken) : taken;
		boolean down = now < this.downUntil;
		if (call.isEmpty()) {
			return;
		}
		if (!this.commits.calm && this.random.nextInt(30) == 0) {
			consumer.giveBack(call, now + this.random.nextInt(50));
		}
		else if (!this.settings.transactional() && this.random.nextInt(4) == 0) {
			consumer.pending(call, true);
			this.results.add(() -> conclude(consumer, call, down));
		}
		else if (this.random.nextInt(this.settings.isShared() ? 12 : 40) == 0) {
			consumer.overdue(call, failure(Verdict.unavailable(), true), now);
			// A call's own transaction is aborted at its time-out
			boolean aborted = this.settings.transactional() && !this.settings.isShared();
			this.results.add(() -> conclude(consumer, call, down || aborted));
		}
		else if (this.settings.mode().isParallel()) {
			this.results.add(() -> conclude(consumer, call, down));
		}
		else {
			conclude(consumer, call, down);
		}
	}

	private void checkMayRun(Settlement consumer, Delivery delivery, List<Delivery> call, long now) {
		Order order = this.topic.order(delivery);
		check(delivery.wire().timestamp() == order.due, () -> order + " ran after its topic was deleted");
		check(!order.finished || order.mayRepeat, () -> order + " ran again without a fault");
		this.operator.runs(delivery, order);
		check(order.hurried
				|| (order.due <= now && (order.notBefore <= now || order.mayRepeat) && delivery.due() <= now),
				() -> order + " ran early");
		check(!consumer.assignment().paused().contains(order.partition), () -> order + " ran while paused");
		check(delivery.wire().offset() == order.offset, () -> order + " ran without its bytes");
		this.commits.runs(delivery);
		if ((this.settings.ordered() || this.settings.mode().isParallel()) && !this.topic.moved) {
			this.keys.runs(delivery, call, this.topic, this.settings.ordered());
		}
	}

	/**
	 * Fail the records of a batch that cannot be decoded, and return those that the
	 * listener gets.
	 */
	private List<Delivery> rejectUndecodable(Settlement consumer, List<Delivery> batch) {
		List<Delivery> rejected = batch.stream().filter((each) -> is(each, Kind.UNDECODABLE)).toList();
		List<Delivery> followers = batch.stream().filter((each) -> rejected.stream().anyMatch(each::follows)).toList();
		consumer.giveBack(followers, 0);
		rejected.forEach((each) -> consumer.failed(each, failure(Verdict.deadLetter(), false), this.ticker.now));
		return batch.stream().filter((each) -> !rejected.contains(each) && !followers.contains(each)).toList();
	}

	private boolean is(Delivery delivery, Kind kind) {
		return this.topic.order(delivery).kind == kind;
	}

	private boolean fails(Delivery delivery) {
		Order order = this.topic.order(delivery);
		return order.kind == Kind.UNREACHABLE || order.kind == Kind.UNDECODABLE || order.failsAs(Kind.BAD, delivery)
				|| (!this.settings.isShared() && order.failsAs(Kind.REFUSED, delivery));
	}

	private void conclude(Settlement consumer, List<Delivery> call, boolean down) {
		List<Delivery> given = call.stream().filter((delivery) -> !is(delivery, Kind.FILTERED)).toList();
		int culprit = IntStream.range(0, given.size())
			.filter((index) -> down || fails(given.get(index)))
			.findFirst()
			.orElse(-1);
		// A batch may ask for its later records again
		int done = (culprit < 0 && given.size() > 1 && this.random.nextInt(10) == 0)
				? 1 + this.random.nextInt(given.size() - 1) : given.size();
		List<Delivery> finishing = (done < given.size()) ? given.subList(0, done) : call;
		if (culprit < 0 && this.settings.isShared()) {
			this.commits.returned(consumer, finishing, !given.isEmpty());
			if (finishing == call) {
				return;
			}
		}
		else if (culprit < 0 && this.settings.transactional() && !(down && given.isEmpty())
				&& !this.commits.commitCall(consumer, finishing)) {
			consumer.giveBack(call, this.ticker.now + this.random.nextInt(50));
			return;
		}
		for (Delivery delivery : call) {
			if (is(delivery, Kind.FILTERED)) {
				this.topic.finish(delivery);
				consumer.dropped(delivery);
			}
		}
		if (culprit >= 0) {
			fail(consumer, given, culprit);
			return;
		}
		if (this.settings.transactional()) {
			consumer.succeeded(given.subList(0, done), true, this.ticker.now);
		}
		else {
			succeed(consumer, given.subList(0, done), this.settings.manual());
		}
		consumer.giveBack(given.subList(done, given.size()), 0);
	}

	private void fail(Settlement consumer, List<Delivery> given, int culprit) {
		long now = this.ticker.now;
		Delivery delivery = given.get(culprit);
		Order order = this.topic.order(delivery);
		int named = (this.random.nextInt(4) == 0) ? this.random.nextInt(8000) : 0;
		Verdict verdict = order.isFaulty() ? Verdict.retry() : Verdict.unavailableFor(Duration.ofMillis(named));
		if (!order.isFaulty() && delivery.state().isInCall()) {
			order.notBefore = (now - Math.min(order.waitsSince, now) < SimulatedSettings.MAX_HOLD / 2
					&& given.size() == 1 && !delivery.outOfTurn) ? now + named : 0;
		}
		given.stream().map(this.topic::order).forEach((each) -> each.waitsSince = Math.min(each.waitsSince, now));
		FailedCall failure = failure(verdict, named % 5 == 1);
		if (!this.settings.mode().isBatch()) {
			consumer.failed(delivery, failure, now);
		}
		else if (!this.settings.transactional() && this.random.nextInt(6) == 0) {
			// The listener says that the records before the one that it names are done
			succeed(consumer, given.subList(0, culprit), false);
			consumer.failed(given.subList(culprit, given.size()), 0, failure, now);
		}
		else {
			consumer.failed(given, (given.size() == 1 || this.random.nextInt(3) == 0) ? culprit : -1, failure, now);
		}
	}

	private void succeed(Settlement consumer, List<Delivery> given, boolean acknowledgesLater) {
		given.forEach((delivery) -> this.topic.order(delivery).succeeded = true);
		if (!acknowledgesLater) {
			given.forEach(this.topic::finish);
			consumer.succeeded(given, true, this.ticker.now);
			return;
		}
		consumer.succeeded(given, false, this.ticker.now);
		this.results.add(() -> {
			given.forEach(this.topic::finish);
			consumer.acknowledged(given, true);
			// An acknowledgment holds for the earlier records of its partition too
			this.topic.orders
				.forEach((each, order) -> order.finished |= order.succeeded && each.state() == State.HANDLED);
		});
	}

	void completeOne() {
		if (!this.results.isEmpty()) {
			this.results.remove(this.random.nextInt(this.results.size())).run();
		}
	}

}
