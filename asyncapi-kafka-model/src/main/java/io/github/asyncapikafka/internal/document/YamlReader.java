package io.github.asyncapikafka.internal.document;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * Reads YAML into values that know their line. It works on the parser's events, because
 * the engine's own tree hides duplicate keys, has no limit on depth and is several times
 * larger.
 */
final class YamlReader {

	private static final int BUFFER_SIZE = 1024 * 1024;

	private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

	private final Map<String, Anchored> anchors = new HashMap<>();

	private final TreeReader tree;

	private int line = 1;

	YamlReader(TreeReader tree) {
		this.tree = tree;
	}

	static Iterable<Event> events(String text) {
		LoadSettings settings = LoadSettings.builder()
			.setCodePointLimit(Integer.MAX_VALUE)
			.setBufferSize(Math.min(text.length() + 1, BUFFER_SIZE))
			.build();
		return new Parse(settings).parseReader(new StringReader(text) {

			/**
			 * Never fill the engine's buffer, which overflows when it ends in half an
			 * emoji.
			 */
			@Override
			public int read(char[] buffer) throws IOException {
				return read(buffer, 0, buffer.length - 1);
			}

		});
	}

	Value read(String text) {
		FalseSpaces falseSpaces = new FalseSpaces(text);
		falseSpaces.refuseInSyntax();
		try {
			return document(events(text).iterator());
		}
		catch (MarkedYamlEngineException ex) {
			int line = ex.getProblemMark().map((mark) -> mark.getLine() + 1).orElse(this.line);
			falseSpaces.refuseBefore(line);
			String context = (ex.getContext() != null && !ex.getContext().isEmpty()) ? " " + ex.getContext()
					+ ex.getContextMark().map((mark) -> " from line " + (mark.getLine() + 1)).orElse("") : "";
			throw new UnreadableException(line, "Not valid YAML" + context + ": " + ex.getProblem());
		}
		catch (ReaderException ex) {
			throw new UnreadableException((int) text.substring(0, text.indexOf(ex.getCodePoint()) + 1).lines().count(),
					"YAML does not allow the character U+%04X. Remove it, and save the file as UTF-8."
						.formatted(ex.getCodePoint()));
		}
		catch (YamlEngineException | IllegalArgumentException ex) {
			throw new UnreadableException(this.line, "Not valid YAML: " + ex.getMessage());
		}
	}

	private Value document(Iterator<Event> events) {
		Value root = Value.scalar(1, null);
		while (events.hasNext()) {
			if (next(events) instanceof NodeEvent event) {
				Value document = value(events, event, this.line, 1);
				if (!document.isNull() && !root.isNull()) {
					throw new UnreadableException(document.line, "A second YAML document starts here. "
							+ "Give it a file of its own, and list both in asyncapi.kafka.locations.");
				}
				root = document.isNull() ? root : document;
			}
		}
		return root;
	}

	private Value value(Iterator<Event> events, Event event, int line, int depth) {
		Limits.checkDepth(line, depth);
		long before = this.tree.limits().expandedValues;
		this.tree.limits().countValues(line, 1);
		if (event instanceof AliasEvent alias) {
			return aliased(alias.getAlias().getValue()).at(line);
		}
		Value value;
		if (event instanceof ScalarEvent scalar) {
			checkTag(scalar.getTag());
			boolean isNull = scalar.getTag()
				.map(Tag.NULL.getValue()::equals)
				.orElse(scalar.isPlain() && NULLS.contains(scalar.getValue()));
			value = Value.scalar(line, isNull ? null : scalar.getValue(),
					scalar.getTag().map((tag) -> !tag.equals(Tag.STR.getValue())).orElse(scalar.isPlain()));
		}
		else {
			checkTag(((CollectionStartEvent) event).getTag());
			value = (event instanceof MappingStartEvent) ? mapping(events, line, depth) : list(events, line, depth);
		}
		remember((NodeEvent) event, value, this.tree.limits().expandedValues - before);
		return value;
	}

	private Value list(Iterator<Event> events, int line, int depth) {
		List<Value> items = new ArrayList<>();
		for (Event event = next(events); !(event instanceof CollectionEndEvent); event = next(events)) {
			items.add(value(events, event, this.line, depth + 1));
		}
		return Value.list(line, items);
	}

	private Value mapping(Iterator<Event> events, int line, int depth) {
		Map<String, Value> entries = new HashMap<>();
		List<Value> merged = new ArrayList<>();
		for (Event event = next(events); !(event instanceof CollectionEndEvent); event = next(events)) {
			int keyLine = this.line;
			String key = key(event);
			Value value = value(events, next(events), keyLine, depth + 1);
			if (key.equals("<<") && event instanceof ScalarEvent scalar && scalar.isPlain()) {
				merged.addAll(value.isList() ? value.items() : List.of(value));
			}
			else {
				this.tree.put(entries, key, value);
			}
		}
		for (Value base : merged) {
			if (!base.isMapping()) {
				throw new UnreadableException(base.line,
						"'<<' merges mappings, but this is " + base.describe() + ". Give it the alias of a mapping.");
			}
			this.tree.limits().countValues(base.line, base.entries().size());
			base.entries().forEach(entries::putIfAbsent);
		}
		return Value.mapping(line, entries);
	}

	private String key(Event event) {
		if (event instanceof ScalarEvent scalar) {
			remember(scalar, Value.scalar(this.line, scalar.getValue()), 1);
			return scalar.getValue();
		}
		String key = (event instanceof AliasEvent alias) ? aliased(alias.getAlias().getValue()).text() : null;
		if (key == null) {
			throw new UnreadableException(this.line,
					"A key must be text. Put quotes around text that starts with '{' or '['.");
		}
		return key;
	}

	private void remember(NodeEvent event, Value value, long size) {
		event.getAnchor().ifPresent((anchor) -> {
			this.tree.limits().countValues(value.line, 2);
			this.anchors.put(anchor.getValue(), new Anchored(value, size));
		});
	}

	private Value aliased(String name) {
		Anchored anchored = this.anchors.get(name);
		if (anchored == null) {
			throw new UnreadableException(this.line, "The alias " + Text.quote("*" + name)
					+ " has no anchor that ends before it. Define the anchor first, or use $ref.");
		}
		this.tree.limits().countExpansion(this.line, anchored.size());
		return anchored.value();
	}

	private void checkTag(Optional<String> tag) {
		if (tag.isPresent() && !tag.get().startsWith(Tag.PREFIX) && !tag.get().equals("!")) {
			throw new UnreadableException(this.line, "AsyncAPI does not allow the tag " + Text.quote(tag.get())
					+ ". Write the value itself, or use $ref.");
		}
	}

	private Event next(Iterator<Event> events) {
		Event event = events.next();
		this.line = event.getStartMark().map((mark) -> mark.getLine() + 1).orElse(this.line);
		return event;
	}

	private record Anchored(Value value, long size) {
	}

}
