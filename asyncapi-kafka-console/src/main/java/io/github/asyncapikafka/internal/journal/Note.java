package io.github.asyncapikafka.internal.journal;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;

import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

import org.springframework.util.Assert;

/**
 * One record of a journal, in stored format 2. Every release must go on reading it. The
 * key is {@code 2/<type>/<subject>}, and the value is JSON. Compaction keeps the offset
 * of a key's last record, so whatever counts by its order has a key that is written once.
 *
 * @param type what it says
 * @param subject an action's id, then the block's name for marks; the scope of a floor or
 * an origin
 * @param value the JSON, or {@code null} to delete the key
 */
record Note(Type type, String subject, @Nullable JsonNode value) {

	private static final String FORMAT = "2";

	/**
	 * Version 0.2.0 warns of each record that it cannot read, so an origin is stored as
	 * the progress of an action that does not exist.
	 */
	private static final String ORIGIN_PREFIX = "2/progress/origin/";

	/**
	 * Version 0.2.0 refuses a selection with this field, so it is stored beside the
	 * others.
	 */
	private static final String TAKEN_BY = "takenBy";

	/** A bookmark is stored in the same way. */
	private static final String BOOKMARK_PREFIX = "2/progress/bookmark/";

	private static final JsonMapper JSON = JsonMapper.shared();

	/**
	 * Decode a record.
	 * @throws RuntimeException if it is no note
	 */
	static Note read(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
		String text = StandardCharsets.UTF_8.decode(record.key()).toString();
		String[] key = text.split("/", 3);
		Assert.isTrue(key[0].equals(FORMAT), "Unknown format");
		byte[] value = WireRecords.copy(record.value());
		JsonNode json = (value != null) ? JSON.readTree(value) : null;
		if (text.startsWith(BOOKMARK_PREFIX)) {
			return new Note(Type.BOOKMARK, text.substring(BOOKMARK_PREFIX.length()), json);
		}
		return text.startsWith(ORIGIN_PREFIX) ? new Note(Type.ORIGIN, text.substring(ORIGIN_PREFIX.length()), json)
				: new Note(constant(Type.class, key[1]), key[2], json);
	}

	ProducerRecord<byte[], byte[]> write(String topic) {
		String key = (this.type == Type.ORIGIN) ? ORIGIN_PREFIX + this.subject : (this.type == Type.BOOKMARK)
				? BOOKMARK_PREFIX + this.subject : String.join("/", FORMAT, Text.lowerCase(this.type), this.subject);
		return new ProducerRecord<>(topic, 0, key.getBytes(StandardCharsets.UTF_8),
				(this.value != null) ? JSON.writeValueAsBytes(this.value) : null);
	}

	Note deleted() {
		return new Note(this.type, this.subject, null);
	}

	static Note of(Intent intent) {
		ObjectNode value = object(intent.scope(), intent.dlqId()).put("action", Text.lowerCase(intent.kind()))
			.put("principal", intent.principal())
			.put("reason", intent.reason())
			.put("startedAt", intent.startedAt().toString());
		ObjectNode selection = value.putObject("selection");
		intent.selection().forEach((name, text) -> (name.equals(TAKEN_BY) ? value : selection).put(name, text));
		if (intent.value() != null) {
			value.put("value", Base64.getEncoder().encodeToString(intent.value()));
		}
		return new Note(Type.ACTION, intent.id(), value);
	}

	Intent intent() {
		Map<String, String> selection = new TreeMap<>();
		field("selection").forEachEntry((name, value) -> selection.put(name, value.asString()));
		optional(TAKEN_BY).ifPresent((id) -> selection.put(TAKEN_BY, id));
		return new Intent(this.subject, scope(), dlqId(), constant(DeadLetterAction.Kind.class, text("action")),
				text("principal"), field("reason").stringValue(null), selection, Instant.parse(text("startedAt")),
				optional("value").map(Base64.getDecoder()::decode).orElse(null));
	}

	static Note of(String id, ActionStatus status) {
		return new Note((status.state() == Progress.State.RUNNING) ? Type.PROGRESS : Type.END, id,
				JSON.createObjectNode()
					.put("state", Text.lowerCase(status.state()))
					.put("records", status.records())
					.put("total", status.total())
					.put("succeeded", status.succeeded())
					.put("failed", status.failed())
					.put("problem", status.problem()));
	}

	ActionStatus status() {
		return new ActionStatus(constant(Progress.State.class, text("state")), field("records").asLong(),
				field("total").asLong(), field("succeeded").asLong(), field("failed").asLong(),
				field("problem").stringValue(null));
	}

	static Note of(String id, Block block) {
		return new Note(Type.MARKS, id + "/" + block.name(),
				JSON.createObjectNode()
					.put("dlqId", block.dlqId().toString())
					.put("partition", block.partition())
					.put("start", block.start())
					.put("bitmap", Base64.getEncoder().encodeToString(block.bitmap())));
	}

	Block block() {
		return new Block(dlqId(), field("partition").asInt(), field("start").asLong(),
				Base64.getDecoder().decode(text("bitmap")));
	}

	static Note of(Floor floor) {
		Scope scope = floor.scope();
		ObjectNode value = object(scope, floor.dlqId());
		ObjectNode offsets = value.putObject("offsets");
		floor.offsets().forEach((partition, offset) -> offsets.put(partition.toString(), offset));
		return new Note(Type.FLOOR, subject(scope), value);
	}

	Floor floor() {
		Map<Integer, Long> offsets = new HashMap<>();
		field("offsets").forEachEntry((partition, offset) -> offsets.put(Integer.valueOf(partition), offset.asLong()));
		return new Floor(scope(), dlqId(), offsets);
	}

	static Note of(Origin origin) {
		Scope scope = origin.scope();
		return new Note(Type.ORIGIN, subject(scope),
				JSON.createObjectNode()
					.put("dlq", scope.dlq())
					.put("topic", scope.topic())
					.put("groupId", scope.groupId())
					.put("journalId", origin.journalId().toString())
					.put("uncertainUntil", origin.uncertainUntil())
					.put("version", origin.version()));
	}

	Origin origin() {
		return new Origin(scope(), Uuid.fromString(text("journalId")), field("uncertainUntil").asLong(),
				field("version").asLong());
	}

	static Note of(Bookmark bookmark) {
		ObjectNode value = object(bookmark.scope(), bookmark.dlqId()).put("exclusive", bookmark.exclusive());
		ObjectNode partitions = value.putObject("partitions");
		bookmark.ends().forEach((partition, end) -> {
			ArrayNode open = partitions.putObject(partition.toString()).put("end", end).putArray("open");
			LongStream
				.iterate(bookmark.open().next(partition, 0), (offset) -> offset >= 0,
						(offset) -> bookmark.open().next(partition, offset + 1))
				.forEach(open::add);
		});
		return new Note(Type.BOOKMARK, subject(bookmark.scope()) + (bookmark.exclusive() ? "" : "/shared"), value);
	}

	Bookmark bookmark() {
		Map<Integer, Long> ends = new HashMap<>();
		OffsetSet open = new OffsetSet();
		field("partitions").forEachEntry((name, partition) -> {
			ends.put(Integer.valueOf(name), partition.required("end").asLong());
			partition.required("open").forEach((offset) -> open.add(Integer.parseInt(name), offset.asLong()));
		});
		return new Bookmark(scope(), field("exclusive").asBoolean(), dlqId(), ends, open);
	}

	static Note stop(String id, String principal) {
		return new Note(Type.STOP, id, JSON.createObjectNode().put("principal", principal));
	}

	static Note bare(Type type, String subject) {
		return new Note(type, subject, JSON.createObjectNode());
	}

	String text(String name) {
		return field(name).stringValue();
	}

	private Optional<String> optional(String name) {
		return Objects.requireNonNull(this.value).optional(name).map(JsonNode::stringValue);
	}

	private JsonNode field(String name) {
		return Objects.requireNonNull(this.value).required(name);
	}

	private Scope scope() {
		return new Scope(text("dlq"), text("topic"), text("groupId"));
	}

	private Uuid dlqId() {
		return Uuid.fromString(text("dlqId"));
	}

	private static ObjectNode object(Scope scope, Uuid dlqId) {
		return JSON.createObjectNode()
			.put("dlq", scope.dlq())
			.put("dlqId", dlqId.toString())
			.put("topic", scope.topic())
			.put("groupId", scope.groupId());
	}

	private static String subject(Scope scope) {
		return String.join("/", scope.dlq(), scope.topic(), scope.groupId());
	}

	private static <E extends Enum<E>> E constant(Class<E> type, String name) {
		return Enum.valueOf(type, name.toUpperCase(Locale.ROOT));
	}

	enum Type {

		/** An action asks for the lease. */
		ACTION,

		/** It has the lease, and is alive. */
		PROGRESS,

		/** It has taken some letters. */
		MARKS,

		/** Somebody asks it to stop. */
		STOP,

		/** Its own instance has ended it. */
		END,

		/** Another instance has given it up. */
		CLOSED,

		/** See {@link Bookmark}. */
		BOOKMARK,

		/** See {@link Floor}. */
		FLOOR,

		/** Written only to learn the broker's time. */
		CLOCK,

		/** See {@link Origin}. */
		ORIGIN

	}

}
