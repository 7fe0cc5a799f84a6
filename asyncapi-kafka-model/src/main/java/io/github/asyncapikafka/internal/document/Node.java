package io.github.asyncapikafka.internal.document;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.util.Assert;

/**
 * A value in a document, with references followed and traits or overrides merged in. Both
 * happen one key at a time, so what is never asked for is never opened.
 * <p>
 * Asking for the wrong type reports a problem and answers as if the value were absent.
 * Below such a <em>broken</em> value nothing more is reported.
 */
public final class Node {

	final Documents documents;

	// The mappings that make up this value, strongest first, or its one scalar or list.
	final List<Layer> layers;

	// Where problems are reported: at the value or, when it is absent, at its parent.
	private final Layer place;

	private final boolean broken;

	private Node(Documents documents, List<Layer> layers, Layer parent, boolean broken) {
		this.documents = documents;
		this.layers = layers;
		this.place = layers.stream().filter(Node::hasContent).findFirst().orElse(parent);
		this.broken = broken;
	}

	static Node of(Documents documents, Layer root) {
		return new Node(documents, List.of(root), root, false);
	}

	private static boolean hasContent(Layer layer) {
		return layer.value().entries().size() != 1 || !layer.value().entries().containsKey(References.KEY);
	}

	/**
	 * Return the value of a key.
	 * @param key the key
	 * @return the value, which may be absent
	 */
	public Node get(String key) {
		return get(List.of(key));
	}

	/**
	 * Return the merged values of a key that has several spellings.
	 * @param spellings the spellings, strongest first
	 * @return the value, which may be absent
	 */
	public Node get(List<String> spellings) {
		if (!expect(isMapping(), "a mapping")) {
			return absent(this.broken || isPresent());
		}
		List<Layer> children = new ArrayList<>();
		for (Layer layer : this.layers) {
			for (String key : spellings) {
				Value child = layer.value().entries().get(key);
				if (child != null) {
					children.add(layer.child(key, child));
				}
			}
		}
		return merge(children, this.documents.references::follow);
	}

	/**
	 * Return the value of a key that must be given in only one of its spellings.
	 * @param spellings the spellings
	 * @return the value, which may be absent
	 */
	public Node oneOf(List<String> spellings) {
		for (Layer layer : this.layers) {
			List<String> given = spellings.stream().filter(layer.value().entries()::containsKey).toList();
			if (given.size() > 1) {
				layer.report(this.documents.problems(), String.join(" and ", given) + " are the same key. Keep one.");
			}
		}
		return get(spellings);
	}

	/**
	 * Merge this mapping deeply over another. Lists and scalars replace, and null
	 * removes.
	 * @param base the weaker mapping
	 * @return the result
	 */
	public Node over(Node base) {
		if (!expect(isMapping(), "a mapping")) {
			return base;
		}
		return base.expect(base.isMapping(), "a mapping")
				? merge(Stream.concat(this.layers.stream(), base.layers.stream()).toList(), List::of) : this;
	}

	/**
	 * Merge the traits of this operation or message into it. Later traits win.
	 * @param version2 whether they also win over their owner, as in AsyncAPI 2
	 * @return the result
	 */
	public Node withTraits(boolean version2) {
		List<Node> traits = get("traits").items();
		Node merged = this;
		for (int i = 0; i < traits.size(); i++) {
			merged = version2 ? traits.get(i).over(merged) : merged.over(traits.get(traits.size() - 1 - i));
		}
		return merged;
	}

	private Node merge(List<Layer> candidates, Function<Layer, List<Layer>> expansion) {
		List<Layer> merged = new ArrayList<>();
		for (Layer candidate : candidates) {
			List<Layer> expanded = expansion.apply(candidate);
			if (expanded.isEmpty()) {
				return absent(true);
			}
			if (!expanded.get(0).value().isMapping()) {
				return new Node(this.documents, merged.isEmpty() ? expanded : merged, this.place, false);
			}
			merged.addAll(expanded);
			if (merged.size() > Limits.MAX_LAYERS) {
				problem("Merges more than the limit of " + Limits.MAX_LAYERS + " traits and references. Use fewer.");
				return absent(true);
			}
		}
		return new Node(this.documents, merged, this.place, false);
	}

	private Node absent(boolean broken) {
		return new Node(this.documents, List.of(), this.place, broken);
	}

	/**
	 * Return whether a key is written, even with no value, without following it.
	 * @param key the key
	 * @return whether it is there
	 */
	public boolean has(String key) {
		return this.layers.stream().anyMatch((layer) -> layer.value().entries().containsKey(key));
	}

	/**
	 * Return whether a key's value is written with another key in it, without following
	 * either.
	 * @param key the key
	 * @param inner the key in its value
	 * @return whether it is there
	 */
	public boolean hasBelow(String key, String inner) {
		return this.layers.stream()
			.map((layer) -> layer.value().entries().get(key))
			.anyMatch((value) -> value != null && value.entries().containsKey(inner));
	}

	/**
	 * Return the keys of this mapping, sorted so that their order never matters.
	 * @return the keys
	 */
	public Set<String> keys() {
		Set<String> keys = new TreeSet<>();
		if (expect(isMapping(), "a mapping")) {
			checkEntries(this.layers.stream().mapToInt((layer) -> layer.value().entries().size()).sum());
			this.layers.forEach((layer) -> keys.addAll(layer.value().entries().keySet()));
			keys.remove(References.KEY);
		}
		return keys;
	}

	public List<Node> items() {
		checkEntries(isList() ? size() : 0);
		return expect(isList(), "a list") ? IntStream.range(0, size()).mapToObj(this::item).toList() : List.of();
	}

	public List<Node> itemsOrSelf() {
		return isList() ? items() : List.of(this);
	}

	private void checkEntries(int count) {
		if (count > Limits.MAX_ENTRIES) {
			problem("Has more than the limit of " + Limits.MAX_ENTRIES
					+ " entries. Keep those that this application uses.");
			this.documents.problems().throwIfAny();
		}
	}

	Node item(int index) {
		Layer item = this.place.child(Integer.toString(index), this.place.value().items().get(index));
		return merge(List.of(item), this.documents.references::follow);
	}

	int size() {
		return this.place.value().items().size();
	}

	public @Nullable String text() {
		String text = content();
		// What is read this way is a name, where nobody means such a character.
		Optional.ofNullable(text).flatMap(FalseSpaces::describe).ifPresent(this::problem);
		return text;
	}

	/**
	 * Return this value as text that is not a name, and so may have any character.
	 * @return the text, or {@code null} when it is absent or not text
	 */
	public @Nullable String content() {
		return expect(isPresent() && !isMapping() && !isList(), "text") ? this.place.value().text() : null;
	}

	/**
	 * Return this value as a whole number, however it is written.
	 * @param min the least that is allowed
	 * @param max the most that is allowed
	 * @return the number, or {@code null} when it is absent or not allowed
	 */
	public @Nullable Long number(long min, long max) {
		String text = isPresent() ? this.place.value().text() : null;
		Long number = Text.parse(text, Node::wholeNumber).orElse(null);
		String range = (min == Long.MIN_VALUE) ? "" : " from " + min + " to " + max;
		return expect(number != null && number >= min && number <= max, "a whole number" + range) ? number : null;
	}

	private static long wholeNumber(String text) {
		Assert.isTrue(text.length() < 50, "It is too long to be worth parsing");
		return new BigDecimal(text.strip().replace("_", "")).longValueExact();
	}

	/**
	 * Return the one of two constants that this value names, in whatever case.
	 * @return the constant, or {@code null} when the value is absent or names neither
	 */
	public <E extends Enum<E>> @Nullable E either(E first, E second) {
		String text = text();
		E named = first.name().equalsIgnoreCase(text) ? first : second.name().equalsIgnoreCase(text) ? second : null;
		expect(named != null || text == null, "'" + Text.lowerCase(first) + "' or '" + Text.lowerCase(second) + "'");
		return named;
	}

	private boolean expect(boolean satisfied, String expected) {
		if (!satisfied && isPresent()) {
			problem("Must be " + expected + ", but is " + this.place.value().describe() + ".");
		}
		return satisfied;
	}

	public boolean isPresent() {
		return !this.layers.isEmpty() && !this.layers.get(0).value().isNull();
	}

	public boolean isMapping() {
		return isPresent() && this.layers.get(0).value().isMapping();
	}

	public boolean isList() {
		return isPresent() && this.layers.get(0).value().isList();
	}

	public boolean isBroken() {
		return this.broken;
	}

	/**
	 * Return whether all of this value stands in the application's own documents.
	 * @return {@code false} if it was reached by a reference into another file
	 */
	public boolean isOwn() {
		return this.layers.stream().map(Layer::source).allMatch(this.documents.own::contains);
	}

	/**
	 * Return a token for each definition that this value passes through, nearest first.
	 * Two values that share a token lead to the same definition.
	 * @return the tokens
	 */
	public List<Object> definitions() {
		return this.layers.stream().<Object>map(Layer::value).toList();
	}

	/**
	 * Return the definitions that are merged into this value, each on its own and the
	 * strongest first. One that is only a reference is left out.
	 * @return the definitions
	 */
	public List<Node> parts() {
		return this.layers.stream().filter(Node::hasContent).map((layer) -> of(this.documents, layer)).toList();
	}

	/**
	 * Return the key under which this value is defined.
	 * @return the key
	 */
	public String name() {
		return this.place.name();
	}

	/**
	 * Describe where this value is defined, for a problem that is reported elsewhere.
	 * @return its path, file and line
	 */
	public String place() {
		return (this.place.parent() == null) ? this.place.source().toString()
				: this.place.path() + " (" + this.place.source() + ":" + this.place.value().line + ")";
	}

	public void problem(String message) {
		if (!this.broken) {
			this.place.report(this.documents.problems(), message);
		}
	}

	/**
	 * Warn about this value. Warnings are part of the plan, so they leave out the file
	 * and line, which would change it when nothing else has.
	 * @param message what is doubtful, and the fix
	 */
	public void warn(String message) {
		this.documents.problems().warn((this.place.parent() != null) ? this.place.path() + ": " + message : message);
	}

	/**
	 * Return the file in which this value is defined.
	 * @return its name, with its folders
	 */
	public String file() {
		return definition().source().toString();
	}

	// Past any reference, also one that has keys beside it.
	Layer definition() {
		return this.layers.stream()
			.filter((layer) -> !layer.value().entries().containsKey(References.KEY))
			.findFirst()
			.orElse(this.place);
	}

}
