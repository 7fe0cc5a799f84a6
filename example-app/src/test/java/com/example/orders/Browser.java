package com.example.orders;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import io.github.asyncapikafka.testing.TestBroker;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

/**
 * Headless Chromium, driven over WebDriver's HTTP protocol.
 */
final class Browser implements AutoCloseable {

	private final Process driver;

	private final Http http;

	private String session = "/session";

	Browser() throws IOException {
		Optional<Path> chromium = find("chromium");
		Optional<Path> chromedriver = find("chromedriver");
		if (chromium.isEmpty() || chromedriver.isEmpty()) {
			String reason = "Skipped the page's tests, which need chromium and chromedriver on the PATH";
			assertThat(Boolean.getBoolean("browser.required")).as(reason).isFalse();
			// Surefire hides both the reason and System.out
			new PrintStream(new FileOutputStream(FileDescriptor.err), true).println(reason);
			abort(reason);
		}
		String address = TestBroker.unusedAddress();
		this.http = new Http("http://" + address, List.of("Content-Type", "application/json"));
		this.driver = new ProcessBuilder(chromedriver.get().toString(), "--port=" + address.split(":")[1])
			.redirectErrorStream(true)
			.redirectOutput(new File("target/chromedriver.log"))
			.start();
		List<String> arguments = new ArrayList<>(List.of("--headless", "--disable-gpu", "--disable-quic",
				"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
				"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1200,1000"));
		if ("root".equals(System.getProperty("user.name"))) {
			arguments.add("--no-sandbox");
		}
		try {
			await().ignoreExceptions().until(() -> this.http.get("/status").status() == 200);
			this.session += "/" + post("",
					Map.of("capabilities",
							Map.of("alwaysMatch",
									Map.of("timeouts", Map.of("implicit", 20_000), "goog:chromeOptions",
											Map.of("binary", chromium.get().toString(), "args", arguments)))))
				.get("sessionId")
				.asString();
		}
		catch (RuntimeException | AssertionError ex) {
			this.driver.destroy();
			throw ex;
		}
	}

	private static Optional<Path> find(String program) {
		return Stream.of(System.getenv("PATH").split(File.pathSeparator))
			.map((directory) -> Path.of(directory, program))
			.filter(Files::isExecutable)
			.findFirst();
	}

	void open(String address) {
		post("/url", Map.of("url", address));
	}

	/** Tries again if a refresh has replaced the element. */
	void click(String selector) {
		await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> post(element(selector) + "/click", Map.of()));
	}

	void type(String selector, String text) {
		post(element(selector) + "/value", Map.of("text", text));
	}

	void awaitText(String... texts) {
		await().atMost(Duration.ofSeconds(30))
			.untilAsserted(() -> assertThat(
					post("/execute/sync", Map.of("script", "return document.body.innerText", "args", List.of()))
						.asString())
				.contains(texts));
	}

	void screenshot(String name) throws IOException {
		Files.write(Path.of("target", name + ".png"),
				Base64.getDecoder().decode(this.http.get(this.session + "/screenshot").at("/value")));
	}

	private String element(String selector) {
		return "/element/"
				+ post("/element", Map.of("using", "css selector", "value", selector)).iterator().next().asString();
	}

	private JsonNode post(String command, Map<String, ?> body) {
		Http.Answer answer = this.http.post(this.session + command, JsonMapper.shared().writeValueAsString(body));
		assertThat(answer.status()).as("%s", answer.body()).isEqualTo(200);
		return answer.body().get("value");
	}

	@Override
	public void close() {
		try {
			this.http.call("DELETE", this.session, "");
		}
		finally {
			this.driver.destroy();
		}
	}

}
