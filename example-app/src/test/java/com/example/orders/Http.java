package com.example.orders;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.context.ApplicationContext;

/**
 * Calls a running service as curl would.
 */
record Http(String base, List<String> headers) {

	private static final HttpClient client = HttpClient.newHttpClient();

	static Http to(ApplicationContext application) {
		return new Http("http://127.0.0.1:" + application.getEnvironment().getProperty("local.server.port"),
				List.of("Content-Type", "application/json"));
	}

	Http as(String user, String password) {
		String credentials = Base64.getEncoder()
			.encodeToString((user + ":" + password).getBytes(StandardCharsets.UTF_8));
		return new Http(this.base,
				Stream.concat(this.headers.stream(), Stream.of("Authorization", "Basic " + credentials)).toList());
	}

	Answer get(String path) {
		return call("GET", path, "");
	}

	Answer post(String path, String json) {
		return call("POST", path, json);
	}

	Answer call(String method, String path, String json) {
		HttpResponse<String> response = send(method, path, json);
		return new Answer(response.statusCode(), JsonMapper.shared().readTree(response.body()));
	}

	HttpResponse<String> send(String method, String path, String json) {
		HttpRequest request = HttpRequest.newBuilder(URI.create(this.base + path))
			.headers(this.headers.toArray(String[]::new))
			.method(method, HttpRequest.BodyPublishers.ofString(json))
			.build();
		return client.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
	}

	record Answer(int status, JsonNode body) {

		String at(String pointer) {
			return this.body.at(pointer).asString();
		}

	}

}
