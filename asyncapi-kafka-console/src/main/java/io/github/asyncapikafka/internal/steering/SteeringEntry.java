package io.github.asyncapikafka.internal.steering;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

import io.github.asyncapikafka.deadletter.Progress;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.deadletter.SteeringAction;
import io.github.asyncapikafka.deadletter.SteeringRequest;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.journal.Scope;
import io.github.asyncapikafka.internal.settle.Directive;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * All that a journal has on one steering action, in stored format 3. Each part is a
 * record with a JSON value, and a key that 0.2.0 takes for the progress of an action that
 * it does not know: {@code 2/progress/steering/<id>} for the request, then
 * {@code /records} for the records that it takes, and {@code /answer/<instance>} for each
 * confirmation.
 */
final class SteeringEntry {

	static final String KEY_PREFIX = "2/progress/steering/";

	static final JsonMapper JSON = JsonMapper.shared();

	/** For how long instances confirm an action, and take the records that it names. */
	static final Duration LIFETIME = Duration.ofMinutes(10);

	private static final String RECORDS = "records";

	private static final String ANSWER = "answer/";

	final String id;

	final Scope scope;

	final SteeringRequest request;

	/** When the broker took it. */
	final long time;

	private final long total;

	private final Map<String, Answer> answers = new ConcurrentHashMap<>();

	/** The names of the partitions that its records are in. */
	private final List<String> partitions;

	/** What the consumers are to do, until the records are deleted from the journal. */
	private volatile @Nullable Directive directive;

	SteeringEntry(String id, JsonNode value, long time) {
		this.id = id;
		this.time = time;
		this.scope = new Scope(text(value, "dlq"), text(value, "topic"), text(value, "groupId"));
		Map<String, String> selection = new HashMap<>();
		value.required("selection").forEachEntry((name, field) -> selection.put(name, field.asString()));
		this.request = new SteeringRequest(SteeringAction.Kind.valueOf(text(value, "action")), new Selection(selection),
				Long.MAX_VALUE, value.hasNonNull("rate") ? value.required("rate").asDouble() : null,
				text(value, "principal"), value.required("reason").stringValue(null));
		this.total = value.required("total").asLong();
		this.partitions = texts(value, "partitions");
	}

	/** Return the values that store an action, by their keys and in their order. */
	static Map<String, @Nullable JsonNode> write(String id, Scope scope, SteeringRequest request,
			Map<TopicPartition, Directive.Targets> targets) {
		ObjectNode value = JSON.createObjectNode()
			.put("dlq", scope.dlq())
			.put("topic", scope.topic())
			.put("groupId", scope.groupId())
			.put("action", request.kind().name())
			.put("principal", request.principal())
			.put("reason", request.reason())
			.put("rate", request.rate())
			.put("total", targets.values().stream().mapToLong((each) -> each.offsets().length).sum());
		targets.keySet().stream().map(TopicPartition::toString).forEach(value.putArray("partitions")::add);
		ObjectNode selection = value.putObject("selection");
		request.selection().fields().forEach(selection::put);
		selection.remove("snapshot");
		Map<String, @Nullable JsonNode> values = new LinkedHashMap<>();
		values.put(KEY_PREFIX + id, value);
		if (!targets.isEmpty()) {
			values.put(key(id, RECORDS), JSON.createObjectNode().put(RECORDS, TargetsCodec.write(targets)));
		}
		return values;
	}

	private static String key(String id, String part) {
		return KEY_PREFIX + id + "/" + part;
	}

	private static String text(JsonNode value, String name) {
		return value.required(name).stringValue();
	}

	private static List<String> texts(JsonNode value, String name) {
		return value.required(name).valueStream().map(JsonNode::asString).toList();
	}

	String answerKey(String instance) {
		return key(this.id, ANSWER + instance);
	}

	/** Take on a further part, or its deletion. */
	void apply(String part, @Nullable JsonNode value) {
		if (part.startsWith(ANSWER)) {
			this.answers.compute(part, (key, old) -> (value != null) ? Answer.read(value) : null);
		}
		else if (part.equals(RECORDS) && value == null) {
			this.directive = null;
		}
		else if (part.equals(RECORDS) && value != null && this.directive == null) {
			this.directive = new Directive(
					is(SteeringAction.Kind.GIVE_UP) ? Text.quote(this.request.principal()) : null,
					TargetsCodec.read(text(value, RECORDS)));
		}
	}

	boolean is(SteeringAction.Kind kind) {
		return this.request.kind() == kind;
	}

	boolean isOpen() {
		return System.currentTimeMillis() - this.time < LIFETIME.toMillis();
	}

	/** Return what the consumers have yet to do, if anything. */
	@Nullable Directive standing() {
		Directive directive = this.directive;
		if (directive == null || !isOpen()) {
			return null;
		}
		directive.partitions().stream().filter((each) -> isFinished(each.toString())).forEach(directive.finished::add);
		return isFinished() ? null : directive;
	}

	private boolean isFinished(String partition) {
		return this.answers.values().stream().anyMatch((answer) -> answer.finished().contains(partition));
	}

	private boolean isFinished() {
		return this.partitions.stream().allMatch(this::isFinished);
	}

	/** Return what this instance has to say of the action, given its members. */
	Answer answer(List<String> members) {
		Directive directive = this.directive;
		if (directive == null) {
			return new Answer(members, 0, List.of());
		}
		// This is read first, so that the count has all that a finished partition gave
		List<String> finished = directive.finished.stream().map(TopicPartition::toString).sorted().toList();
		return new Answer(members, directive.taken.get(), finished);
	}

	@Nullable Answer answerOf(String instance) {
		return this.answers.get(ANSWER + instance);
	}

	boolean isConfirmedBy(String memberId) {
		return this.answers.values().stream().anyMatch((answer) -> answer.members().contains(memberId));
	}

	/**
	 * Return the keys that are no longer needed.
	 * @param whole whether the action is to leave the history
	 */
	Stream<String> obsoleteKeys(boolean whole) {
		Stream<String> records = (this.directive != null && !isOpen()) ? Stream.of(key(this.id, RECORDS))
				: Stream.empty();
		return !whole ? records : Stream.concat(Stream.concat(records, Stream.of(KEY_PREFIX + this.id)),
				this.answers.keySet().stream().map((part) -> key(this.id, part)));
	}

	SteeringAction toAction(String operation, @Nullable List<SteeringAction.Member> unconfirmed) {
		// A new owner counts a record again that the former had only made due
		long records = Math.min(this.total, this.answers.values().stream().mapToLong(Answer::taken).sum());
		boolean done = records == this.total || isFinished();
		return new SteeringAction(this.id, operation, this.request.kind(), this.request.principal(),
				this.request.reason(), Instant.ofEpochMilli(this.time), this.request.rate(), this.request.selection(),
				done ? Progress.State.DONE : isOpen() ? Progress.State.RUNNING : Progress.State.STOPPED, records,
				this.total, unconfirmed);
	}

	/**
	 * One instance's confirmation.
	 *
	 * @param members its members of the operation's groups
	 * @param taken how many of the records it has taken
	 * @param finished the partitions in which it knows that nothing is left to do
	 */
	record Answer(List<String> members, long taken, List<String> finished) {

		static Answer read(JsonNode value) {
			return new Answer(texts(value, "members"), value.required("taken").asLong(), texts(value, "finished"));
		}

		JsonNode write() {
			ObjectNode value = JSON.createObjectNode().put("taken", this.taken);
			this.members.forEach(value.putArray("members")::add);
			this.finished.forEach(value.putArray("finished")::add);
			return value;
		}

		boolean isEmpty() {
			return this.members.isEmpty() && this.taken == 0 && this.finished.isEmpty();
		}

	}

}
