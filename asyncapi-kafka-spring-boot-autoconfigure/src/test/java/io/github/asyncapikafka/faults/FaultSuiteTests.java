package io.github.asyncapikafka.faults;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

import io.github.asyncapikafka.testing.TestBroker;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Every produced record is handled or in the DLQ with its bytes intact, whatever fails.
 * The system properties {@code faults.records}, {@code faults.count} and
 * {@code faults.seed} make the run longer or different.
 */
class FaultSuiteTests {

	private static final long SEED = Long.getLong("faults.seed", 1);

	private static TestBroker broker;

	@BeforeAll
	static void startBrokers() {
		broker = TestBroker.builder()
			.brokers(3)
			.property("min.insync.replicas", "2")
			// A stopped broker hands nothing over, as in a crash
			.property("controlled.shutdown.enable", "false")
			.property("broker.session.timeout.ms", "3000")
			.start();
	}

	@AfterAll
	static void stopBrokers() {
		broker.close();
	}

	@Test
	void nothingIsLostOrChanged() throws Exception {
		int records = Integer.getInteger("faults.records", 9000);
		List<FaultRun.Fault> faults = schedule(Integer.getInteger("faults.count", FaultRun.Fault.values().length));
		int share = records / (faults.size() + 1);
		try (FaultRun run = new FaultRun(broker, orders())) {
			run.flow(records - share * faults.size());
			for (FaultRun.Fault fault : faults) {
				System.out.println(LocalTime.now() + " " + fault);
				run.suffer(fault, share);
			}
			Audit audit = run.audit();
			String report = "Seed " + SEED + ", " + faults.size() + " faults: " + audit + System.lineSeparator();
			Files.writeString(Path.of("target", "faults", "report.txt"), report);
			audit.assertPassed();
			assertThat(audit.produced()).isEqualTo(records);
			assertThat(audit.deadLettered()).isEqualTo(count(records, Orders.Fate.ALWAYS_FAILS, (number) -> true));
		}
	}

	@Test
	void auditFailsWhenTheForwarderIsBroken() throws Exception {
		try (FaultRun run = new FaultRun(broker, orders(), "--sabotage")) {
			run.flow(500);
			Audit audit = run.audit();
			int dropped = count(500, Orders.Fate.FAILS_ONCE, (number) -> number % 10 == 0);
			int flipped = count(500, Orders.Fate.ALWAYS_FAILS, (number) -> number % 10 == 1);
			assertThat(audit.changed()).isPositive().isGreaterThanOrEqualTo(flipped);
			assertThat(audit.lost()).isGreaterThan(flipped).isEqualTo(dropped + flipped);
			assertThat(audit.duplicates()).isPositive();
			assertThatThrownBy(audit::assertPassed).hasMessageContaining("lost records");
		}
	}

	/** Every fault once before any comes again, in the seed's order. */
	private static List<FaultRun.Fault> schedule(int count) {
		Random random = new Random(SEED);
		List<FaultRun.Fault> faults = new ArrayList<>();
		while (faults.size() < count) {
			List<FaultRun.Fault> round = Arrays.asList(FaultRun.Fault.values());
			Collections.shuffle(round, random);
			faults.addAll(round);
		}
		return faults.subList(0, count);
	}

	private static Orders orders() {
		return new Orders(SEED, TestBroker.uniqueName("faults") + ".orders");
	}

	private static int count(int records, Orders.Fate orWorse, IntPredicate filter) {
		Orders orders = orders();
		return (int) IntStream.range(0, records)
			.filter(filter)
			.filter((number) -> Orders.fate(orders.get(number).value()).compareTo(orWorse) >= 0)
			.count();
	}

}
