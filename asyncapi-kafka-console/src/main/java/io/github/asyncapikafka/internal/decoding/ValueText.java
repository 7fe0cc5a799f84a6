package io.github.asyncapikafka.internal.decoding;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Writes what a deserializer returns as text, and as JSON where it can, so that one
 * masking function serves every format. Avro and Protobuf are known by name, since the
 * application may have neither.
 */
final class ValueText {

	private static final String AVRO = "org.apache.avro.generic.GenericContainer";

	private static final String PROTOBUF = "com.google.protobuf.MessageOrBuilder";

	/**
	 * A page is cut by the size of its bytes, so their text must not be out of all
	 * proportion.
	 */
	private static final int MOST_GROWTH = 50;

	private static final int ALWAYS_SHOWN = 64 * 1024;

	private ValueText() {
	}

	static Decoded of(@Nullable Object value, byte[] bytes) {
		String text = (value != null) ? text(value) : null;
		if (text == null || text.equals(new String(bytes, StandardCharsets.UTF_8))) {
			return Decoded.NOTHING;
		}
		return (text.length() > ALWAYS_SHOWN + (long) MOST_GROWTH * bytes.length)
				? Decoded.problem("The decoded value has " + text.length() + " characters, which are too many to show.")
				: new Decoded(text, null);
	}

	private static @Nullable String text(Object value) {
		byte[] bytes = (value instanceof ByteBuffer buffer) ? WireRecords.copy(buffer)
				: (value instanceof Bytes wrapped) ? wrapped.get() : (value instanceof byte[] array) ? array : null;
		if (bytes != null) {
			return DeadLetter.isText(bytes) ? new String(bytes, StandardCharsets.UTF_8) : null;
		}
		if (value instanceof CharSequence || is(value.getClass(), AVRO)) {
			return value.toString();
		}
		try {
			String json = JsonMapper.shared()
				.writeValueAsString(is(value.getClass(), PROTOBUF) ? protobuf(value) : value);
			return (json.equals("{}") && !is(value.getClass(), PROTOBUF)) ? value.toString() : json;
		}
		catch (JacksonException | ReflectiveOperationException ex) {
			return value.toString();
		}
	}

	/** Protobuf's own text escapes all but ASCII, which no search would find. */
	private static Object protobuf(Object value) throws ReflectiveOperationException {
		if (is(value.getClass(), PROTOBUF)) {
			Map<Object, Object> fields = new LinkedHashMap<>();
			for (Map.Entry<?, ?> field : ((Map<?, ?>) call(value, PROTOBUF, "getAllFields")).entrySet()) {
				fields.put(field.getKey().getClass().getMethod("getName").invoke(field.getKey()),
						protobuf(field.getValue()));
			}
			return fields;
		}
		if (value instanceof List<?> repeated) {
			List<Object> items = new ArrayList<>();
			for (Object item : repeated) {
				items.add(protobuf(item));
			}
			return items;
		}
		if (value instanceof Iterable) {
			return call(value, "com.google.protobuf.ByteString", "toByteArray");
		}
		return (value instanceof Number || value instanceof Boolean) ? value : value.toString();
	}

	private static Object call(Object target, String type, String method) throws ReflectiveOperationException {
		return Class.forName(type, false, target.getClass().getClassLoader()).getMethod(method).invoke(target);
	}

	private static boolean is(@Nullable Class<?> type, String name) {
		return type != null && (type.getName().equals(name) || is(type.getSuperclass(), name)
				|| Stream.of(type.getInterfaces()).anyMatch((parent) -> is(parent, name)));
	}

}
