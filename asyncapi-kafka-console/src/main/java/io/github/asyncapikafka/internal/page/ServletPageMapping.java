package io.github.asyncapikafka.internal.page;

import java.io.IOException;
import java.util.Objects;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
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
		setUrlMap(page.mappedTo((HttpRequestHandler) this::serve));
		setOrder(Page.ORDER);
	}

	@Override
	protected @Nullable Object getHandlerInternal(HttpServletRequest request) throws Exception {
		return (part(request) != null) ? super.getHandlerInternal(request) : null;
	}

	private static @Nullable Part part(HttpServletRequest request) {
		return HttpMethod.GET.matches(request.getMethod())
				? Part.of(request.getParameter(Part.PARAMETER), request.getHeader(HttpHeaders.ACCEPT)) : null;
	}

	private void serve(HttpServletRequest request, HttpServletResponse response) throws IOException {
		Part part = Objects.requireNonNull(part(request));
		byte[] content = this.page.content(part, (part == Part.CSRF) ? csrf(request) : null);
		Page.HEADERS.forEach(response::setHeader);
		response.setContentType(part.contentType());
		response.getOutputStream().write(content);
	}

	private static Page.@Nullable Csrf csrf(HttpServletRequest request) {
		Object attribute = request.getAttribute(CSRF_ATTRIBUTE);
		if (attribute == null) {
			return null;
		}
		CsrfToken token = (CsrfToken) attribute;
		return new Page.Csrf(token.getHeaderName(), token.getToken());
	}

}
