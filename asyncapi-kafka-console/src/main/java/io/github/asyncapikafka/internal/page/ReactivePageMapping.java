package io.github.asyncapikafka.internal.page;

import java.util.Objects;
import java.util.Optional;

import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.reactive.ServerHttpRequest;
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
		setUrlMap(page.mappedTo((WebHandler) this::serve));
		setOrder(Page.ORDER);
	}

	@Override
	public Mono<Object> getHandlerInternal(ServerWebExchange exchange) {
		return (part(exchange.getRequest()) != null) ? super.getHandlerInternal(exchange) : Mono.empty();
	}

	private static @Nullable Part part(ServerHttpRequest request) {
		return HttpMethod.GET.equals(request.getMethod()) ? Part.of(request.getQueryParams().getFirst(Part.PARAMETER),
				request.getHeaders().getFirst(HttpHeaders.ACCEPT)) : null;
	}

	private Mono<Void> serve(ServerWebExchange exchange) {
		Part part = Objects.requireNonNull(part(exchange.getRequest()));
		ServerHttpResponse response = exchange.getResponse();
		Page.HEADERS.forEach(response.getHeaders()::set);
		response.getHeaders().set(HttpHeaders.CONTENT_TYPE, part.contentType());
		Mono<?> token = (part == Part.CSRF) ? exchange.getAttributeOrDefault(CSRF_ATTRIBUTE, Mono.empty())
				: Mono.empty();
		return token.map((found) -> Optional.of(csrf(found)))
			.defaultIfEmpty(Optional.empty())
			// Reading the jar blocks
			.publishOn(Schedulers.boundedElastic())
			.map((csrf) -> response.bufferFactory().wrap(this.page.content(part, csrf.orElse(null))))
			.flatMap((content) -> response.writeWith(Mono.just(content)));
	}

	private static Page.Csrf csrf(Object attribute) {
		CsrfToken token = (CsrfToken) attribute;
		return new Page.Csrf(token.getHeaderName(), token.getToken());
	}

}
