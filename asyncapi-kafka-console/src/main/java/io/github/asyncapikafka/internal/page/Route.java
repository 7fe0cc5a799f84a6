package io.github.asyncapikafka.internal.page;

import java.util.Set;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpRequest;
import org.springframework.util.MultiValueMap;
import org.springframework.web.util.UriComponentsBuilder;

/**
 * The requests below the endpoint's path that are answered here, and not by Actuator.
 */
enum Route {

	/** A GET of the endpoint's own path that asks for a part of the page. */
	PAGE,

	/**
	 * An action that has both a query and a body, which is refused. Actuator drops the
	 * query before the endpoint sees it, so {@code ?dryRun=true} or {@code ?key=...}
	 * would discard everything.
	 */
	ACTION_WITH_QUERY;

	HttpMethod method() {
		return (this == PAGE) ? HttpMethod.GET : HttpMethod.POST;
	}

	Stream<String> patterns(String endpoint) {
		return (this == PAGE) ? Stream.of(endpoint, endpoint + "/") : Stream.of(endpoint + "/**");
	}

	/** Return the answer to a request, or {@code null} to leave it to the endpoint. */
	@Nullable Part answer(HttpRequest request) {
		HttpHeaders headers = request.getHeaders();
		MultiValueMap<String, String> query = UriComponentsBuilder.fromUri(request.getURI()).build().getQueryParams();
		if (this == PAGE) {
			return Part.of(query.getFirst("part"), headers.getFirst(HttpHeaders.ACCEPT));
		}
		boolean hasBody = headers.getContentLength() > 0 || headers.containsHeader(HttpHeaders.TRANSFER_ENCODING);
		return (hasBody && !Set.of("_csrf").containsAll(query.keySet())) ? Part.REFUSAL : null;
	}

}
