package com.example.orders;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import io.github.asyncapikafka.cluster.ExternalTopicProvisioner;
import io.github.asyncapikafka.retry.FailureHeaders;
import io.github.asyncapikafka.testing.TestBroker;
import io.github.asyncapikafka.topology.Topology;
import org.apache.kafka.clients.consumer.ConsumerRecord;

import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.context.ApplicationContext;

import static org.awaitility.Awaitility.await;

/**
 * What {@code mvn -Pdemo} runs: the service on a broker of its own, three orders, an
 * outage and throttling. With {@code -Ddemo.stay} it keeps running afterwards.
 */
final class Demo {

	private static final String DEAD_LETTERS = "/actuator/deadletters/billOrder";

	private final Shop shop;

	private final Http http;

	private Demo(Shop shop, Http http) {
		this.shop = shop;
		this.http = http;
	}

	public static void main(String[] args) throws InterruptedException {
		boolean stay = Boolean.getBoolean("demo.stay");
		say("%nStarting a Kafka broker on 127.0.0.1, the platform's topics and the order service");
		TestBroker broker = TestBroker.builder().start();
		// Boot runs this once the application has stopped
		SpringApplication.getShutdownHandlers().add(broker::close);
		try {
			ApplicationContext application = new SpringApplicationBuilder(OrdersApplication.class,
					ExternalTopicProvisioner.class)
				.bannerMode(Banner.Mode.OFF)
				.logStartupInfo(false)
				.run("--spring.kafka.bootstrap-servers=" + broker.bootstrapServers(),
						"--server.port=" + (stay ? Integer.getInteger("demo.port") : 0),
						"--management.endpoint.deadletters.access=unrestricted",
						"--asyncapi.kafka.dead-letters.editing=true", "--logging.config=classpath:logback-demo.xml");
			Demo demo = new Demo(new Shop(broker), Http.to(application));
			demo.showTopics(application.getBean(Topology.class));
			demo.run();
			demo.showThrottling();
			if (stay) {
				demo.stay();
			}
		}
		catch (RuntimeException ex) {
			ex.printStackTrace();
			System.exit(1);
		}
		System.exit(0);
	}

	private void showTopics(Topology topology) {
		// A journal is created at the first action
		Set<String> existing = this.shop.broker().topics();
		topology.topics()
			.stream()
			.filter((topic) -> existing.contains(topic.name()))
			.forEach((topic) -> say("  %-8s %s", topic.isOwned() ? "created" : "verified", topic.name()));
	}

	private void run() {
		say("%n1. An order succeeds");
		this.shop.order("order-1", "kettle", "EUR", "visa");
		this.shop.awaitInvoice("order-1");

		say("%n2. A payment times out, and recovers on a retry");
		this.shop.order("order-2", "lamp", "EUR", "slow");
		showHop("order-2", "retry-1s");
		this.shop.awaitInvoice("order-2");

		say("%n3. An order in francs fails every retry, and reaches the DLQ");
		this.shop.order("order-3", "teapot", "CHF", "visa");
		List.of("retry-1s", "retry-3s", "dlq").forEach((suffix) -> showHop("order-3", suffix));

		say("%n4. On call lists the dead letter, adds the exchange rate and replays it");
		Http.Answer list = this.http.get(DEAD_LETTERS);
		say("  %-8s %s: %s pending, %s after %s attempts", "GET", DEAD_LETTERS, list.at("/pending"),
				list.at("/records/0/key"), list.at("/records/0/failure/attempts"));
		say("  %-8s /rates/CHF?euros=1.05: %d", "PUT", this.http.call("PUT", "/rates/CHF?euros=1.05", "").status());
		Http.Answer replay = this.http.post(DEAD_LETTERS, "{\"action\":\"replay\"}");
		this.shop.awaitInvoice("order-3");
		say("  %-8s %s: %s replayed, %s pending%n", "POST", DEAD_LETTERS, replay.at("/records"),
				this.http.get(DEAD_LETTERS).at("/pending"));

		say("5. The payment provider goes down, and its orders wait");
		this.http.call("PUT", "/payments?down=true", "");
		List<String> waiting = List.of("order-4", "order-5", "order-6");
		waiting.forEach((id) -> this.shop.order(id, "kettle", "EUR", "visa"));
		// For longer than the whole chain
		await().during(Duration.ofSeconds(5)).atMost(Duration.ofSeconds(60)).until(() -> !outage("cause").isEmpty());
		say("  %-8s %s orders wait (%s)", "Outage", outage("waiting"), outage("cause"));
		this.http.call("PUT", "/payments?down=false", "");
		waiting.forEach(this.shop::awaitInvoice);
		say("  %-8s %s: %s pending%n", "GET", DEAD_LETTERS, this.http.get(DEAD_LETTERS).at("/pending"));
	}

	private void showThrottling() {
		say("6. The provider allows two calls a second, and answers the rest with 429 and Retry-After");
		this.http.call("PUT", "/payments/limit?callsPerSecond=2", "");
		List<String> orders = IntStream.rangeClosed(7, 14).mapToObj((number) -> "order-" + number).toList();
		orders.forEach((id) -> this.shop.order(id, "lamp", "EUR", "visa"));
		orders.forEach(this.shop::awaitInvoice);
		say("  %-8s %s calls, and all %d orders are billed", "Refused",
				this.http.call("PUT", "/payments/limit?callsPerSecond=0", "").at("/refusals"), orders.size());
		say("  %-8s %s: %s pending%n", "GET", DEAD_LETTERS, this.http.get(DEAD_LETTERS).at("/pending"));
	}

	private String outage(String field) {
		return this.http.get("/actuator/health/asyncapi").at("/details/outages/billOrder/" + field);
	}

	private void stay() throws InterruptedException {
		say("7. Here is an incident for you: kronor, expired cards, sold-out vases and old tills");
		// A line for each order would push the page's address off the screen
		LoggingSystem.get(getClass().getClassLoader()).setLogLevel("com.example.orders", LogLevel.WARN);
		this.http.call("PUT", "/stock/vase?soldOut=true", "");
		Incident incident = new Incident(this.shop, 15);
		Executors.newSingleThreadScheduledExecutor().scheduleAtFixedRate(incident::nextSecond, 0, 1, TimeUnit.SECONDS);
		await().atMost(Duration.ofSeconds(60))
			.until(() -> this.http.get(DEAD_LETTERS + "/causes").body().path("causes").size() >= 3);
		say("""

				Open %2$s/actuator/deadletters in a browser. Bad orders keep coming for a minute.
				The broker is at %1$s. Ctrl-C ends the demo. On the page, try to:
				  Pause or throttle billOrder, watch its main topic fall behind, and resume it
				  Replay the orders in kronor, after curl -X PUT '%2$s/rates/SEK?euros=0.09'
				    Give that replay a rate of 5 a second, and stop it
				  Find the key till-1, and edit its amount from "12,50" to 12.50
				  Find the key till-4, whose UTF-16 is shown decoded
				  Discard the expired cards, and undo that in the history
				  Open the retry box of reserveStock, and give a vase up, which frees the change behind it
				  Retry the other vases now, after curl -X PUT '%2$s/stock/vase?soldOut=false'
				  See orders wait for a dependency, after curl -X PUT '%2$s/payments?down=true'
				The same is there for curl:
				  curl %2$s/actuator/health/asyncapi
				  curl %2$s%3$s
				""", this.shop.broker().bootstrapServers(), this.http.base(), DEAD_LETTERS);
		Thread.currentThread().join();
	}

	private void showHop(String orderId, String suffix) {
		String topic = "billing.__.shop.orders." + suffix;
		ConsumerRecord<byte[], byte[]> copy = await().atMost(Duration.ofSeconds(60))
			.until(() -> this.shop.broker()
				.records(topic)
				.stream()
				.filter((record) -> orderId.equals(new String(record.key(), StandardCharsets.UTF_8)))
				.findAny(), Optional::isPresent)
			.orElseThrow();
		say("  %-8s %s -> %s (%s)", "Failed", orderId, topic, FailureHeaders.read(copy.headers()).message());
	}

	private static void say(String format, Object... args) {
		System.out.println(format.formatted(args));
	}

}
