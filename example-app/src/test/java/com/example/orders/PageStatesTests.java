package com.example.orders;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import io.github.asyncapikafka.testing.NeedsBroker;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What the page says when an operation, a topic or the page's own connection is in
 * trouble.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@NeedsBroker
class PageStatesTests extends PageFixture {

	private ConfigurableApplicationContext application;

	@BeforeAll
	void startService() {
		this.application = start(List.of(HangingCard.class),
				"spring.kafka.consumer.properties.max.poll.interval.ms=3000");
	}

	@AfterAll
	void stopService() {
		if (this.application != null) {
			this.application.close();
		}
	}

	@Test
	void pausedOperationShowsWhatWaitsInItsMainTopic() {
		MessageListenerContainer billing = this.application.getBean(KafkaListenerEndpointRegistry.class)
			.getListenerContainers()
			.stream()
			.filter((container) -> "billing".equals(container.getGroupId()))
			.findFirst()
			.orElseThrow();
		billing.pause();
		try {
			Browser.eventually().until(billing::isContainerPaused);
			orders("EUR", 7);
			this.browser.open(page(this.application));
			this.browser.awaitIn(BILLING, "Paused", "7 behind");
			assertThat(gauge("listener.paused?tag=operation:billOrder")).isOne();
			this.browser.awaitIn(STOCK, "Flowing");
		}
		finally {
			billing.resume();
		}
		this.browser.awaitIn(BILLING, "Flowing");
	}

	@Test
	void outageIsShownWithItsCauseAndWhatWaitsForIt() {
		Payments payments = this.application.getBean(Payments.class);
		payments.put(true);
		try {
			orders("EUR", 5);
			this.browser.open(page(this.application));
			this.browser.awaitIn(BILLING, "In an outage", "ConnectException Connection refused", "spend no attempt");
			assertThat(gauge("outage?tag=operation:billOrder")).isOne();
			this.browser.look("outage", BILLING + " .note");
			this.browser.awaitIn(BILLING + " .chain", "for a dependency");
			this.browser.click(BILLING + " .chain a");
			this.browser.awaitIn(".waiting", "A dependency, for attempt 1", "EUR-");
		}
		finally {
			payments.put(false);
		}
		this.browser.awaitIn(BILLING, "Flowing");
	}

	@Test
	void hungRetryIsShownAsAStallAndAsOverdue() {
		this.shop.order("hangs", "lamp", "EUR", "slow");
		try {
			this.browser.open(page(this.application));
			this.browser.awaitIn(BILLING, "Stalled", "has not returned", "1 waiting", "overdue");
			this.browser.look("stalled", BILLING + " .note");
		}
		finally {
			this.application.getBean(HangingCard.class).answer();
		}
		this.browser.awaitIn(BILLING, "Flowing");
	}

	@Test
	// The others expect that no letter was ever lost
	@Order(Integer.MAX_VALUE - 3)
	void missingTopicAndDriftComeWithTheirCommandsAndLostLettersAreTold() throws Exception {
		this.shop.order("organ", "organ", "EUR", "visa");
		this.browser.open(page(this.application));
		this.browser.awaitIn(STOCK, "1 pending");
		this.broker.deleteTopic("billing.invoices");
		this.broker.createTopic("billing.invoices", 2);
		this.broker.deleteTopic("platform.dead-letters");
		try {
			this.shop.order("piano", "piano", "EUR", "visa");
			this.browser.open(page(this.application));
			this.browser.awaitIn(STOCK, "Failing to forward", "Missing", "The DLQ cannot be counted");
			this.browser.awaitIn(".findings", "has partitions=2, but should have 3");
			this.browser.awaitIn(".command", "--create", "platform.dead-letters", "--alter", "--partitions 3");
			assertThat(this.browser.texts("main p")).noneMatch((text) -> text.matches("(?s).*(\\.sh |\\dT\\d).*"));
			this.browser.look("missing", ".findings p", ".command");
			assertThat(List.of(gauge("forward.failing"), gauge("drift"))).containsOnly(1.0);
			assertThat(gauge("health.problems")).isPositive();
			assertThat(Stream.of("", "/liveness", "/readiness")
				.map((group) -> Http.to(this.application).get("/actuator/health" + group).status()))
				.containsExactly(503, 200, 200);
			this.browser.click(STOCK + " h2 a");
			this.browser.awaitIn("#causes", "must be provisioned", "Try again");
		}
		finally {
			this.broker.createTopic("platform.dead-letters", 1, Map.of("max.message.bytes", "2000000"));
			this.broker.admin().createPartitions(Map.of("billing.invoices", NewPartitions.increaseTo(3))).all().get();
		}
		this.browser.awaitText("The warehouse does not carry piano");
		this.browser.click("#trail a");
		this.browser.awaitIn(STOCK, "Letters lost", "1 pending");
		this.browser.look("lost");
	}

	@Test
	// The others expect an empty history
	@Order(Integer.MAX_VALUE - 2)
	void deletedJournalIsAFindingUntilItsLettersAreDecided() {
		orders("XXX", 2);
		awaitPending(this.application, 2);
		this.browser.open(page(this.application) + "?operation=billOrder");
		act("Discard all pending", "Test orders");
		awaitPending(this.application, 0);
		this.broker.deleteTopic("billing.__.shop.orders.journal");
		this.browser.open(page(this.application));
		this.browser.awaitIn(BILLING, "2 uncertain letters may have been replayed or discarded already");
		this.browser.click(BILLING + " .note a");
		this.browser.awaitIn(".tabs [aria-current]", "Uncertain");
		this.browser.awaitIn("#causes", "2 uncertain letters");
		this.browser.look("uncertain");
		act("Discard all uncertain", "Test orders");
		this.browser.awaitIn("#causes", "There are no uncertain letters.");
		this.browser.awaitCount(BILLING + " .note", 0);
	}

	@Test
	// The others expect that billOrder has lost no letter
	@Order(Integer.MAX_VALUE)
	void lettersThatRetentionDeletesAreToldAndARefusalHasItsCommand() throws Exception {
		orders("XTS", 2);
		awaitPending(this.application, 2);
		this.broker.admin()
			.deleteRecords(
					Map.of(new TopicPartition("billing.__.shop.orders.dlq", 0), RecordsToDelete.beforeOffset(-1)))
			.all()
			.get();
		this.browser.open(page(this.application));
		this.browser.awaitIn(BILLING, "Letters lost", "has deleted 2 pending dead letters", "0 pending");
		this.browser.look("expired", ".operation .note");

		this.broker.configure("billing.__.shop.orders.journal", "cleanup.policy", "delete");
		this.browser.click(labelled("Pause billOrder"));
		this.browser.type("dialog [name=reason]", "To find out why");
		this.browser.click(CONFIRM);
		this.browser.awaitIn(":is(dialog, #dock) .command pre", "kafka-configs.sh", "cleanup.policy=compact");
		assertThat(this.browser.texts("p")).noneMatch((text) -> text.contains(".sh "));
		this.browser.look("command");
	}

	@Test
	void pageSaysThatItIsLoadingOrCutOffAndRecovers() throws IOException {
		try (Site proxy = new Site(Http.to(this.application).base())) {
			String page = proxy.address() + Site.PREFIX + PAGE;
			proxy.hold(PAGE);
			this.browser.open(page + "?operation=billOrder&state=replayed");
			this.browser.awaitIn(BILLING, "Flowing", "Counting…");
			proxy.release();
			this.browser.awaitIn(BILLING, " pending");

			proxy.hold("/history?limit=50");
			this.browser.click(".tabs a:last-child");
			this.browser.awaitIn("#list", "Loading…");
			proxy.broken(true);
			proxy.release();
			this.browser.awaitIn("#list", "status 502", "Try again");
			this.browser.awaitIn("#connection", "What you see may be out of date.");
			this.browser.screenshot("error");
			proxy.broken(false);
			this.browser.awaitText("Nobody has acted on this operation yet.");
			this.browser.awaitCount(".problem", 0);
		}
	}

	@Test
	// The others would wait for the clients to connect again
	@Order(Integer.MAX_VALUE - 1)
	void operationIsNotCalledFlowingWhileKafkaIsAway() {
		this.browser.open(page(this.application));
		this.broker.stop(0);
		try {
			this.browser.awaitIn(BILLING, "Cut off", "is unreachable", "DLQ unknown");
			assertThat(this.browser.texts("main p")).noneMatch((text) -> text.contains("Exception"));
			this.browser.look("away", ".findings p");
		}
		finally {
			this.broker.start(0);
		}
		this.browser.awaitIn(BILLING, "Flowing", "0 pending");
	}

	@Test
	void wrongAddressIsExplained() {
		Map.of("nothing", "No operation named nothing has a DLQ.", "billOrder&letter=first", "is like 0:17",
				"billOrder&letter=0:9999", "no dead letter at 0:9999", "billOrder&from=noon", "must be an instant",
				"billOrder&state=new", "pending, replayed or discarded", "billOrder&kye=order-1", "unknown field “kye”",
				"billOrder&view=histroy", "must be waiting or history", "billOrder&key=a&key=b", "“key” twice")
			.forEach((query, explanation) -> {
				this.browser.open(page(this.application) + "?operation=" + query);
				this.browser.awaitIn(".problem", explanation);
				assertThat(this.browser.texts("#connection .problem, .actions:not(.steering), td")).isEmpty();
			});
		this.browser.look("address", ".problem");
	}

	private double gauge(String name) {
		return Double.parseDouble(
				Http.to(this.application).get("/actuator/metrics/asyncapi.kafka." + name).at("/measurements/0/value"));
	}

}
