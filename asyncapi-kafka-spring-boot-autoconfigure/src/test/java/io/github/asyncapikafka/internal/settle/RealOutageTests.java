package io.github.asyncapikafka.internal.settle;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;

import com.sun.net.httpserver.HttpServer;
import com.zaxxer.hikari.HikariDataSource;
import io.github.asyncapikafka.support.Assignments;
import io.github.asyncapikafka.support.Billing;
import io.github.asyncapikafka.support.Scenario;
import io.github.asyncapikafka.support.Scripted;
import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.h2.tools.Server;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.client.RestClient;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Outages of real servers on loopback, seen through real clients.
 */
@NeedsBroker
class RealOutageTests {

	private static final int RECORDS = 3000;

	private static final AtomicInteger failures = new AtomicInteger();

	private static volatile RestClient client;

	private final int port = Integer.parseInt(TestBroker.unusedAddress().split(":")[1]);

	@AutoClose
	private final Scenario app = new Scenario().channel("orders", "{ partitions: 4 }")
		.billing("10ms", "20ms")
		.with("spring.kafka.consumer.properties.max.poll.interval.ms=2000");

	private AutoCloseable server;

	@BeforeEach
	void reset() {
		failures.set(0);
		client = RestClient.builder()
			.requestFactory(new JdkClientHttpRequestFactory(
					HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()))
			.baseUrl("http://127.0.0.1:" + this.port)
			.build();
	}

	@AfterEach
	void stopServer() throws Exception {
		this.app.close();
		this.server.close();
	}

	@Test
	void databaseBehindAPool() throws Exception {
		this.server = startDatabase();
		try (HikariDataSource pool = new HikariDataSource()) {
			pool.setJdbcUrl("jdbc:h2:tcp://127.0.0.1:" + this.port + "/mem:" + this.app.prefix + ";DB_CLOSE_DELAY=-1");
			pool.setConnectionTimeout(250);
			JdbcTemplate jdbc = new JdbcTemplate(pool);
			jdbc.execute("create table orders (id varchar primary key)");
			Scripted.Script insert = (record) -> counting(
					() -> jdbc.update("insert into orders values (?)", record.value()));
			this.app.start(insert, Assignments.class);
			this.app.start(insert, Assignments.class);
			this.app.awaitMembers("billing", 2);
			survive(this::startDatabase, 14);
			assertThat(jdbc.queryForObject("select count(*) from orders", Integer.class)).isEqualTo(RECORDS + 10);
		}
	}

	@Test
	void serviceBehindARestClient() throws Exception {
		this.server = startService();
		this.app.start((record) -> {
			counting(() -> client.get().retrieve().toBodilessEntity());
			this.app.calls.note("done", record.value());
		}, Assignments.class);
		survive(this::startService, 8);
		assertThat(this.app.calls.of("done")).hasSize(RECORDS + 10).doesNotHaveDuplicates();
	}

	@Test
	void registryBehindADeserializer() throws Exception {
		this.server = startService();
		this.app.with("spring.kafka.consumer.value-deserializer=" + WithRegistry.class.getName())
			.start(Billing.class, Assignments.class);
		survive(this::startService, 8);
		assertThat(this.app.calls.of("billing")).hasSize(RECORDS + 10).doesNotHaveDuplicates();
	}

	/**
	 * Keep the server away for so many failures that their back-off outlasts the poll
	 * interval and the whole chain.
	 */
	private void survive(Callable<AutoCloseable> start, int failedCalls) throws Exception {
		this.app.sendAll("orders", 10, (i) -> "before " + i);
		this.app.awaitCommitted("billing", 10);

		int assignments = mainAssignments();
		this.server.close();
		this.app.sendAll("orders", RECORDS, (i) -> "order " + i);
		Scenario.eventually().until(() -> failures.get() >= failedCalls);
		assertThat(this.app.problems()).isEmpty();
		this.server = start.call();
		this.app.awaitCommitted("billing", RECORDS + 10);
		assertThat(failures.get()).isLessThan(100);
		assertThat(this.app.values("bill.dlq")).isEmpty();
		assertThat(this.app.values("bill.retry-0")).isEmpty();
		assertThat(mainAssignments()).isEqualTo(assignments);
	}

	private int mainAssignments() {
		return (int) this.app.calls.of("assigned")
			.stream()
			.filter((partitions) -> partitions.contains("orders"))
			.count();
	}

	private AutoCloseable startDatabase() throws SQLException {
		System.setProperty("h2.bindAddress", "127.0.0.1");
		return Server.createTcpServer("-tcpPort", String.valueOf(this.port), "-ifNotExists").start()::stop;
	}

	private AutoCloseable startService() throws IOException {
		HttpServer service = HttpServer.create(new InetSocketAddress("127.0.0.1", this.port), 0);
		service.createContext("/", (exchange) -> {
			exchange.sendResponseHeaders(204, -1);
			exchange.close();
		});
		service.start();
		return () -> service.stop(0);
	}

	private static void counting(Runnable call) {
		try {
			call.run();
		}
		catch (RuntimeException ex) {
			failures.incrementAndGet();
			throw ex;
		}
	}

	/**
	 * Wraps its failures as Confluent's deserializers do.
	 */
	public static class WithRegistry implements Deserializer<String> {

		@Override
		public String deserialize(String topic, byte[] data) {
			try {
				counting(() -> client.get().retrieve().toBodilessEntity());
				return Scenario.text(data);
			}
			catch (RuntimeException ex) {
				throw new SerializationException("Error retrieving the schema", ex.getCause());
			}
		}

	}

}
