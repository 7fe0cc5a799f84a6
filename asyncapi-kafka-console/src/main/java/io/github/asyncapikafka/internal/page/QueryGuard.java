package io.github.asyncapikafka.internal.page;

import java.nio.charset.StandardCharsets;
import java.util.Set;

import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpRequest;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.server.ServletServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.HttpRequestHandler;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebHandler;
import org.springframework.web.util.UriComponentsBuilder;

/**
 * Refuses an action that has both a query and a body. Actuator drops the query before the
 * endpoint sees it, so {@code ?dryRun=true} or {@code ?key=...} would discard everything.
 */
final class QueryGuard {

	private static final String REFUSAL = "{\"reason\":\"A POST with a body takes no query parameters. "
			+ "Put all of its arguments in the body.\"}";

	private QueryGuard() {
	}

	private static boolean refuses(HttpRequest request) {
		HttpHeaders headers = request.getHeaders();
		return (headers.getContentLength() > 0 || headers.containsHeader(HttpHeaders.TRANSFER_ENCODING))
				&& !Set.of("_csrf")
					.containsAll(UriComponentsBuilder.fromUri(request.getURI()).build().getQueryParams().keySet());
	}

	static final class OnServlet extends org.springframework.web.servlet.handler.SimpleUrlHandlerMapping {

		OnServlet(Page page) {
			super(page.actionsMappedTo((HttpRequestHandler) (request, response) -> {
				response.setStatus(HttpStatus.BAD_REQUEST.value());
				response.setContentType(MediaType.APPLICATION_JSON_VALUE);
				response.getWriter().write(REFUSAL);
			}), Page.ORDER);
		}

		@Override
		protected @Nullable Object getHandlerInternal(HttpServletRequest request) throws Exception {
			Object handler = HttpMethod.POST.matches(request.getMethod()) ? super.getHandlerInternal(request) : null;
			return (handler != null && refuses(new ServletServerHttpRequest(request))) ? handler : null;
		}

	}

	static final class OnWebFlux extends org.springframework.web.reactive.handler.SimpleUrlHandlerMapping {

		OnWebFlux(Page page) {
			super(page.actionsMappedTo((WebHandler) (exchange) -> {
				ServerHttpResponse response = exchange.getResponse();
				response.setStatusCode(HttpStatus.BAD_REQUEST);
				response.getHeaders().setContentType(MediaType.APPLICATION_JSON);
				return response
					.writeWith(Mono.just(response.bufferFactory().wrap(REFUSAL.getBytes(StandardCharsets.UTF_8))));
			}), Page.ORDER);
		}

		@Override
		public Mono<Object> getHandlerInternal(ServerWebExchange exchange) {
			return HttpMethod.POST.equals(exchange.getRequest().getMethod())
					? super.getHandlerInternal(exchange).filter((handler) -> refuses(exchange.getRequest()))
					: Mono.empty();
		}

	}

}
