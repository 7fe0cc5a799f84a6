package io.github.asyncapikafka.internal.page;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import tools.jackson.databind.json.JsonMapper;

import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.web.EndpointMapping;
import org.springframework.boot.actuate.endpoint.web.ExposableWebEndpoint;
import org.springframework.boot.actuate.endpoint.web.WebEndpointsSupplier;
import org.springframework.core.io.ClassPathResource;

/**
 * Where the page is and what it answers, on either web stack.
 */
final class Page {

	/** Ahead of Actuator's own mapping. */
	static final int ORDER = -101;

	private static final String RESOURCES = "io/github/asyncapikafka/internal/page/";

	static final Map<String, String> HEADERS = Map.of("Content-Security-Policy",
			"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
					+ "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
			"X-Content-Type-Options", "nosniff", "Referrer-Policy", "same-origin", "Cache-Control", "no-store", "Vary",
			"Accept");

	private final List<String> paths;

	private final boolean readOnly;

	private final Overview overview;

	Page(WebEndpointsSupplier endpoints, String basePath, Overview overview) {
		// Actuator has already left out what is not exposed, or has no access
		List<ExposableWebEndpoint> exposed = endpoints.getEndpoints()
			.stream()
			.filter((endpoint) -> endpoint.getEndpointId().equals(EndpointId.of("deadletters")))
			.toList();
		this.paths = exposed.stream()
			.map((endpoint) -> new EndpointMapping(basePath).createSubPath(endpoint.getRootPath()))

			.toList();
		this.readOnly = exposed.stream()
			.flatMap((endpoint) -> endpoint.getOperations().stream())
			.noneMatch((operation) -> operation.getType() == OperationType.WRITE);
		this.overview = overview;
	}

	Map<String, Object> urlMap(Route route, Object handler) {
		return this.paths.stream()
			.flatMap(route::patterns)
			.collect(Collectors.toMap((path) -> path, (path) -> handler));
	}

	/**
	 * Return an answer's body.
	 * @param csrf Spring Security's {@code token} and the {@code header} that takes it,
	 * if there is one
	 */
	byte[] content(Part part, Map<String, String> csrf) {
		String text = switch (part) {
			case DOCUMENT -> read("page.html");
			case STYLE -> read("page.css");
			// One module, whose files share a scope
			case SCRIPT -> Stream.of("dom", "format", "api", "actions", "overview", "letters", "letter", "app")
				.map((name) -> read(name + ".js"))
				.collect(Collectors.joining("\n"));
			case OVERVIEW -> JsonMapper.shared().writeValueAsString(this.overview.describe(this.readOnly));
			case CSRF -> JsonMapper.shared().writeValueAsString(csrf);
			case REFUSAL -> "{\"reason\":\"A POST with a body takes no query parameters. "
					+ "Put all of its arguments in the body.\"}";
		};
		return text.getBytes(StandardCharsets.UTF_8);
	}

	private static String read(String name) {
		try {
			return new ClassPathResource(RESOURCES + name, Page.class.getClassLoader())
				.getContentAsString(StandardCharsets.UTF_8);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

}
