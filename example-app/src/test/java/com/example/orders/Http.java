package com.example.orders;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.context.ApplicationContext;

/**
 * Calls a running service as curl would.
 */
record Http(String base) {

	private static final HttpClient client = HttpClient.newHttpClient();

	static Http to(ApplicationContext application) {
		return new Http("http://127.0.0.1:" + application.getEnvironment().getProperty("local.server.port"));
	}

	Answer get(String path) {
		return call("GET", path, "");
	}

	Answer post(String path, String json) {
		return call("POST", path, json);
	}

	Answer call(String method, String path, String json) {
		HttpRequest request = HttpRequest.newBuilder(URI.create(this.base + path))
			.header("Content-Type", "application/json")
			.method(method, HttpRequest.BodyPublishers.ofString(json))
			.build();
		HttpResponse<String> response = client.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
		return new Answer(response.statusCode(), JsonMapper.shared().readTree(response.body()));
	}

	record Answer(int status, JsonNode body) {

		String at(String pointer) {
			return this.body.at(pointer).asString();
		}

	}

}
