package io.github.asyncapikafka.internal.page;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.web.EndpointMapping;
import org.springframework.boot.actuate.endpoint.web.ExposableWebEndpoint;
import org.springframework.boot.actuate.endpoint.web.WebEndpointsSupplier;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpRequest;
import org.springframework.http.server.RequestPath;
import org.springframework.util.MultiValueMap;
import org.springframework.util.StringUtils;
import org.springframework.web.util.UriComponentsBuilder;

/**
 * Where the page is and what it answers, on either web stack.
 */
final class Page {

	/** Ahead of Actuator's own mapping. */
	static final int ORDER = -101;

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

	/** Map the endpoint's own path, and all below it, to a handler. */
	Map<String, Object> urlMap(Object handler) {
		return this.paths.stream().collect(Collectors.toMap((path) -> path + "/**", (path) -> handler));
	}

	/**
	 * Return the answer to a request that is mapped here.
	 * @param path the request's path
	 * @return the answer, or {@code null} to leave it to the endpoint
	 */
	@Nullable Part answer(HttpRequest request, RequestPath path) {
		HttpHeaders headers = request.getHeaders();
		MultiValueMap<String, String> query = UriComponentsBuilder.fromUri(request.getURI()).build().getQueryParams();
		String within = StringUtils.uriDecode(path.pathWithinApplication().value(), StandardCharsets.UTF_8);
		if (request.getMethod() == HttpMethod.GET
				&& this.paths.contains(StringUtils.trimTrailingCharacter(within, '/'))) {
			return Part.of(query.getFirst("part"), headers.getFirst(HttpHeaders.ACCEPT));
		}
		// Over HTTP/2, no header need announce a body
		boolean hasBody = headers.getContentLength() > 0 || headers.containsHeader(HttpHeaders.TRANSFER_ENCODING);
		boolean mayHaveBody = hasBody || headers.getContentLength() < 0;
		boolean hasQuery = !Set.of("_csrf").containsAll(query.keySet());
		boolean refused = (request.getMethod() == HttpMethod.POST) ? mayHaveBody && hasQuery
				: request.getMethod() == HttpMethod.DELETE && hasBody;
		return refused ? Part.REFUSAL : null;
	}

	/**
	 * Return an answer's body.
	 * @param csrf Spring Security's {@code token} and the {@code header} that takes it,
	 * if there is one
	 */
	byte[] content(Part part, Map<String, String> csrf) {
		String text = switch (part) {
			case DOCUMENT -> PageFiles.document();
			case STYLE -> PageFiles.style();
			case SCRIPT -> PageFiles.script();
			case OVERVIEW -> JsonMapper.shared().writeValueAsString(this.overview.describe(this.readOnly));
			case CSRF -> JsonMapper.shared().writeValueAsString(csrf);
			case REFUSAL -> "{\"reason\":\"A POST with a body takes no query parameters. "
					+ "Put all of its arguments in the body, and those of a DELETE in the query.\"}";
		};
		return text.getBytes(StandardCharsets.UTF_8);
	}

}
