package com.example.orders;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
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

	/** Finds what sticks out of the window, and text or a chart that has no room. */
	private static final String MISFITS = """
			const misfits = [];
			const width = arguments[0];
			for (const each of document.querySelectorAll('html, dialog, #dock')) {
				if (each.scrollWidth > Math.min(width, each.clientWidth)) {
					misfits.push(`${each.tagName} is ${each.scrollWidth} px wide`);
				}
			}
			for (const cell of document.querySelectorAll('td, dd, .chain a > *, .largest div, .words, .chip span')) {
				const range = document.createRange();
				range.selectNodeContents(cell);
				const box = range.getBoundingClientRect();
				const isWrapped = box.height > 2.5 * parseFloat(getComputedStyle(cell).fontSize);
				if (box.height > 0 && box.width < 80 && (isWrapped || cell.querySelector('svg'))) {
					misfits.push(`${cell.tagName}.${cell.className} is ${box.width} px wide: ${cell.innerText}`);
				}
			}
			return misfits;
			""";

	private static final String IS_IN_VIEW = """
			const element = document.querySelector(arguments[0]);
			const { left, right, top, bottom } = element.getBoundingClientRect();
			const isOnTop = (y) => element.contains(document.elementFromPoint((left + right) / 2, y));
			return left >= 0 && right <= innerWidth && isOnTop(top + 3) && isOnTop(bottom - 3);
			""";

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
		screen(Screen.DESKTOP);
		colours("light");
	}

	void signOut() {
		devTools("Network.clearBrowserCookies", Map.of());
	}

	void screen(Screen screen) {
		devTools("Emulation.setDeviceMetricsOverride", Map.of("width", screen.width(), "height", screen.height(),
				"deviceScaleFactor", 1, "mobile", screen != Screen.DESKTOP));
	}

	/**
	 * Look at the page on a desktop and on two phones. It has to fit each, and to show
	 * these elements without scrolling. A screenshot of each is left behind.
	 */
	void look(String name, String... inView) {
		onEachScreen((screen) -> lookHere(name + "-" + screen.width(), screen, inView));
	}

	void lookHere(String name, Screen screen, String... inView) {
		screenshot(name);
		assertThat(script(MISFITS, screen.width())).as(name).isEmpty();
		assertThat(inView).as("In view in %s", name).allMatch((each) -> script(IS_IN_VIEW, each).asBoolean());
	}

	/** The desktop comes last, and stays. */
	void onEachScreen(Consumer<Screen> steps) {
		for (Screen screen : List.of(Screen.SMALL_PHONE, Screen.PHONE, Screen.DESKTOP)) {
			screen(screen);
			steps.accept(screen);
		}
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
		eventually().untilAsserted(() -> {
			String element = element(selector);
			// The driver would take what is behind the dock to be in view
			script("document.querySelector(arguments[0])?.scrollIntoView({ block: 'nearest' })", selector);
			post(element + "/click", Map.of());
		});
	}

	void type(String selector, String text) {
		post(element(selector) + "/value", Map.of("text", text));
	}

	/** Replace what a field holds at once, as pasting over it does. */
	void paste(String selector, String text) {
		element(selector);
		script("const field = document.querySelector(arguments[0]); field.focus(); field.select();"
				+ "document.execCommand(arguments[1] ? 'insertText' : 'delete', false, arguments[1])", selector, text);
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

	void screenshot(String name) {
		String image = devTools("Page.captureScreenshot", Map.of("optimizeForSpeed", true)).get("data").asString();
		try {
			Files.write(Files.createDirectories(Path.of("target", "screenshots")).resolve(name + ".png"),
					Base64.getDecoder().decode(image));
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	private JsonNode devTools(String command, Map<String, ?> parameters) {
		return post("/goog/cdp/execute", Map.of("cmd", command, "params", parameters));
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

	/** The part of a screen that a browser leaves to the page. */
	record Screen(int width, int height) {

		static final Screen DESKTOP = new Screen(1280, 800);

		static final Screen PHONE = new Screen(390, 700);

		static final Screen SMALL_PHONE = new Screen(320, 520);

	}

}
