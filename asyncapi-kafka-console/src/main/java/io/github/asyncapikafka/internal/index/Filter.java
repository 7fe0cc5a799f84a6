package io.github.asyncapikafka.internal.index;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;

import io.github.asyncapikafka.deadletter.ActionRequest;
import io.github.asyncapikafka.deadletter.DeadLetter;
import io.github.asyncapikafka.deadletter.DeadLetterAction;
import io.github.asyncapikafka.deadletter.DeadLetterException;
import io.github.asyncapikafka.deadletter.Masking;
import io.github.asyncapikafka.deadletter.Selection;
import io.github.asyncapikafka.internal.decoding.Decoding;
import io.github.asyncapikafka.internal.document.Text;
import io.github.asyncapikafka.internal.journal.Contents;
import io.github.asyncapikafka.internal.journal.LetterStates;
import io.github.asyncapikafka.internal.wire.HeaderValues;
import io.github.asyncapikafka.internal.wire.RecovererHeaders;
import io.github.asyncapikafka.internal.wire.WireRecords;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.support.KafkaHeaders;

/**
 * A selection, checked and made ready to test letters with. Most fields are tested on the
 * index, and only the rest need a letter's bytes.
 */
public final class Filter {

	final Masking masking;

	private final List<Predicate<Signature>> signatures = new ArrayList<>();

	private final List<Predicate<DeadLetter>> contents = new ArrayList<>();

	/**
	 * Tests on the unmasked record, which spare a search the masking of letters that
	 * cannot match.
	 */
	private final List<BiPredicate<ConsumerRecord<ByteBuffer, ByteBuffer>, Decoding>> stored = new ArrayList<>();

	private final List<Function<QueueView, IntFunction<LongPredicate>>> offsets = new ArrayList<>();

	/** The fields, with those of a snapshot spelt out. */
	private final Map<String, String> fields = new HashMap<>();

	private final String operation;

	private IntPredicate keyHashes = (hash) -> true;

	private long from = Long.MIN_VALUE;

	private long to = Long.MAX_VALUE;

	private long counted = Long.MAX_VALUE;

	private DeadLetter.@Nullable State state;

	public Filter(String operation, Selection selection, Masking masking) {
		this.operation = operation;
		this.masking = masking;
		selection.fields().forEach(this::add);
	}

	/** Return the filter of an action, whose kind limits the states that it takes. */
	public static Filter of(String operation, ActionRequest request, Masking masking) {
		Filter filter = new Filter(operation, request.selection(), masking);
		DeadLetter.State usual = (request.kind() == DeadLetterAction.Kind.RESTORE) ? DeadLetter.State.DISCARDED
				: DeadLetter.State.PENDING;
		if (filter.state == null) {
			filter.state = usual;
		}
		else if (filter.state != usual && filter.state != DeadLetter.State.UNCERTAIN
				&& request.kind() != DeadLetterAction.Kind.REPLAY) {
			throw DeadLetterException.invalid(("A %s takes %s letters, but the selection is of %s ones.")
				.formatted(Text.lowerCase(request.kind()), Text.lowerCase(usual), Text.lowerCase(filter.state)));
		}
		return filter;
	}

	private void add(String name, String value) {
		switch (name) {
			case "exception" -> this.signatures.add((signature) -> signature.hasException(value));
			case "cause" -> this.signatures.add((signature) -> signature.cause().equals(value));
			case "message" -> addMessage(new TextSearch(value));
			case "contains" -> addContains(new TextSearch(value));
			case "takenBy" -> this.offsets.add((view) -> {
				checkAction(view::journal);
				return view.states().lastTakenBy(value)::in;
			});
			case "key" -> addKey(value);
			case "from" -> this.from = Math.max(this.from, time(name, value));
			case "to" -> this.to = Math.min(this.to, time(name, value));
			case "offsets" -> {
				OffsetRanges positions = new OffsetRanges(value);
				this.offsets.add((view) -> positions::in);
			}
			case "state" -> setState(value);
			default -> addSnapshot(Snapshot.read(value));
		}
		this.fields.put(name, value);
	}

	private void addMessage(TextSearch search) {
		this.stored.add((record, decoding) -> search
			.isIn(HeaderValues.text(RecovererHeaders.translate(record.headers()), KafkaHeaders.EXCEPTION_MESSAGE)));
		this.contents.add((letter) -> search.isIn(letter.failure().message()));
	}

	private void addContains(TextSearch search) {
		this.stored.add((record, decoding) -> {
			byte[] value = WireRecords.copy(record.value());
			return value != null && (has(value, search) || (decoding.isPossible() && !DeadLetter.isText(value)));
		});
		this.contents.add((letter) -> has(letter.value(), search) || search.isIn(letter.decoded()));
	}

	private static boolean has(byte @Nullable [] bytes, TextSearch search) {
		return bytes != null && search.isIn(new String(bytes, StandardCharsets.UTF_8));
	}

	/** Refuse a selection of the letters of an action that the journal does not have. */
	public void checkAction(Supplier<Contents> journal) {
		String id = this.fields.get("takenBy");
		if (id != null && journal.get().find(id) == null) {
			throw DeadLetterException
				.invalid("'takenBy' must be the id of an action in the history, but is " + Text.quote(id) + ".");
		}
	}

	/**
	 * Refuse to take more letters than a dry run counted. A search can find more later,
	 * when a deserializer that failed then works again.
	 */
	void checkCount(long letters) {
		if (letters > this.counted) {
			throw new DeadLetterException(DeadLetterException.Reason.CONFLICT,
					"The selection now has more than the %d letters that its dry run counted, so none was taken. Count them again."
						.formatted(this.counted));
		}
	}

	private void addKey(String key) {
		byte[] text = key.getBytes(StandardCharsets.UTF_8);
		byte[] binary = binaryKey(key, text);
		int textHash = Rows.hash(ByteBuffer.wrap(text));
		int binaryHash = Rows.hash(ByteBuffer.wrap(binary));
		this.keyHashes = this.keyHashes.and((hash) -> hash == textHash || hash == binaryHash);
		this.contents.add((letter) -> Arrays.equals(letter.key(), text) || Arrays.equals(letter.key(), binary));
	}

	/** A list shows a key that is not text as base64. */
	private static byte[] binaryKey(String key, byte[] otherwise) {
		try {
			byte[] decoded = Base64.getDecoder().decode(key);
			return (!DeadLetter.isText(decoded) && Base64.getEncoder().encodeToString(decoded).equals(key)) ? decoded
					: otherwise;
		}
		catch (IllegalArgumentException ex) {
			return otherwise;
		}
	}

	private void addSnapshot(Snapshot snapshot) {
		if (!snapshot.operation().equals(this.operation)) {
			throw DeadLetterException
				.invalid("'snapshot' is from a dry run of operation " + Text.quote(snapshot.operation()) + ".");
		}
		snapshot.selection().fields().forEach(this::add);
		this.offsets.add(snapshot::offsets);
		this.counted = Math.min(this.counted, snapshot.count());
	}

	private void setState(String value) {
		DeadLetter.State named = Text.constant(DeadLetter.State.values(), value)
			.orElseThrow(() -> DeadLetterException.invalid(
					"'state' must be uncertain, pending, replayed or discarded, but is " + Text.quote(value) + "."));
		if (this.state != null && this.state != named) {
			throw DeadLetterException.invalid("'state' must be that of the snapshot, or be left out.");
		}
		this.state = named;
	}

	public static long time(String name, String value) {
		try {
			return Instant.parse(value).toEpochMilli();
		}
		catch (DateTimeParseException | ArithmeticException ex) {
			throw DeadLetterException.invalid(
					"'%s' must be an instant like 2026-03-02T09:15:00Z, but is %s.".formatted(name, Text.quote(value)));
		}
	}

	public Map<String, String> fields() {
		return this.fields;
	}

	public DeadLetter.State state() {
		return Objects.requireNonNullElse(this.state, DeadLetter.State.PENDING);
	}

	/** Return, for each partition, the test of a row of the index. */
	IntFunction<IntPredicate> rows(QueueView view) {
		BitSet signatures = new BitSet();
		view.own()
			.stream()
			.filter((number) -> this.signatures.stream()
				.allMatch((test) -> test.test(view.index().signatures().get(number))))
			.forEach(signatures::set);
		List<IntFunction<LongPredicate>> offsets = this.offsets.stream().map((test) -> test.apply(view)).toList();
		DeadLetter.State state = state();
		return (partition) -> {
			Rows rows = view.index().rows(partition);
			LetterStates.InPartition states = view.states().in(partition);
			LongPredicate offset = offsets.stream()
				.map((test) -> test.apply(partition))
				.reduce(LongPredicate::and)
				.orElse((any) -> true);
			return (row) -> signatures.get(rows.signature(row)) && this.keyHashes.test(rows.keyHash(row))
					&& rows.time(row) >= this.from && rows.time(row) <= this.to && offset.test(rows.offset(row))
					&& states.of(rows.offset(row), rows.time(row)) == state;
		};
	}

	/**
	 * Return the offsets that have all the replayed or discarded letters which this may
	 * select.
	 */
	Stretches settled(LetterStates states) {
		if (OpenLetters.isOpen(state())) {
			return new Stretches();
		}
		String action = this.fields.get("takenBy");
		Stretches settled = Stretches
			.before((action == null && state() == DeadLetter.State.REPLAYED) ? states.floor() : Map.of());
		settled.addAround((action != null) ? states.lastTakenBy(action) : states.markedAs(state()));
		String positions = this.fields.get("offsets");
		return (positions != null) ? settled.within(new OffsetRanges(positions).stretches) : settled;
	}

	boolean mayHaveKey(int hash) {
		return this.keyHashes.test(hash);
	}

	boolean needsBytes() {
		return !this.contents.isEmpty();
	}

	/**
	 * Test a letter as it may be shown, so that a search reveals nothing that is masked.
	 */
	boolean accepts(ConsumerRecord<ByteBuffer, ByteBuffer> record, QueueView view) {
		return accepts(record, view.decoding(), () -> view.show(record, this.masking));
	}

	boolean accepts(ConsumerRecord<ByteBuffer, ByteBuffer> record, Decoding decoding, Supplier<DeadLetter> shown) {
		for (BiPredicate<ConsumerRecord<ByteBuffer, ByteBuffer>, Decoding> test : this.stored) {
			if (!test.test(record, decoding)) {
				return false;
			}
		}
		DeadLetter letter = shown.get();
		return this.contents.stream().allMatch((test) -> test.test(letter));
	}

}
