package io.github.asyncapikafka.faults;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import org.springframework.util.StringUtils;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Every produced record is handled or in the DLQ with its bytes intact, whatever fails.
 * docs/fault-suite.md has the system properties that make the run longer or different.
 */
@NeedsBroker
class FaultSuiteTests {

	private static final long SEED = Long.getLong("faults.seed", 1);

	private static TestBroker broker;

	@BeforeAll
	static void startBrokers() {
		broker = TestBroker.builder()
			.brokers(3)
			.proxied()
			.property("min.insync.replicas", "2")
			// A stopped broker hands nothing over, as in a crash
			.property("controlled.shutdown.enable", "false")
			.property("broker.session.timeout.ms", "3000")
			.property("transaction.abort.timed.out.transaction.cleanup.interval.ms", "500")
			.property("log.cleaner.backoff.ms", "200")
			.property("log.initial.task.delay.ms", "0")
			.property("log.retention.check.interval.ms", "200")
			// Each transaction waits this long if the one before is still being completed
			.property("add.partitions.to.txn.retry.backoff.ms", "2")
			.start();
	}

	@AfterAll
	static void stopBrokers() {
		broker.close();
	}

	@ParameterizedTest
	@MethodSource("modes")
	void nothingIsLostOrChanged(Mode mode) throws Exception {
		List<Fault> faults = schedule(mode);
		int records = Integer.getInteger("faults.records", mode.share * (faults.size() + 1));
		int share = records / (faults.size() + 1);
		try (FaultRun run = new FaultRun(broker, orders(mode), mode,
				listed("faults.settings").toArray(String[]::new))) {
			run.flow(records - share * faults.size());
			for (Fault fault : faults) {
				System.out.println(LocalTime.now() + " " + mode + " " + fault);
				fault.script.play(run, share);
				run.recover();
			}
			assertThat(run.produced()).isEqualTo(records);
			Evidence evidence = run.evidence();
			Report report = Report.of(evidence, records, faults, share);
			String text = "Seed %d, %s, %d faults\n\n%s".formatted(SEED, mode, faults.size(), report.table());
			System.out.println(text);
			Files.writeString(Path.of("target", "faults", "report-" + mode.name().toLowerCase(Locale.ROOT) + ".md"),
					text);
			report.assertPassed();
			assertThat(evidence.auditKept(records).deadLettered()).isEqualTo(count(run.orders, records,
					Orders.Fate.ALWAYS_FAILS, (number) -> !evidence.removed().contains(number)));
		}
	}

	@Test
	void auditFailsWhenTheForwarderIsBroken() throws Exception {
		try (FaultRun run = new FaultRun(broker, orders(Mode.RECORD), Mode.RECORD, "sabotage")) {
			run.flow(500);
			Audit audit = run.evidence().audit(500);
			int dropped = count(run.orders, 500, Orders.Fate.FAILS_ONCE, (number) -> number % 10 == 0);
			int flipped = count(run.orders, 500, Orders.Fate.ALWAYS_FAILS, (number) -> number % 10 == 1);
			assertThat(audit.changed()).isPositive().isGreaterThanOrEqualTo(flipped);
			assertThat(audit.lost()).isGreaterThan(flipped).isEqualTo(dropped + flipped);
			assertThat(audit.repeatedOutcomes()).isPositive();
			assertThatThrownBy(audit::assertPassed).hasMessageContaining("lost records");
		}
	}

	static Stream<Mode> modes() {
		List<String> only = listed("faults.modes");
		return only.isEmpty() ? Mode.OF_SHORT_RUN.stream() : only.stream().map(Mode::valueOf);
	}

	private static List<String> listed(String property) {
		return List.of(StringUtils.commaDelimitedListToStringArray(System.getProperty(property)));
	}

	/** Every fault once before any comes again, in the seed's order. */
	private static List<Fault> schedule(Mode mode) {
		List<Fault> kinds = listed("faults.only").stream().map(Fault::valueOf).toList();
		if (kinds.isEmpty()) {
			kinds = (Integer.getInteger("faults.count") != null) ? mode.faults() : mode.faultsOfShortRun();
		}
		int count = Integer.getInteger("faults.count", kinds.size());
		Random random = new Random(SEED);
		List<Fault> faults = new ArrayList<>();
		while (faults.size() < count) {
			List<Fault> round = new ArrayList<>(kinds);
			Collections.shuffle(round, random);
			faults.addAll(round);
		}
		return faults.subList(0, count);
	}

	private static Orders orders(Mode mode) {
		return new Orders(SEED, TestBroker.uniqueName("faults") + ".orders", mode.promise);
	}

	private static int count(Orders orders, int records, Orders.Fate orWorse, IntPredicate filter) {
		return (int) IntStream.range(0, records)
			.filter(filter)
			.filter((number) -> Orders.fate(orders.get(number).value()).compareTo(orWorse) >= 0)
			.count();
	}

}
