package io.github.asyncapikafka.internal.page;

import org.springframework.web.util.ServletRequestPathUtils;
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
 * Serves the {@link Page} on Spring MVC.
 */
final class ServletPageMapping extends SimpleUrlHandlerMapping {

	/** By name, since Spring Security may be absent. */
	private static final String CSRF_ATTRIBUTE = "org.springframework.security.web.csrf.CsrfToken";

	private final Page page;

	ServletPageMapping(Page page) {
		this.page = page;
		setUrlMap(page.urlMap((HttpRequestHandler) this::serve));
		setOrder(Page.ORDER);
	}

	@Override
	protected @Nullable Object getHandlerInternal(HttpServletRequest request) throws Exception {
		Object handler = super.getHandlerInternal(request);
		return (handler != null && answer(request) != null) ? handler : null;
	}

	private @Nullable Part answer(HttpServletRequest request) {
		return this.page.answer(new ServletServerHttpRequest(request),
				ServletRequestPathUtils.getParsedRequestPath(request));
	}

	private void serve(HttpServletRequest request, HttpServletResponse response) throws IOException {
		Part part = Objects.requireNonNull(answer(request));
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
