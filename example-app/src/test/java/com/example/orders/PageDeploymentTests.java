package com.example.orders;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetters;
import io.github.asyncapikafka.testing.NeedsBroker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The page on both web stacks, with and without security, on other ports and paths.
 */
@NeedsBroker
class PageDeploymentTests extends PageFixture {

	/** It clashes with Netty's, and the tests have both servers. */
	private static final String TOMCAT_MANAGEMENT = "org.springframework.boot.tomcat.autoconfigure.actuate.web.server.TomcatReactiveManagementContextAutoConfiguration";

	private static final String[] OWN_PORT = { "management.server.port=0", "management.server.address=127.0.0.1",
			"management.endpoints.web.base-path=/ops" };

	/** Every way in which a page can send to another origin. */
	private static final String OTHER_SITES_SCRIPT = """
			const address = arguments[0];
			const query = `${address}?action=discard`;
			const body = '{"action":"discard"}';
			const json = { 'Content-Type': 'application/json' };
			const form = (enctype) => new Promise((resolve) => {
				const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), { name: enctype }));
				const element = Object.assign(document.createElement('form'),
					{ method: 'post', action: query, enctype, target: enctype, innerHTML: '<input name=action value=discard>' });
				frame.onload = resolve;
				document.body.appendChild(element).submit();
			});
			return Promise.allSettled([
				fetch(address, { method: 'POST', headers: json, body }),
				fetch(address, { method: 'DELETE' }),
				fetch(query, { method: 'POST', mode: 'no-cors' }),
				fetch(query, { mode: 'no-cors' }),
				fetch(address, { method: 'POST', mode: 'no-cors', headers: json, body }),
				fetch(address, { method: 'POST', mode: 'no-cors', body: new Blob([body]) }),
				fetch(address, { method: 'POST', mode: 'no-cors', headers: { 'Content-Type': 'text/plain; application/json' }, body }),
				...['application/x-www-form-urlencoded', 'multipart/form-data', 'text/plain'].map(form),
			]).then((outcomes) => outcomes.map((outcome) => outcome.status));
			""";

	@ParameterizedTest
	@ValueSource(strings = { "servlet", "reactive" })
	void worksBehindALoginWithCsrfAndSoDoesTheDocumentedCurl(String stack, @TempDir Path directory) throws Exception {
		try (ConfigurableApplicationContext application = start(stack, logins(stack))) {
			twoLetters(application, "SEK");
			signIn(page(application) + "?operation=billOrder&key=SEK-0");
			exportAndDiscard("ada");

			Http ada = Http.to(application).as("ada", "lovelace");
			assertThat(ada.send("POST", PAGE + "/billOrder", "{\"action\":\"discard\"}").statusCode()).isIn(401, 403);
			application.getBean(ExchangeRates.class).put("SEK", BigDecimal.ONE);
			JsonNode replay = documentedCurl(page(application), directory);
			assertThat(Stream.of("principal", "succeeded").map((field) -> replay.path(field).asString()))
				.containsExactly("ada", "1");

			this.browser.signOut();
			this.browser.awaitText("You are no longer signed in.");
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "servlet", "reactive" })
	void worksBehindALoginOnAManagementPort(String stack) throws IOException {
		try (ConfigurableApplicationContext application = start(stack, logins(stack), OWN_PORT)) {
			twoLetters(application, "PLN");
			signIn(managementPort(application) + "/ops/deadletters?operation=billOrder&key=PLN-0");
			exportAndDiscard("ada");
		}
	}

	@Test
	void worksWithTheCsrfSettingsOfASinglePageApplicationBelowAContextPathAndTellsOfAMissingRole() throws IOException {
		try (ConfigurableApplicationContext application = start("servlet", logins("servlet"), "spa=true",
				"server.servlet.context-path=/shop")) {
			twoLetters(application, "NOK");
			String address = Http.to(application).base() + "/shop" + PAGE + "?operation=billOrder&key=NOK-0";
			signIn(address, "rita", "reads");
			this.browser.click(labelled("Discard all that match"));
			this.browser.awaitIn("dialog", "You are not allowed to do this.");
			this.browser.signOut();
			signIn(address);
			exportAndDiscard("ada");
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "servlet", "reactive" })
	void worksUnsecuredOnAManagementPortBehindAPrefixButNotFromAnotherSite(String stack) throws IOException {
		try (ConfigurableApplicationContext application = start(stack, List.of(), OWN_PORT);
				Site site = new Site(managementPort(application))) {
			twoLetters(application, "DKK");
			DeadLetters letters = application.getBean(DeadLetters.class);
			int actions = letters.history("billOrder").size();
			this.browser.open(site.address());
			assertThat(
					this.browser.script(OTHER_SITES_SCRIPT, managementPort(application) + "/ops/deadletters/billOrder")
						.valueStream()
						.map(JsonNode::asString))
				.hasSize(10)
				.startsWith("rejected", "rejected", "fulfilled");
			Http api = new Http(managementPort(application) + "/ops/deadletters",
					List.of("Content-Type", "application/json"));
			Http.Answer mixed = api.post("/billOrder?dryRun=true", "{\"action\":\"discard\"}");
			assertThat(mixed.status()).isEqualTo(400);
			assertThat(mixed.at("/reason")).contains("Put all of its arguments in the body");
			assertThat(api.post("/billOrder?action=discard&dryRun=true", "").at("/records")).isEqualTo("2");
			assertThat(letters.history("billOrder")).hasSize(actions);
			assertThat(this.browser.errors()).anyMatch((error) -> error.contains("CORS"));

			String page = site.address() + Site.PREFIX + "/ops/deadletters";
			this.browser.open(page + "/");
			this.browser.click(BILLING + " h2 a");
			this.browser.type("[name=key]", "DKK-0" + Browser.ENTER);
			exportAndDiscard("anonymous");
			assertThat(this.browser.address()).isEqualTo(page + "?operation=billOrder&key=DKK-0");
			assertThat(this.browser.script("return performance.getEntriesByType('resource').map((each) => each.name)")
				.valueStream()).isNotEmpty().allMatch((address) -> address.asString().startsWith(page));
			assertThat(new Http(page, List.of("Accept", "text/html")).send("GET", "", "")
				.headers()
				.firstValue("Content-Security-Policy")).get()
				.asString()
				.contains("default-src 'none'", "frame-ancestors 'none'")
				.doesNotContain("unsafe");
		}
	}

	@Test
	void readOnlyAccessOffersTheExportAlone() throws IOException {
		try (ConfigurableApplicationContext application = start("servlet", List.of(),
				"management.endpoint.deadletters.access=read-only")) {
			twoLetters(application, "CZK");
			this.browser.open(page(application) + "?operation=billOrder");
			this.browser.click(".letters thead input");
			this.browser.awaitText("Read-only", "2 ticked", "2 pending letters");
			this.browser.screenshot("read-only");
			assertThat(this.browser.texts("button")).containsOnly("Search", "More", "Export", "Clear");
			act("Export the ticked letters", "");
			assertThat(this.browser.downloaded("billOrder.jsonl")).hasSize(2);
		}
	}

	private ConfigurableApplicationContext start(String stack, List<Class<?>> sources, String... properties) {
		return start(sources,
				Stream
					.concat(Stream.of("spring.main.web-application-type=" + stack,
							"spring.autoconfigure.exclude=" + TOMCAT_MANAGEMENT), Stream.of(properties))
					.toArray(String[]::new));
	}

	private static List<Class<?>> logins(String stack) {
		return List.of(stack.equals("servlet") ? Logins.Servlet.class : Logins.Reactive.class);
	}

	private static String managementPort(ConfigurableApplicationContext application) {
		return "http://127.0.0.1:" + application.getEnvironment().getProperty("local.management.port");
	}

	private void twoLetters(ConfigurableApplicationContext application, String currency) {
		DeadLetters letters = application.getBean(DeadLetters.class);
		letters.discard("billOrder", DeadLetters.ALL).await(Duration.ofMinutes(1));
		orders(currency, 2);
		Browser.eventually().until(() -> letters.list("billOrder", 10, null).records().size() == 2);
	}

	private void signIn(String address) {
		signIn(address, "ada", "lovelace");
	}

	private void signIn(String address, String user, String password) {
		this.browser.open(address);
		this.browser.type("#username", user);
		this.browser.type("#password", password + Browser.ENTER);
	}

	private void exportAndDiscard(String principal) throws IOException {
		this.browser.awaitText("1 pending letter, 1 cause");
		act("Export all that match", "");
		assertThat(this.browser.downloaded("billOrder.jsonl")).singleElement().asString().contains("-0");
		act("Discard all that match", "Cancelled");
		this.browser.awaitText("Discard on billOrder by " + principal + ": done.", "No pending letter matches");
	}

	/** Run the shell example of the page's documentation, and return what it prints. */
	private static JsonNode documentedCurl(String address, Path directory) throws Exception {
		Stream.of("curl", "jq").forEach(Browser::require);
		String example = Files.readString(Path.of("../docs/page.md")).split("```sh\nurl=.*\n")[1].split("```")[0];
		ProcessBuilder shell = new ProcessBuilder("sh", "-ec", example).directory(directory.toFile())
			.redirectError(directory.resolve("errors").toFile());
		shell.environment().putAll(Map.of("url", address, "PASSWORD", "lovelace", "no_proxy", "127.0.0.1"));
		Process process = shell.start();
		String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
		assertThat(process.waitFor()).as("%s", Files.readString(directory.resolve("errors"))).isZero();
		return JsonMapper.shared().readTree(output);
	}

}
