package io.github.asyncapikafka.internal.page;

import java.io.IOException;
import java.util.Map;
import java.util.Objects;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

import org.springframework.http.server.ServletServerHttpRequest;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.HttpRequestHandler;
import org.springframework.web.servlet.handler.SimpleUrlHandlerMapping;

/**
 * Serves one {@link Route} of the {@link Page} on Spring MVC.
 */
final class ServletPageMapping extends SimpleUrlHandlerMapping {

	/** By name, since Spring Security may be absent. */
	private static final String CSRF_ATTRIBUTE = "org.springframework.security.web.csrf.CsrfToken";

	private final Page page;

	private final Route route;

	ServletPageMapping(Page page, Route route) {
		this.route = route;
		this.page = page;
		setUrlMap(page.urlMap(route, (HttpRequestHandler) this::serve));
		setOrder(Page.ORDER);
	}

	@Override
	protected @Nullable Object getHandlerInternal(HttpServletRequest request) throws Exception {
		Object handler = this.route.method().matches(request.getMethod()) ? super.getHandlerInternal(request) : null;
		return (handler != null && this.route.answer(new ServletServerHttpRequest(request)) != null) ? handler : null;
	}

	private void serve(HttpServletRequest request, HttpServletResponse response) throws IOException {
		Part part = Objects.requireNonNull(this.route.answer(new ServletServerHttpRequest(request)));
		byte[] content = this.page.content(part, (part == Part.CSRF) ? csrf(request) : Map.of());
		response.setStatus(part.status().value());
		Page.HEADERS.forEach(response::setHeader);
		response.setContentType(part.contentType());
		response.getOutputStream().write(content);
	}

	private static Map<String, String> csrf(HttpServletRequest request) {
		// Spring Security's class is loaded only if there is a token
		Object attribute = request.getAttribute(CSRF_ATTRIBUTE);
		return (attribute != null && attribute instanceof CsrfToken token)
				? Map.of("header", token.getHeaderName(), "token", token.getToken()) : Map.of();
	}

}
