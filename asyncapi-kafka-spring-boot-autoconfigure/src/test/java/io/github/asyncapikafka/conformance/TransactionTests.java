package io.github.asyncapikafka.conformance;

import java.util.List;

import org.junit.jupiter.api.Test;

import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ContainerProperties.EOSMode;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

import static io.github.asyncapikafka.support.Scenario.text;

/**
 * Containers that run their calls in transactions.
 */
@Conformance
class TransactionTests {

	private static final String PREFIX = "spring.kafka.producer.transaction-id-prefix=${side}.tx-";

	@Test
	@Covers({ "kafkaAwareTransactionManager", "eosMode" })
	void outputIsCommittedWithTheOffsetsOfItsCall() {
		sending().properties((side, properties) -> properties.setEosMode(EOSMode.V2)).script((side) -> {
			side.awaitCommitted(3);
			noteOutput(side, "c");
		})
			.records(
					"call a; commit 1 in a transaction; call b; commit 2 in a transaction; call c; commit 3 in a transaction; output [a, b, c]")
			.batches("call a b; commit 2 in a transaction; call c; commit 3 in a transaction; output [a b, c]");
	}

	@Test
	@Covers("kafkaAwareTransactionManager")
	void outputOfAFailedCallIsAborted() {
		sending().input("a").onCall((side, call) -> {
			side.template().send(side.name("output"), "attempt " + side.lines("call").size()).join();
			if (side.isFirst("a")) {
				throw new IllegalStateException("Declined");
			}
		})
			.script((side) -> noteOutput(side, "attempt 2"))
			.ignoring("commit")
			.records("call a; call a; output [attempt 2]")
			.batches("call a; call a; output [attempt 2]");
	}

	@Test
	@Covers({ "transactionDefinition", "interceptBeforeTx" })
	void interceptorRunsBeforeATransactionOfTheGivenDefinition() {
		intercepted().properties((side, properties) -> {
			DefaultTransactionDefinition definition = new DefaultTransactionDefinition();
			definition.setName("billing");
			properties.setTransactionDefinition(definition);
		})
			.onCall((side, call) -> side.note("named " + TransactionSynchronizationManager.getCurrentTransactionName()))
			.properties(TransactionTests::useDatabase)
			.records("intercepted in a transaction false; call a; named billing; commit 1")
			.batches("intercepted in a transaction false; call a; named billing; commit 1");
	}

	@Test
	@Covers("interceptBeforeTx")
	void interceptorMayRunInTheTransaction() {
		String story = "intercepted in a transaction true; call a; commit 1 in a transaction";
		intercepted().with(PREFIX)
			.container((side, container) -> container.setInterceptBeforeTx(false))
			.records(story)
			.batches(story);
	}

	@Test
	@Covers("transactionManager")
	void eachCallRunsInATransactionOfAnotherManager() {
		new Twins().properties(TransactionTests::useDatabase)
			.input("a", "b")
			.onCall((side, call) -> TransactionSynchronizationManager
				.registerSynchronization(new TransactionSynchronization() {

					@Override
					public void afterCommit() {
						side.note("saved " + call.values());
					}

				}))
			.records("call a; saved a; call b; saved b; commit 2")
			// Spring Kafka commits a batch's offsets before the database, and the starter
			// after it
			.ignoring("commit")
			.batches("call a b; saved a b");
	}

	@Test
	@Covers("stopContainerWhenFenced")
	void fencedContainerStopsIfAskedTo() {
		String story = "call a; stopped for FENCED; committed 0";
		fencedOnce().properties((side, properties) -> properties.setStopContainerWhenFenced(true))
			.onEvent((side, event) -> {
				if (event instanceof ConsumerStoppedEvent stopped) {
					side.note("stopped for " + stopped.getReason());
				}
			})
			.script((side) -> side.await("stopped for"))
			.showing("committed")
			// Spring Kafka stops the one consumer, and the starter its whole listener
			.ignoring("commit", "event ContainerStopped")
			.records(story)
			// Spring Kafka counts a batch as a success before its transaction is refused
			.ignoring("meter spring.kafka.listener")
			.batches(story);
	}

	private static Twins fencedOnce() {
		return new Twins().with(PREFIX).input("a").onCall((side, call) -> {
			if (side.isFirst("a")) {
				String id = side.name("tx-0");
				side.broker.admin().fenceProducers(List.of(id)).all().toCompletionStage().toCompletableFuture().join();
			}
		});
	}

	private static Twins sending() {
		return new Twins().with(PREFIX)
			.before((side) -> side.broker.createTopics(side.name("output")))
			.onCall((side, call) -> side.template().send(side.name("output"), call.values()));
	}

	/** Wait for the last call's output, and note all that is committed. */
	private static void noteOutput(Side side, String last) {
		side.await("the last output", () -> output(side).contains(last));
		side.note("output " + output(side));
	}

	private static List<String> output(Side side) {
		return side.broker.records(side.name("output")).stream().map((record) -> text(record.value())).toList();
	}

	private static Twins intercepted() {
		return new Twins().input("a").factory((side, factory) -> {
			factory.setRecordInterceptor((record, consumer) -> noteTransaction(side, record));
			factory.setBatchInterceptor((records, consumer) -> noteTransaction(side, records));
		});
	}

	private static <T> T noteTransaction(Side side, T intercepted) {
		side.note("intercepted in a transaction " + !TransactionSynchronizationManager.getResourceMap().isEmpty());
		return intercepted;
	}

	@SuppressWarnings("removal")
	private static void useDatabase(Side side, ContainerProperties properties) {
		JdbcTransactionManager manager = new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
		// The first transaction loads the database, which would make a slow poll of it
		manager.commit(manager.getTransaction(null));
		properties.setTransactionManager(manager);
	}

}
