package io.github.asyncapikafka.internal.settle;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.internal.position.SimulatedJournal;
import io.github.asyncapikafka.internal.position.StoredPosition;
import io.github.asyncapikafka.internal.wire.MemoryBudget;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Rates in virtual time, of consumers that always have a backlog and that wake up to 2 ms
 * late.
 */
class RateLimitTests {

	private final SimulatedTicker ticker = new SimulatedTicker();

	private final Random random = new Random(1);

	static Stream<Arguments> ratesAndModes() {
		return Stream.of(10, 100, 10_000)
			.flatMap((rate) -> Stream
				.of(new CallMode(500, 1, CallMode.Batching.NONE), new CallMode(500, 1, CallMode.Batching.BY_OPERATION),
						new CallMode(500, 128, CallMode.Batching.NONE))
				.map((mode) -> Arguments.of(rate, mode)));
	}

	@ParameterizedTest
	@MethodSource("ratesAndModes")
	void oneInstanceReachesTheRateAndRestsInBetween(int rate, CallMode mode) {
		Member member = new Member(mode);
		List<Long> starts = new ArrayList<>();
		member.assign(0, limit(rate, 1), starts);
		run(4000, member);
		assertRate(starts, rate, 4, 1);
		assertThat(member.decoded).isLessThan(starts.size() * 11 / 10 + 2);
		// The ends of parallel calls are looked for as well
		assertThat(member.wakeUps).isLessThanOrEqualTo(4 * Math.min(rate, 100) * (mode.isParallel() ? 3 : 1) + 2);
	}

	@ParameterizedTest
	@MethodSource("ratesAndModes")
	void groupKeepsTheRateThroughRebalances(int rate, CallMode mode) {
		List<Member> members = List.of(new Member(mode), new Member(mode));
		List<RateLimit> limits = List.of(limit(rate, 4), limit(rate, 4));
		List<Long> starts = new ArrayList<>();
		// Single calls of two instances can coincide, so a low rate needs a longer look
		int window = (rate == 10) ? 4 : 1;
		for (int ofFirst : new int[] { 4, 2, 1, 0, 3 }) {
			for (int partition = 0; partition < 4; partition++) {
				int owner = (partition < ofFirst) ? 0 : 1;
				members.get(1 - owner).revoke(partition);
				members.get(owner).assign(partition, limits.get(owner), starts);
			}
			run(1000 * window, members.get(0), members.get(1));
		}
		assertRate(starts, rate, 5 * window, window);
	}

	@ParameterizedTest
	@MethodSource("ratesAndModes")
	void twoOperationsOnOneConsumerEachHaveTheirRate(int rate, CallMode mode) {
		Member member = new Member(mode);
		List<Long> first = new ArrayList<>();
		List<Long> second = new ArrayList<>();
		member.assign(0, limit(rate, 1), first);
		member.assign(1, limit(50, 1), second);
		run(4000, member);
		assertRate(first, rate, 4, 1);
		assertRate(second, 50, 4, 1);
	}

	private static RateLimit limit(int rate, int partitions) {
		RateLimit limit = new RateLimit(rate);
		limit.setPartitions(SimulatedTopic.NAME, partitions);
		return limit;
	}

	private static void assertRate(List<Long> starts, int rate, int seconds, int window) {
		assertThat(starts.size()).isGreaterThanOrEqualTo(rate * seconds * 9 / 10);
		int most = 0;
		for (int from = 0, to = 0; to < starts.size(); to++) {
			while (starts.get(to) - starts.get(from) >= 1000L * window) {
				from++;
			}
			most = Math.max(most, to - from + 1);
		}
		assertThat(most).isLessThanOrEqualTo(rate * window * 105 / 100);
	}

	private void run(int millis, Member... members) {
		for (long end = this.ticker.now + millis; this.ticker.now < end; this.ticker.now++) {
			Stream.of(members).forEach((member) -> member.step(this.ticker.now));
		}
	}

	/**
	 * A consumer that sleeps for as long as its settlement allows.
	 */
	private final class Member {

		private final SimulatedJournal journal = new SimulatedJournal();

		private final Map<RateLimit, Outage> outages = new HashMap<>();

		private final Map<TopicPartition, List<Long>> starts = new HashMap<>();

		private final Deque<List<Delivery>> running = new ArrayDeque<>();

		private final Settlement settlement;

		private long wakeAt;

		private int wakeUps;

		private int decoded;

		Member(CallMode mode) {
			this.settlement = new Settlement(new MemoryBudget(), RateLimitTests.this.ticker, mode,
					(attempt) -> this.journal, (delivery) -> {
					});
		}

		void assign(int number, RateLimit limit, List<Long> starts) {
			TopicPartition partition = new TopicPartition(SimulatedTopic.NAME, number);
			if (this.starts.putIfAbsent(partition, starts) == null) {
				Outage outage = this.outages.computeIfAbsent(limit, (key) -> new Outage(3, 60_000));
				this.settlement.assignment().assign(partition, new SimulatedAttempt(1, 3, 0, false, outage, limit));
				this.settlement.assignment()
					.restore(partition, null, StoredPosition.at(0), null, RateLimitTests.this.ticker.now);
				this.wakeAt = 0;
			}
		}

		void revoke(int number) {
			TopicPartition partition = new TopicPartition(SimulatedTopic.NAME, number);
			this.starts.remove(partition);
			this.settlement.assignment().revoke(partition);
		}

		void step(long now) {
			while (!this.running.isEmpty() && this.running.peek().get(0).since() + 3 <= now) {
				this.settlement.succeeded(this.running.remove(), true, now);
			}
			// Parallel calls begin on other threads, a moment after they were offered
			call(now);
			if (now < this.wakeAt) {
				return;
			}
			this.wakeUps++;
			this.starts.keySet().forEach((partition) -> fetch(partition, now));
			this.settlement.advance(now);
			for (int rounds = 0; this.settlement.workload(now).runnable(); rounds++) {
				assertThat(rounds).as("rounds without a rest").isLessThan(10);
				List<Delivery> offered = this.settlement.offer(now);
				this.decoded += offered.size();
				this.settlement.admit(offered,
						Collections.nCopies(offered.size(), new ConsumerRecord<>("", 0, 0, null, null)));
				if (!this.settlement.mode().isParallel()) {
					call(now);
				}
			}
			this.wakeAt = Math.min(now + 5000, this.settlement.workload(now).until())
					+ RateLimitTests.this.random.nextInt(3);
		}

		private void call(long now) {
			while (this.settlement.canStart(now)) {
				List<Delivery> call = this.settlement.start(Integer.MAX_VALUE, now);
				call.forEach((delivery) -> this.starts.get(delivery.ledger.partition).add(now));
				if (this.settlement.mode().isParallel() && !call.isEmpty()) {
					this.running.add(call);
				}
				else {
					this.settlement.succeeded(call, true, now);
				}
			}
		}

		private void fetch(TopicPartition partition, long now) {
			if (this.settlement.ledgers.get(partition).count(State.WAITING) < 400) {
				OffsetAndMetadata next = this.settlement.assignment().next(partition);
				long from = (next != null) ? next.offset() : 0;
				this.settlement.assignment()
					.register(partition,
							LongStream.range(from, from + 500)
								.mapToObj((offset) -> new SimulatedTopic.Order(partition, offset,
										SimulatedTopic.Kind.HEALTHY, 0, 10, 0)
									.toRecord())
								.toList(),
							new OffsetAndMetadata(from + 500), now, new ArrayList<>());
			}
		}

	}

}
