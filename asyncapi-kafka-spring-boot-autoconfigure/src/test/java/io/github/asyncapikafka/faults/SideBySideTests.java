package io.github.asyncapikafka.faults;

import java.io.IOException;

import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * An instance of version 0.2.0 and one of this version hand partitions to and fro, and
 * lose nothing. {@code scripts/check-upgrade} builds that version, and runs these tests.
 */
@NeedsBroker
@EnabledIfSystemProperty(named = "earlier-version", matches = ".+")
class SideBySideTests {

	private static final int SHARE = 2000;

	@AutoClose
	private static final TestBroker broker = TestBroker.builder().proxied().start();

	@ParameterizedTest
	@EnumSource(names = { "RECORD", "KEY_ORDER" })
	void nothingIsLostOrOvertaken(Mode mode) throws Exception {
		boolean ordered = mode == Mode.KEY_ORDER;
		Orders orders = new Orders(1, TestBroker.uniqueName("upgrade") + ".orders", mode.promise);
		try (FaultRun run = new FaultRun(broker, orders, mode)) {
			ApplicationProcess current = run.application;
			ApplicationProcess earlier = run.standby;
			earlier.replaceStarter(System.getProperty("earlier-version"));

			if (ordered) {
				run.blockKeysOf(SHARE);
			}
			else {
				// The orders after one that cannot be forwarded are finished ranges
				run.rejectForwardsOf(SHARE);
				run.platform.awaitMetadata("v2 done=.+ v3=.+");
			}
			handOver(run, current, earlier, FaultRun.LONG_DELAYS);
			run.produce(SHARE / 10).join();
			run.platform.awaitMetadata(ordered ? "v2 keys=\\S+" : "v2 done=\\S+");
			handOver(run, earlier, current);
			run.platform.rejectForwards(false);
			run.platform.awaitDrained();

			// Now the handovers find calls under way, and retries that wait
			run.amidTraffic(SHARE / 2, Condition.SLOW, (traffic) -> handOver(run, current, earlier));
			if (ordered) {
				assertJournalIsReadInSilence(run, earlier);
			}
			run.amidTraffic(SHARE / 2, Condition.SLOW, (traffic) -> handOver(run, earlier, current));
			run.platform.awaitDrained();

			Evidence evidence = run.evidence();
			Audit audit = evidence.audit(run.produced());
			System.out.println(mode + ": " + audit);
			audit.assertPassed();
			if (ordered) {
				Ordering ordering = evidence.ordering(run.produced());
				assertThat(Ordering.Finding.values())
					.allSatisfy((finding) -> assertThat(ordering.orders(finding)).as(finding.title).isEmpty());
			}
		}
	}

	private static void handOver(FaultRun run, ApplicationProcess from, ApplicationProcess to, String... arguments)
			throws IOException {
		to.start(arguments);
		run.platform.awaitMembers(from, to);
		from.stop();
		run.platform.awaitMembers(to);
	}

	/**
	 * Chunks and their tombstones draw no warning. That about a foreign record shows that
	 * the instance has read up to it.
	 */
	private static void assertJournalIsReadInSilence(FaultRun run, ApplicationProcess instance) throws IOException {
		// Whether a series has been deleted by now depends on when the handovers came
		byte[] firstChunk = broker.records(run.orders.journal()).get(0).key();
		assertThat(firstChunk).asString().startsWith("2/progress/position/");
		broker.send(run.orders.journal(), firstChunk, null);
		long foreign = broker.send(run.orders.journal(), new byte[1], new byte[1]).offset();
		run.patiently().until(() -> instance.log().contains("Skipping offset " + foreign + " "));
		assertThat(instance.log()).containsOnlyOnce("Skipping offset");
	}

}
