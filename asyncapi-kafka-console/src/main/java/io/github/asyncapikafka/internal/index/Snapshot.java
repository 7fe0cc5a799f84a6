package io.github.asyncapikafka.internal.index;

import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;

import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.internal.journal.OffsetSet;
import org.apache.kafka.common.Uuid;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a dry run counted, in a token that any instance can read. Letters never change,
 * and a limit takes the first matches of each partition, so these few facts give exactly
 * the same letters again.
 *
 * @param operation the operation's id
 * @param dlqId the DLQ's topic id
 * @param version the journal's version; letters that later actions took are left out
 * @param ends the offset after the last counted letter of each partition
 * @param selection the selection, with its state
 * @param count how many letters there were
 */
public record Snapshot(String operation, Uuid dlqId, long version, Map<Integer, Long> ends, Selection selection,
		long count) {

	private static final JsonMapper JSON = JsonMapper.shared();

	public static Snapshot of(QueueView view, Selection selection, OffsetSet counted) {
		return new Snapshot(view.queue().id(), view.dlq().topicId(), view.journal().version(),
				counted.partitions()
					.stream()
					.collect(Collectors.toMap(Function.identity(), (partition) -> counted.last(partition) + 1)),
				selection, counted.size());
	}

	static Snapshot read(String token) {
		try {
			JsonNode node = JSON.readTree(Base64.getUrlDecoder().decode(token));
			Map<Integer, Long> ends = new HashMap<>();
			node.required("ends").forEachEntry((partition, end) -> ends.put(Integer.valueOf(partition), end.asLong()));
			Map<String, String> fields = new HashMap<>();
			node.required("selection").forEachEntry((name, value) -> fields.put(name, value.asString()));
			return new Snapshot(node.required("operation").asString(),
					Uuid.fromString(node.required("dlqId").asString()), node.required("version").asLong(), ends,
					new Selection(fields), node.path("count").asLong(Long.MAX_VALUE));
		}
		catch (JacksonException | IllegalArgumentException ex) {
			throw DeadLetterException.invalid("'snapshot' must be the token of a dry run.");
		}
	}

	public String token() {
		ObjectNode node = JSON.createObjectNode()
			.put("operation", this.operation)
			.put("dlqId", this.dlqId.toString())
			.put("version", this.version)
			.put("count", this.count);
		ObjectNode ends = node.putObject("ends");
		this.ends.forEach((partition, end) -> ends.put(partition.toString(), end));
		this.selection.fields().forEach(node.putObject("selection")::put);
		return Base64.getUrlEncoder().withoutPadding().encodeToString(JSON.writeValueAsBytes(node));
	}

	/** Return which offsets of each partition are counted and still untouched. */
	IntFunction<LongPredicate> offsets(QueueView view) {
		OffsetSet taken = view.states().takenSince(this.version);
		return (partition) -> {
			long end = this.ends.getOrDefault(partition, 0L);
			LongPredicate isTaken = taken.in(partition);
			boolean same = view.dlq().continues(this.dlqId, partition, end);
			return (offset) -> same && offset < end && !isTaken.test(offset);
		};
	}

}
