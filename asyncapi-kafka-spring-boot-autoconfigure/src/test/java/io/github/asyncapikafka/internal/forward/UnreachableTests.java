package io.github.asyncapikafka.internal.forward;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpTimeoutException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.stream.Stream;

import io.github.asyncapikafka.testing.NeedsBroker;
import io.github.asyncapikafka.testing.TestBroker;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import net.bytebuddy.ByteBuddy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.ReactorClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.web.client.RestClient;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Checks the built-in list against what real clients throw.
 */
@NeedsBroker
class UnreachableTests {

	@ParameterizedTest
	@MethodSource("httpClients")
	void httpServerThatIsNotThereOrHangsUp(ClientHttpRequestFactory client) throws IOException {
		assertThat(isUnreachable(() -> post(client, TestBroker.unusedAddress()))).as("refused").isTrue();
		try (ServerSocket server = serve("")) {
			assertThat(isUnreachable(() -> post(client, "127.0.0.1:" + server.getLocalPort()))).as("hung up").isTrue();
		}
		try (ServerSocket server = serve("HTTP/1.1 500 Oops\r\nContent-Length: 0\r\n\r\n")) {
			assertThat(isUnreachable(() -> post(client, "127.0.0.1:" + server.getLocalPort()))).as("answered")
				.isFalse();
		}
	}

	static Stream<ClientHttpRequestFactory> httpClients() {
		return Stream.of(new JdkClientHttpRequestFactory(), new SimpleClientHttpRequestFactory(),
				new HttpComponentsClientHttpRequestFactory(), new ReactorClientHttpRequestFactory());
	}

	@Test
	void postgresqlThatIsNotThere() {
		DriverManagerDataSource source = new DriverManagerDataSource(
				"jdbc:postgresql://" + TestBroker.unusedAddress() + "/shop");
		assertThat(isUnreachable(source::getConnection)).isTrue();
		assertThat(isUnreachable(() -> new JdbcTemplate(source).execute("select 1"))).isTrue();
		assertThat(isUnreachable(() -> new DataSourceTransactionManager(source).getTransaction(null))).isTrue();
	}

	@ParameterizedTest
	@CsvSource({ "08006, true", "57P01, true", "57P03, true", "23505, false", "57014, false", "40001, false" })
	void sqlStates(String state, boolean expected) {
		assertThat(matches(new SQLException("", state))).isEqualTo(expected);
	}

	@ParameterizedTest
	@CsvSource({ "503, true", "50005, true", "40403, false" })
	void registryStatusThatAnOlderDeserializerPassesOn(int code, boolean expected) throws Exception {
		Class<? extends Exception> type = new ByteBuddy().subclass(Exception.class)
			.name("io.confluent.kafka.schemaregistry.client.rest.exceptions.RestClientException")
			.make()
			.load(getClass().getClassLoader())
			.getLoaded();
		assertThat(matches(type.getConstructor(String.class).newInstance("Failed; error code: " + code)))
			.isEqualTo(expected);
	}

	/**
	 * These clients are too heavy to depend on, so their exceptions are stood in for.
	 */
	@ParameterizedTest
	@CsvSource({ "io.lettuce.core.RedisConnectionException, Unable to connect, true, false",
			"io.lettuce.core.RedisCommandTimeoutException, Command timed out, true, true",
			"redis.clients.jedis.exceptions.JedisConnectionException, Unexpected end of stream., true, false",
			"com.datastax.oss.driver.api.core.AllNodesFailedException, Could not reach any, true, false",
			"com.mongodb.MongoTimeoutException, Timed out while waiting for a server, true, false",
			"io.grpc.StatusRuntimeException, UNAVAILABLE: io exception, true, false",
			"io.grpc.StatusRuntimeException, DEADLINE_EXCEEDED: CallOptions deadline exceeded, true, true",
			"io.grpc.StatusRuntimeException, INVALID_ARGUMENT: UNAVAILABLE, false, false" })
	void otherClients(String name, String message, boolean unavailable, boolean mayHaveRun) throws Exception {
		Throwable thrown = new ByteBuddy().subclass(Exception.class)
			.name(name)
			.make()
			.load(getClass().getClassLoader())
			.getLoaded()
			.getConstructor(String.class)
			.newInstance(message);
		assertThat(Unavailability.of(Failure.of(thrown))).extracting("isUnavailable", "mayHaveRun")
			.containsExactly(unavailable, mayHaveRun);
	}

	@Test
	void plainExceptionsOfOkHttpAndALoadBalancer() {
		assertThat(matches(new IOException("unexpected end of stream on http://127.0.0.1", new EOFException())))
			.isTrue();
		assertThat(matches(new IllegalStateException("No instances available for billing"))).isTrue();
	}

	@ParameterizedTest
	@CsvSource({ "25006, true", "54000, false", "54001, false", "P0001, false" })
	void stateDecidesWhateverSpringMakesOfIt(String state, boolean expected) {
		assertThat(matches(new DataAccessResourceFailureException("", new SQLException("", state))))
			.isEqualTo(expected);
	}

	@Test
	void connectTimeOutIsCostlyToRepeat() {
		assertThat(Stream.of(new SocketTimeoutException("Connect timed out"), new HttpConnectTimeoutException(""),
				new io.netty.channel.ConnectTimeoutException()))
			.allMatch((thrown) -> Unavailability.of(Failure.of(thrown)).isCostly());
	}

	@Test
	void openCircuitBreaker() {
		CircuitBreaker breaker = CircuitBreaker.ofDefaults("payments");
		breaker.transitionToOpenState();
		assertThat(isUnreachable(breaker::acquirePermission)).isTrue();
	}

	@Test
	void onlyTheConnectingKindOfTimeOut() {
		assertThat(matches(new SocketTimeoutException("Connect timed out"))).isTrue();
		assertThat(matches(new HttpConnectTimeoutException(""))).isTrue();
		assertThat(matches(new org.apache.hc.client5.http.ConnectTimeoutException(""))).isTrue();
		assertThat(matches(new io.netty.channel.ConnectTimeoutException())).isTrue();
		assertThat(Stream.of(new SocketTimeoutException("Read timed out"), new HttpTimeoutException(""),
				new EOFException(), new IOException()))
			.noneMatch(UnreachableTests::matches);
	}

	private static void post(ClientHttpRequestFactory client, String address) {
		RestClient.builder()
			.requestFactory(client)
			.build()
			.post()
			.uri("http://" + address)
			.retrieve()
			.toBodilessEntity();
	}

	private static ServerSocket serve(String answer) throws IOException {
		ServerSocket server = new ServerSocket(0, 5, InetAddress.getByName("127.0.0.1"));
		new Thread(() -> {
			while (!server.isClosed()) {
				try (Socket socket = server.accept()) {
					new BufferedReader(new InputStreamReader(socket.getInputStream())).lines()
						.anyMatch(String::isEmpty);
					socket.getOutputStream().write(answer.getBytes(StandardCharsets.US_ASCII));
					socket.shutdownOutput();
					socket.getInputStream().readAllBytes();
				}
				catch (IOException ex) {
					// The test has closed it
				}
			}
		}).start();
		return server;
	}

	private static boolean matches(Throwable thrown) {
		Unavailability found = Unavailability.of(Failure.of(thrown));
		return found.isUnavailable() && !found.mayHaveRun();
	}

	private static boolean isUnreachable(org.assertj.core.api.ThrowableAssert.ThrowingCallable call) {
		Throwable thrown = org.assertj.core.api.Assertions.catchThrowable(call);
		assertThat(thrown).isNotNull();
		return matches(thrown);
	}

}
