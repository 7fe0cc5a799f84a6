package io.github.asyncapikafka.internal.page;

import java.util.regex.Pattern;

import io.github.asyncapikafka.internal.document.Text;
import org.jspecify.annotations.Nullable;

import org.springframework.http.HttpStatus;

/**
 * What a GET of the endpoint's own path can ask of the page. The query tells the parts
 * apart, so that none takes an operation's path, and the page finds them behind any
 * proxy.
 */
enum Part {

	DOCUMENT("text/html"), SCRIPT("text/javascript"), STYLE("text/css"), OVERVIEW("application/json"),
	CSRF("application/json"),

	/**
	 * The answer to an action that has both a query and a body. Actuator drops the query
	 * before the endpoint sees it, so {@code ?dryRun=true} or {@code ?key=...} would
	 * discard everything. This part cannot be asked for.
	 */
	REFUSAL("application/json");

	/** {@code HttpURLConnection} also asks for HTML first, and for GIF next. */
	private static final Pattern BROWSER = Pattern.compile("\\s*text/html\\s*(,(?! image/gif).*|;.*)?",
			Pattern.CASE_INSENSITIVE);

	private final String mediaType;

	Part(String mediaType) {
		this.mediaType = mediaType;
	}

	String contentType() {
		return this.mediaType + ";charset=UTF-8";
	}

	HttpStatus status() {
		return (this == REFUSAL) ? HttpStatus.BAD_REQUEST : HttpStatus.OK;
	}

	/** Return the part that is asked for, or {@code null} to leave it to the endpoint. */
	static @Nullable Part of(@Nullable String parameter, @Nullable String accept) {
		if (parameter == null) {
			return (accept != null && BROWSER.matcher(accept).matches()) ? DOCUMENT : null;
		}
		return Text.constant(values(), parameter).filter((part) -> part != REFUSAL).orElse(null);
	}

}
