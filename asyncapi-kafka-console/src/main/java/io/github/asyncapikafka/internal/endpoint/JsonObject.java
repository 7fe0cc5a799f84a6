package io.github.asyncapikafka.internal.endpoint;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.internal.document.Text;
import org.jspecify.annotations.Nullable;

/**
 * Builds a JSON object. What is absent is left out.
 */
public final class JsonObject {

	public final Map<String, Object> fields = new LinkedHashMap<>();

	JsonObject put(String name, @Nullable Object value) {
		if (value != null) {
			this.fields.put(name,
					(value instanceof JsonObject object) ? object.fields : (value instanceof Enum<?> constant)
							? Text.lowerCase(constant) : (value instanceof Instant) ? value.toString() : value);
		}
		return this;
	}

	<T> JsonObject putEach(String name, List<T> items, Function<T, JsonObject> form) {
		return put(name, items.stream().map((item) -> form.apply(item).fields).toList());
	}

	JsonObject putBytes(String name, byte @Nullable [] bytes) {
		if (bytes == null) {
			return this;
		}
		boolean isText = DeadLetter.isText(bytes);
		return put(name, isText ? new String(bytes, StandardCharsets.UTF_8) : Base64.getEncoder().encodeToString(bytes))
			.put(name + "Encoding", isText ? "text" : "base64");
	}

}
