package io.github.asyncapikafka.internal.settle;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.zaxxer.hikari.HikariDataSource;
import io.github.asyncapikafka.support.Assignments;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.h2.tools.Server;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Outages of real servers on loopback, seen through real clients.
 */
@Execution(ExecutionMode.CONCURRENT)
@NeedsBroker
class RealOutageTests {

	private static final int RECORDS = 300;

	private final AtomicInteger failures = new AtomicInteger();

	private final int port = Integer.parseInt(TestBroker.unusedAddress().split(":")[1]);

	private final Scenario app = new Scenario().channel("orders", "{ partitions: 2 }").billing("10ms");

	private AutoCloseable server;

	@AfterEach
	void stop() throws Exception {
		this.app.close();
		this.server.close();
	}

	@ParameterizedTest
	@EnumSource(names = { "RECORDS", "PARALLEL" })
	void databaseStopsAndSomeRecordsDoNotUseIt(ListenerMode mode) throws Exception {
		this.server = startDatabase();
		try (HikariDataSource pool = new HikariDataSource()) {
			pool.setJdbcUrl("jdbc:h2:tcp://127.0.0.1:" + this.port + "/mem:" + this.app.prefix + ";DB_CLOSE_DELAY=-1");
			pool.setConnectionTimeout(250);
			JdbcTemplate jdbc = new JdbcTemplate(pool);
			jdbc.execute("create table orders (id varchar primary key)");
			mode.start(this.app, (record) -> {
				if (record.value().startsWith("order")) {
					jdbc.update("insert into orders values (?)", record.value());
				}
			});
			this.server.close();
			this.app.sendAll("orders", 10, (i) -> ((i % 10 < 7) ? "order " : "other ") + i);
			assertThat(this.app.calls.await("done", 3)).allMatch((value) -> value.startsWith("other"));
			this.server = startDatabase();
			assertEachIsDoneOnce(10);
			assertThat(jdbc.queryForObject("select count(*) from orders", Integer.class)).isEqualTo(7);
		}
	}

	@ParameterizedTest
	@CsvSource({ "REST, RECORDS", "WEB, RECORDS", "REST, BATCHES", "WEB, KEY_ORDER", "WEB, PARALLEL",
			"REST, TRANSACTIONS" })
	void serviceIsAwayAndThenStruggles(Client client, ListenerMode mode) throws Exception {
		Consumer<String> get = client.to(this.port);
		mode.start(this.app, (record) -> counting(() -> get.accept(record.value())));
		List<String> troubles = List.of("502", "503", "504", "silent", "seconds", "date");
		this.app.sendAll("orders", 30, (i) -> (i < troubles.size()) ? troubles.get(i) : "order" + i);
		Scenario.eventually().until(() -> this.failures.get() >= 6);
		Map<String, Long> notBefore = new ConcurrentHashMap<>();
		this.server = startService((exchange) -> struggle(exchange, notBefore));
		assertEachIsDoneOnce(30);
		assertThat(notBefore).containsKeys(troubles.toArray(String[]::new));
		assertThat(this.app.calls.of("early")).isEmpty();
	}

	/**
	 * Fail the first request for each path in the way that it names.
	 */
	private void struggle(HttpExchange exchange, Map<String, Long> notBefore) throws IOException {
		String path = exchange.getRequestURI().getPath().substring(1);
		Instant now = Instant.now();
		Instant named = path.equals("seconds") ? now.plusSeconds(2)
				: path.equals("date") ? now.plusSeconds(3).truncatedTo(ChronoUnit.SECONDS) : now;
		Long earlier = notBefore.putIfAbsent(path, named.toEpochMilli());
		if (earlier != null && now.toEpochMilli() < earlier - 5) {
			this.app.calls.note("early", path);
		}
		if (earlier != null || path.startsWith("order")) {
			answer(exchange, 204, null);
		}
		else if (path.equals("seconds") || path.equals("date")) {
			answer(exchange, 429, path.equals("seconds") ? "2"
					: DateTimeFormatter.RFC_1123_DATE_TIME.format(named.atOffset(ZoneOffset.UTC)));
		}
		else if (!path.equals("silent")) {
			answer(exchange, Integer.parseInt(path), null);
		}
	}

	@Test
	void apiAllowsTenCallsASecond() throws Exception {
		Map<Long, Integer> served = new ConcurrentHashMap<>();
		this.server = startService((exchange) -> {
			boolean allowed = served.merge(Instant.now().getEpochSecond(), 1, Integer::sum) <= 10;
			answer(exchange, allowed ? 204 : 429, allowed ? null : "1");
		});
		Consumer<String> get = Client.REST.to(this.port);
		ListenerMode.RECORDS.start(this.app, (record) -> get.accept("order"));
		this.app.sendAll("orders", 60, (i) -> "order " + i);
		assertEachIsDoneOnce(60);
		assertThat(served.values().stream().mapToInt((calls) -> Math.max(0, calls - 10)).sum()).isLessThan(30);
	}

	@Test
	void registryBehindADeserializerIsAwayForLongerThanThePollInterval() throws Exception {
		Consumer<String> get = Client.REST.to(this.port);
		WithRegistry.lookUp = () -> counting(() -> get.accept("schema"));
		this.app
			.with("spring.kafka.consumer.value-deserializer=" + WithRegistry.class.getName(),
					"spring.kafka.consumer.properties.max.poll.interval.ms=2000")
			.start((record) -> this.app.calls.note("done", record.value()), Assignments.class);
		this.app.awaitMembers("billing", 1);
		this.app.sendAll("orders", RECORDS, (i) -> "order " + i);
		Scenario.eventually().until(() -> this.failures.get() > 0);
		long assignments = mainAssignments();
		Scenario.eventually().during(Duration.ofMillis(2500)).until(() -> this.app.problems().isEmpty());
		this.server = startService((exchange) -> answer(exchange, 204, null));
		assertEachIsDoneOnce(RECORDS);
		assertThat(mainAssignments()).isEqualTo(assignments);
	}

	private void assertEachIsDoneOnce(int records) {
		this.app.awaitCommitted("billing", records);
		assertThat(this.app.values("bill.retry-0")).isEmpty();
		assertThat(this.app.values("bill.dlq")).isEmpty();
		assertThat(this.app.calls.of("done")).hasSize(records).doesNotHaveDuplicates();
	}

	private long mainAssignments() {
		return this.app.calls.of("assigned").stream().filter((partitions) -> partitions.contains("orders")).count();
	}

	private AutoCloseable startDatabase() throws SQLException {
		System.setProperty("h2.bindAddress", "127.0.0.1");
		return Server.createTcpServer("-tcpPort", String.valueOf(this.port), "-ifNotExists").start()::stop;
	}

	private AutoCloseable startService(HttpHandler handler) throws IOException {
		HttpServer service = HttpServer.create(new InetSocketAddress("127.0.0.1", this.port), 0);
		service.createContext("/", handler);
		service.start();
		return () -> service.stop(0);
	}

	private static void answer(HttpExchange exchange, int status, String retryAfter) throws IOException {
		if (retryAfter != null) {
			exchange.getResponseHeaders().add("Retry-After", retryAfter);
		}
		exchange.sendResponseHeaders(status, -1);
		exchange.close();
	}

	private void counting(Runnable call) {
		try {
			call.run();
		}
		catch (RuntimeException ex) {
			this.failures.incrementAndGet();
			throw ex;
		}
	}

	/**
	 * Spring's HTTP clients. Only the path "silent" is given a short read time-out.
	 */
	enum Client {

		REST, WEB;

		Consumer<String> to(int port) {
			Consumer<String> hasty = to(port, Duration.ofMillis(300));
			Consumer<String> patient = to(port, Duration.ofSeconds(30));
			return (path) -> (path.equals("silent") ? hasty : patient).accept(path);
		}

		private Consumer<String> to(int port, Duration timeout) {
			String base = "http://127.0.0.1:" + port + "/";
			if (this == WEB) {
				WebClient web = WebClient.builder()
					.clientConnector(new ReactorClientHttpConnector(
							reactor.netty.http.client.HttpClient.create().responseTimeout(timeout)))
					.build();
				return (path) -> web.get().uri(base + path).retrieve().toBodilessEntity().block();
			}
			JdkClientHttpRequestFactory requests = new JdkClientHttpRequestFactory(
					HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
			requests.setReadTimeout(timeout);
			RestClient rest = RestClient.builder().requestFactory(requests).build();
			return (path) -> rest.get().uri(base + path).retrieve().toBodilessEntity();
		}

	}

	/**
	 * Wraps its failures as Confluent's deserializers do.
	 */
	public static class WithRegistry implements Deserializer<String> {

		private static volatile Runnable lookUp;

		@Override
		public String deserialize(String topic, byte[] data) {
			try {
				lookUp.run();
				return Scenario.text(data);
			}
			catch (RuntimeException ex) {
				throw new SerializationException("Error retrieving the schema", ex.getCause());
			}
		}

	}

}
