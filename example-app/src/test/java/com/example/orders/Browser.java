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
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

/**
 * Headless Chromium, driven over WebDriver's HTTP protocol.
 */
final class Browser implements AutoCloseable {

	static final String TAB = "\uE004";

	static final String ENTER = "\uE007";

	static final String ESCAPE = "\uE00C";

	private static final int MOST_TABS = 200;

	private final Path downloads = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "downloads");

	private final Process driver;

	private final Http http;

	private String session = "/session";

	Browser() throws IOException {
		Path chromium = require("chromium");
		Path chromedriver = require("chromedriver");
		String address = TestBroker.unusedAddress();
		this.http = new Http("http://" + address, List.of("Content-Type", "application/json"));
		this.driver = new ProcessBuilder(chromedriver.toString(), "--port=" + address.split(":")[1])
			.redirectErrorStream(true)
			.redirectOutput(new File("target/chromedriver-" + ProcessHandle.current().pid() + ".log"))
			.start();
		List<String> arguments = new ArrayList<>(List.of("--headless", "--disable-gpu", "--disable-quic",
				"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
				"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--hide-scrollbars"));
		if ("root".equals(System.getProperty("user.name"))) {
			arguments.add("--no-sandbox");
		}
		try {
			eventually().ignoreExceptions().until(() -> this.http.get("/status").status() == 200);
			this.session += "/" + post("", Map.of("capabilities", Map.of("alwaysMatch",
					Map.of("timeouts", Map.of("implicit", 20_000), "goog:loggingPrefs", Map.of("browser", "SEVERE"),
							"goog:chromeOptions", Map.of("binary", chromium.toString(), "args", arguments)))))
				.get("sessionId")
				.asString();
			devTools("Browser.setDownloadBehavior",
					Map.of("behavior", "allow", "downloadPath", this.downloads.toString()));
			reset();
		}
		catch (RuntimeException | AssertionError ex) {
			this.driver.destroy();
			throw ex;
		}
	}

	/**
	 * Find a program. Without it the test is skipped, or fails if a browser is required.
	 */
	static Path require(String program) {
		Optional<Path> found = Stream.of(System.getenv("PATH").split(File.pathSeparator))
			.map((directory) -> Path.of(directory, program))
			.filter(Files::isExecutable)
			.findFirst();
		return found.orElseGet(() -> {
			String reason = "Skipped tests of the page, which need " + program + " on the PATH";
			assertThat(Boolean.getBoolean("browser.required")).as(reason).isFalse();
			// Surefire hides both the reason and System.out
			new PrintStream(new FileOutputStream(FileDescriptor.err), true).println(reason);
			return abort(reason);
		});
	}

	static ConditionFactory eventually() {
		return await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(50)).atMost(Duration.ofSeconds(45));
	}

	/** Become a light desktop window that has been nowhere. */
	void reset() {
		open("about:blank");
		signOut();
		screen(1280, 900);
		colours("light");
	}

	void signOut() {
		devTools("Network.clearBrowserCookies", Map.of());
	}

	void screen(int width, int height) {
		devTools("Emulation.setDeviceMetricsOverride",
				Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", width < 600));
	}

	void colours(String scheme) {
		devTools("Emulation.setEmulatedMedia",
				Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
	}

	void open(String address) {
		post("/url", Map.of("url", address));
	}

	String address() {
		return script("return location.href").asString();
	}

	void back() {
		post("/back", Map.of());
	}

	/** Tries again if a refresh has replaced the element. */
	void click(String selector) {
		eventually().untilAsserted(() -> post(element(selector) + "/click", Map.of()));
	}

	void type(String selector, String text) {
		post(element(selector) + "/value", Map.of("text", text));
	}

	/** Press keys, wherever the focus is. */
	void press(String keys) {
		List<Map<String, String>> strokes = keys.chars()
			.mapToObj(Character::toString)
			.flatMap((key) -> Stream.of("keyDown", "keyUp").map((type) -> Map.of("type", type, "value", key)))
			.toList();
		post("/actions", Map.of("actions", List.of(Map.of("type", "key", "id", "keyboard", "actions", strokes))));
	}

	void tabTo(String selector) {
		element(selector);
		for (int tabs = 0; tabs < MOST_TABS && !hasFocus(selector); tabs++) {
			press(TAB);
		}
		assertThat(hasFocus(selector)).as("Tab reaches %s", selector).isTrue();
	}

	boolean hasFocus(String selector) {
		return script("return document.activeElement.matches(arguments[0])", selector).asBoolean();
	}

	JsonNode script(String script, Object... arguments) {
		return post("/execute/sync", Map.of("script", script, "args", List.of(arguments)));
	}

	List<String> texts(String selector) {
		return script("return [...document.querySelectorAll(arguments[0])].map((each) => each.innerText)", selector)
			.valueStream()
			.map(JsonNode::asString)
			.toList();
	}

	void awaitText(String... texts) {
		awaitIn("body", texts);
	}

	void awaitIn(String selector, String... texts) {
		eventually().untilAsserted(() -> assertThat(String.join("\n", texts(selector))).contains(texts));
	}

	void awaitCount(String selector, int count) {
		eventually().untilAsserted(() -> assertThat(texts(selector)).hasSize(count));
	}

	/** Wait for a download, and take it away. */
	List<String> downloaded(String name) throws IOException {
		Path file = this.downloads.resolve(name);
		eventually().until(() -> Files.exists(file) && Files.size(file) > 0);
		List<String> lines = Files.readAllLines(file);
		Files.delete(file);
		return lines;
	}

	/** Return the console's errors since the last call, but for refused requests. */
	List<String> errors() {
		return post("/se/log", Map.of("type", "browser")).valueStream()
			.filter((entry) -> !entry.path("source").asString().equals("network"))
			.map((entry) -> entry.get("message").asString())
			.toList();
	}

	void screenshot(String name) throws IOException {
		Files.write(Files.createDirectories(Path.of("target", "screenshots")).resolve(name + ".png"),
				Base64.getDecoder().decode(this.http.get(this.session + "/screenshot").at("/value")));
	}

	private void devTools(String command, Map<String, ?> parameters) {
		post("/goog/cdp/execute", Map.of("cmd", command, "params", parameters));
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
