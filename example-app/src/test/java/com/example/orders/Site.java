package com.example.orders;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;

/**
 * Another web server on loopback. It has an empty page at its root, and is a reverse
 * proxy that puts {@link #PREFIX} before an application's paths without telling it.
 */
final class Site implements AutoCloseable {

	static final String PREFIX = "/teams/orders";

	private static final List<String> REQUEST_HEADERS = List.of("Accept", "Content-Type");

	private static final Set<String> HOP_HEADERS = Set.of("connection", "content-length", "transfer-encoding");

	private final HttpClient client = HttpClient.newHttpClient();

	private final ExecutorService threads = Executors.newCachedThreadPool();

	private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);

	private volatile String heldPath = "";

	private volatile CompletableFuture<Void> release = new CompletableFuture<>();

	private volatile boolean broken;

	private volatile boolean losesAnswers;

	Site(String application) throws IOException {
		this.server.setExecutor(this.threads);
		this.server.createContext(PREFIX, (exchange) -> forward(exchange, application));
		this.server.createContext("/",
				(exchange) -> answer(exchange, 200, "<!DOCTYPE html><body>".getBytes(StandardCharsets.UTF_8)));
		this.server.start();
	}

	String address() {
		return "http://127.0.0.1:" + this.server.getAddress().getPort();
	}

	/** Keep the requests whose address ends so waiting, until {@link #release()}. */
	void hold(String ending) {
		this.release = new CompletableFuture<>();
		this.heldPath = ending;
	}

	void release() {
		this.heldPath = "";
		this.release.complete(null);
	}

	/** Begin or end answering as a proxy does whose application is gone. */
	void broken(boolean broken) {
		this.broken = broken;
	}

	/** From now on, pass each POST on but answer as if it had timed out. */
	void loseAnswers() {
		this.losesAnswers = true;
	}

	private void forward(HttpExchange exchange, String application) throws IOException {
		String path = exchange.getRequestURI().toString().substring(PREFIX.length());
		if (!this.heldPath.isEmpty() && path.endsWith(this.heldPath)) {
			this.release.join();
		}
		if (this.broken) {
			answer(exchange, 502, "Bad Gateway".getBytes(StandardCharsets.UTF_8));
			return;
		}
		HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(application + path))
			.method(exchange.getRequestMethod(),
					HttpRequest.BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()));
		REQUEST_HEADERS.forEach((name) -> exchange.getRequestHeaders()
			.getOrDefault(name, List.of())
			.forEach((value) -> request.header(name, value)));
		HttpResponse<byte[]> response = this.client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray())
			.join();
		if (this.losesAnswers && exchange.getRequestMethod().equals("POST")) {
			answer(exchange, 504, "Gateway Timeout".getBytes(StandardCharsets.UTF_8));
			return;
		}
		response.headers().map().forEach(exchange.getResponseHeaders()::put);
		HOP_HEADERS.forEach(exchange.getResponseHeaders()::remove);
		answer(exchange, response.statusCode(), response.body());
	}

	private static void answer(HttpExchange exchange, int status, byte[] body) throws IOException {
		try (exchange) {
			exchange.sendResponseHeaders(status, (body.length > 0) ? body.length : -1);
			exchange.getResponseBody().write(body);
		}
	}

	@Override
	public void close() {
		release();
		this.server.stop(0);
		this.threads.shutdownNow();
	}

}
