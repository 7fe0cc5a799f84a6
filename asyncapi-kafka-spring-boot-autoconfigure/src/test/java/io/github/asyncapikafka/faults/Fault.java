package io.github.asyncapikafka.faults;

import java.time.Instant;
import java.util.concurrent.CompletableFuture;

/**
 * Something that goes wrong while orders flow, and is mended again.
 */
enum Fault {

	GRACEFUL_STOP(Repeats.NEVER, (run, orders) -> run.amidTraffic(orders, Condition.BUSY, (traffic) -> {
		run.application.stop();
		run.application.start();
	})),

	REBALANCE(Repeats.NEVER,
			(run, orders) -> run.amidTraffic(orders, Condition.BUSY, (traffic) -> run.platform.visitGroups())),

	SLOW_LISTENER(Repeats.NEVER, (run, orders) -> run.amidTraffic(orders, Condition.SLOW, (traffic) -> {
		// Long enough for a consumer that works through its whole poll to be expelled
		Instant end = Instant.now().plus(ApplicationProcess.MAX_POLL_INTERVAL).plusSeconds(2);
		while (Instant.now().isBefore(end)) {
			run.awaitCall();
		}
	})),

	SECOND_INSTANCE(Repeats.NEVER, (run, orders) -> run.amidTraffic(orders, Condition.SLOW, (traffic) -> {
		run.standby.start();
		run.platform.awaitMembers(run.application, run.standby);
		run.standby.stop();
	})),

	OUTAGE(Repeats.NEVER, (run, orders) -> run.amidOutage(orders, CompletableFuture::join)),

	OUTAGE_WITH_REBALANCE(Repeats.NEVER,
			(run, orders) -> run.amidOutage(orders, (traffic) -> run.platform.visitGroups())),

	OUTAGE_WITH_GRACEFUL_STOP(Repeats.NEVER, (run, orders) -> run.amidOutage(orders, (traffic) -> {
		run.application.stop();
		run.application.start();
	})),

	REJECTED_SENDS(Repeats.ALLOWED, (run, orders) -> {
		run.rejectForwardsOf(orders);
		run.platform.rejectForwards(false);
	}),

	REBALANCE_WHILE_SENDS_ARE_REJECTED(Repeats.ALLOWED, (run, orders) -> {
		run.rejectForwardsOf(orders);
		run.platform.visitGroups();
		run.platform.rejectForwards(false);
	}),

	KILL(Repeats.ALLOWED, (run, orders) -> run.amidTraffic(orders, Condition.BUSY, (traffic) -> {
		run.application.kill();
		run.application.start();
	})),

	KILL_WHILE_SENDS_ARE_REJECTED(Repeats.ALLOWED, (run, orders) -> {
		run.rejectForwardsOf(orders);
		run.application.kill();
		run.application.start();
		run.platform.rejectForwards(false);
	}),

	KILL_WITH_MANY_BLOCKED_KEYS(Repeats.ALLOWED, (run, orders) -> {
		run.blockKeysOf(orders);
		run.application.kill();
		run.application.start();
	}),

	TRANSLATED_OFFSET(Repeats.ALLOWED, (run, orders) -> {
		// The offset moves back over these orders, and so over none of an earlier fault
		run.flow(orders / 4);
		run.rejectForwardsOf(orders - orders / 4);
		run.awaitSilence();
		run.platform.translateOffset();
		run.platform.rejectForwards(false);
	}),

	COMPACTION(Repeats.NEVER, (run, orders) -> {
		// Kafka never compacts a partition's newest segment
		run.broker.configure(run.orders.topic(), "segment.ms", "500");
		run.removeWhileStopped(orders, run.platform::compact).assertSupersededOrdersAreReported(run);
	}),

	RETENTION(Repeats.NEVER,
			(run, orders) -> run.removeWhileStopped(orders, run.platform::expire).assertLossIsReported(run)),

	DELETED_RECORDS(Repeats.NEVER,
			(run, orders) -> run.removeWhileStopped(orders, run.platform::deleteHalfOfTheLag)
				.assertLossIsReported(run)),

	FROZEN_INSTANCE(Repeats.ALLOWED, (run, orders) -> run.amidTraffic(orders, Condition.BUSY, (traffic) -> {
		run.application.freeze();
		run.standby.start();
		run.platform.awaitMembers(run.standby);
		traffic.join();
		run.platform.awaitDrained();
		// It wakes in the middle of records that the other has finished
		run.thaw();
		run.platform.awaitMembers(run.application, run.standby);
		run.standby.stop();
	})),

	BLACK_HOLE(Repeats.ALLOWED, (run, orders) -> run.amidTraffic(orders, Condition.BUSY, (traffic) -> {
		run.broker.blackHole(true);
		run.platform.awaitMembers();
		run.broker.blackHole(false);
	})),

	COORDINATOR_RESTART(Repeats.ALLOWED, (run, orders) -> restartLeader(run, "__consumer_offsets", orders)),

	TRANSACTION_COORDINATOR_RESTART(Repeats.ALLOWED,
			(run, orders) -> restartLeader(run, "__transaction_state", orders)),

	REFUSED_OUTPUTS(Repeats.ALLOWED, (run, orders) -> run.amidTraffic(orders, Condition.MISDATING, (traffic) -> {
		traffic.join();
		run.platform.awaitDrained();
	})),

	LOST_ANSWERS(Repeats.ALLOWED, (run, orders) -> {
		run.loseAnswer(orders / 2, LostAnswer.AFTER_THE_COMMIT);
		run.loseAnswer(orders - orders / 2, LostAnswer.BEFORE_THE_COMMIT);
	}),

	LEADER_LOSS(Repeats.ALLOWED, (run, orders) -> run.amidTraffic(orders, Condition.BUSY, (traffic) -> {
		int node = run.platform.leader(run.orders.dlq());
		run.broker.stop(node);
		run.patiently().until(() -> run.platform.leader(run.orders.dlq()) != node);
		run.broker.start(node);
	})),

	RECREATED_DLQ(Repeats.ALLOWED, (run, orders) -> recreate(run, run.orders.dlq(), orders)),

	RECREATED_RETRY_TOPIC(Repeats.ALLOWED, (run, orders) -> {
		// The first new topic stays shorter than the consumers' old positions. The second
		// is longer at once, so that no broker tells them that those are out of range.
		recreate(run, run.orders.retryTopics().get(0), orders / 8);
		recreate(run, run.orders.retryTopics().get(0), orders - orders / 8);
	});

	final Repeats repeats;

	final Script script;

	Fault(Repeats repeats, Script script) {
		this.repeats = repeats;
		this.script = script;
	}

	boolean concerns(Mode.Promise promise) {
		return switch (this) {
			case KILL_WITH_MANY_BLOCKED_KEYS, COMPACTION -> promise.keepsOrder();
			case TRANSLATED_OFFSET -> !promise.isExactlyOnce();
			case TRANSACTION_COORDINATOR_RESTART, REFUSED_OUTPUTS, LOST_ANSWERS -> promise.isExactlyOnce();
			default -> true;
		};
	}

	private static void restartLeader(FaultRun run, String topic, int orders) throws Exception {
		run.amidTraffic(orders, Condition.BUSY, (traffic) -> {
			int node = run.platform.leader(topic);
			run.broker.stop(node);
			run.broker.start(node);
		});
	}

	private static void recreate(FaultRun run, String topic, int orders) {
		run.platform.deleteErrorTopic(topic);
		run.produce(orders).join();
		run.platform.createErrorTopic(topic);
	}

	/** Whether finished work may run again. */
	enum Repeats {

		NEVER, ALLOWED

	}

	interface Script {

		/** Produces exactly that many orders, and leaves nothing broken. */
		void play(FaultRun run, int orders) throws Exception;

	}

}
