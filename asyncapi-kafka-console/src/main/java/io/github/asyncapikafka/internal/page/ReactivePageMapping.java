package io.github.asyncapikafka.internal.page;

import org.springframework.http.server.reactive.ServerHttpRequest;
import java.util.Map;
import java.util.Objects;

import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.security.web.server.csrf.CsrfToken;
import org.springframework.web.reactive.handler.SimpleUrlHandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebHandler;

/**
 * Serves the {@link Page} on WebFlux.
 */
final class ReactivePageMapping extends SimpleUrlHandlerMapping {

	/** By name, since Spring Security may be absent. */
	private static final String CSRF_ATTRIBUTE = "org.springframework.security.web.server.csrf.CsrfToken";

	private final Page page;

	ReactivePageMapping(Page page) {
		this.page = page;
		setUrlMap(page.urlMap((WebHandler) this::serve));
		setOrder(Page.ORDER);
	}

	@Override
	public Mono<Object> getHandlerInternal(ServerWebExchange exchange) {
		ServerHttpRequest request = exchange.getRequest();
		return super.getHandlerInternal(exchange)
			.filter((handler) -> this.page.answer(request, request.getPath()) != null);
	}

	private Mono<Void> serve(ServerWebExchange exchange) {
		Part part = Objects.requireNonNull(this.page.answer(exchange.getRequest(), exchange.getRequest().getPath()));
		ServerHttpResponse response = exchange.getResponse();
		response.setStatusCode(part.status());
		Page.HEADERS.forEach(response.getHeaders()::set);
		response.getHeaders().set(HttpHeaders.CONTENT_TYPE, part.contentType());
		Mono<?> token = (part == Part.CSRF) ? exchange.getAttributeOrDefault(CSRF_ATTRIBUTE, Mono.empty())
				: Mono.empty();
		return token.map(ReactivePageMapping::csrf)
			.defaultIfEmpty(Map.of())
			// Reading the jar blocks
			.publishOn(Schedulers.boundedElastic())
			.map((csrf) -> response.bufferFactory().wrap(this.page.content(part, csrf)))
			.flatMap((content) -> response.writeWith(Mono.just(content)));
	}

	private static Map<String, String> csrf(Object attribute) {
		CsrfToken token = (CsrfToken) attribute;
		return Map.of("header", token.getHeaderName(), "token", token.getToken());
	}

}
